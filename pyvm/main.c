/* pyvm: runs a Python program. */
#include <signal.h>
#include <stdlib.h>

#include "pyvm/inspect/views.h"
#include "pyvm/runtime/program/program.h"
#include "pyvm/runtime/program/shutdown.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/startup.h"

/* A shell stops a script only if the command it waited for died of the signal. */
static int die_of_interrupt(void) {
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
    return 128 + SIGINT;
}

int main(int argc, char **argv) {
    int status = config_read(argc, argv);
    if (status != CONFIG_GO_ON) return status;
    if (!runtime_start() || !views_start()) return EXIT_FAILURE;
    status = runtime_finish(program_run());
    return program_was_interrupted ? die_of_interrupt() : status;
}
