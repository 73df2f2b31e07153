/* The VM inside a fuzzer. */
#include "tests/fuzz/machine.h"

#include <stdarg.h>
#include <stdlib.h>

#include "pyvm/runtime/program/program.h"
#include "pyvm/runtime/reports/report.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/startup.h"

void machine_start(const char *first, ...) {
    static const char *words[8] = {"pyvm", "-I", "-S"};
    int count = 3;
    va_list rest;
    va_start(rest, first);
    for (const char *word = first; word; word = va_arg(rest, const char *))
        words[count++] = word;
    va_end(rest);
    if (config_read(count, (char **)words) >= 0 || !runtime_start() || program_run() != 0) abort();
}

void machine_fail(void) {
    report_uncaught();
    abort();
}
