/* Deliberate crashes. None leaves a core file. */
#include "pyvm/modules/debugging/faulthandler/crashes.h"

#include <signal.h>
#include <sys/resource.h>

#include "pyvm/objects/api.h"
#include "pyvm/runtime/threads/lock.h"

static Value die_of(int number, bool unlocks) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (unlocks)
        UNLOCKED(raise(number));
    else
        raise(number);
    return none_or_failure(signals_check());
}

static Value segmentation_fault(Value module, const Arg *args) {
    return die_of(SIGSEGV, args[0].truth);
}

static Value bad_read(Value module, const Arg *args) {
    return die_of(SIGSEGV, false);
}

static Value abort_process(Value module, const Arg *args) {
    return die_of(SIGABRT, false);
}

static Value arithmetic_fault(Value module, const Arg *args) {
    return die_of(SIGFPE, false);
}

const NativeDef crash_functions[] = {
    {"_sigsegv(release_gil: bool = False, /)", segmentation_fault, "Raise SIGSEGV."},
    {"_read_null()", bad_read, "Raise the signal that reading address zero would."},
    {"_sigabrt()", abort_process, "Raise SIGABRT."},
    {"_sigfpe()", arithmetic_fault, "Raise SIGFPE."},
    {0},
};
