/* Signals. The C handler only takes note; Python handlers run later, in the main thread. */
#pragma once

#include <signal.h>

#include "pyvm/memory/value.h"

/* What stands for the two built-in dispositions in Python. */
#define HANDLER_DEFAULT small_int(0)
#define HANDLER_IGNORE small_int(1)

/* Ignores SIGPIPE and SIGXFSZ, and makes SIGINT raise KeyboardInterrupt. */
MUST_USE bool signals_start(void);
/* Gives each signal that has a Python handler its default disposition back. */
void signals_stop(void);

/* signal.default_int_handler */
Value signal_interrupt_handler_peek(void);
/* A callable, one of the two above, or None for a handler that Python did not install. */
Value signal_handler_peek(int number);
MUST_USE bool signal_set_handler(int number, Value handler);
/* Acts as if the signal had arrived, if it has a Python handler. */
void signal_simulate(int number);
/* Where the number of each signal is written as it arrives, or -1. Returns the previous one. */
int signals_set_wakeup(int descriptor, bool warns_when_full);

bool signals_pending(void);
void signals_forget_pending(void);

/* From an iterable of signal numbers. */
MUST_USE bool signal_mask_from(Value numbers, sigset_t *mask);
