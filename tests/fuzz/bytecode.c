/* Fuzzes the verifier, and runs what it accepts, in the interpreter, under tracing and in the JIT.
 * An input is a byte that chooses among those, then a marshalled module for bytecode.py to run.
 *
 * A run that uses up its time is interrupted at every safe point, and may catch nothing. */
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

#include "pyvm/interp/translate/translator.h"
#include "pyvm/jit/tiers.h"
#include "pyvm/memory/safe_point.h"
#include "pyvm/objects/lifecycle/lifecycle.h"
#include "pyvm/runtime/threads/threads.h"
#include "tests/fuzz/machine.h"
#include "tests/fuzz/mutate_code.h"

enum { MICROSECONDS_A_RUN = 20000 };
/* The low bits of the first byte. The rest are for bytecode.py. */
enum { MODE_COMPILES = 1, MODE_FAILS_GUARDS = 2, MODE_BITS = 2 };

static Value runner;
static volatile sig_atomic_t is_out_of_time;

static void end_time(int signal_number) {
    is_out_of_time = true;
    safe_point_request(SAFE_POINT_SAMPLE);
}

static void interrupt_if_late(void) {
    if (!is_out_of_time) return;
    replace(&current_thread->async_exception, as_value(KeyboardInterrupt));
    safe_point_request(SAFE_POINT_SAMPLE);
}

static void set_timer(int microseconds) {
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
    is_out_of_time = false;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker sets these names */
const Catch *__real_routine_catch(const Routine *routine, const Site *site);
void __real_decode(Translator *translator);

const Catch *__wrap_routine_catch(const Routine *routine, const Site *site) {
    return is_out_of_time ? NULL : __real_routine_catch(routine, site);
}

/* Gives every loop a safe point. */
void __wrap_decode(Translator *translator) {
    __real_decode(translator);
    for (int index = 0; index < translator->count; index++)
        if (translator->instructions[index].opcode == OP_JUMP_BACKWARD_NO_INTERRUPT)
            translator->instructions[index].opcode = OP_JUMP_BACKWARD;
}

extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];

/* Keeps an endless program out of the corpus, where its descendants would take all the time. */
__attribute__((no_sanitize("address"))) static void forget_coverage(void) {
    for (volatile uint8_t *counter = __start___sancov_cntrs; counter < __stop___sancov_cntrs;)
        *counter++ = 0;
}
/* NOLINTEND(bugprone-reserved-identifier) */

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    machine_start("-Xjit=eager", "tests/fuzz/bytecode.py", NULL);
    if (!(runner = import_attribute("__main__", "run"))) machine_fail();
    safe_point_sampler = interrupt_if_late;
    sigaction(SIGVTALRM, &(struct sigaction){.sa_handler = end_time, .sa_flags = SA_RESTART}, NULL);
    return 0;
}

static void run(Value program, int mode) {
    set_timer(MICROSECONDS_A_RUN);
    release(value_call(runner, ARGUMENTS(program, small_int(mode))));
    if (error_pending() && !is_out_of_time) machine_fail();
    error_clear();
    release(take(&current_thread->handling->exception));
    collector_collect(GENERATION_OLD);
    if (is_out_of_time) forget_coverage();
    set_timer(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    jit_warmth = data[0] & MODE_COMPILES ? 0 : INT_MAX - 1;
    jit_options.fails_guards = data[0] & MODE_FAILS_GUARDS;
    OWNED Value program = bytes_from(data + 1, (ssize_t)size - 1);
    run(program, data[0] >> MODE_BITS);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    if (size == 0) return 0;
    size_t edited = seed % 8 ? mutate_code(data + 1, size - 1, capacity - 1, seed) : 0;
    if (edited) return edited + 1;
    data[0] = (uint8_t)rand_r(&seed);
    return size;
}
