/* What the three ways of waiting for descriptors share. */
#pragma once

#include "pyvm/modules/system/calls.h"

extern Type poll_type, epoll_type;

/* One attempt to wait, made without the interpreter lock. A negative timeout is endless. */
typedef int (*Attempt)(void *context, int64_t nanoseconds);

/* Tries again after each signal, for the time that is left. The count of ready descriptors, or -1
 * with an exception raised. */
int wait_for_descriptors(Attempt attempt, void *context, int64_t nanoseconds);

/* For poll() and epoll, which count milliseconds in an int. None gives -1. */
MUST_USE bool read_poll_timeout(Value timeout, int64_t unit, int64_t *nanoseconds);
int milliseconds_of(int64_t nanoseconds);

Value poll_new(void);
