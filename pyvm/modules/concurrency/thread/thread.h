/* The parts of the _thread module. */
#pragma once

#include "pyvm/objects/api.h"

extern Type lock_type, recursive_lock_type, thread_local_type, thread_handle_type;

/* The functions that start threads and wait for them. */
extern const NativeDef thread_life_functions[];
/* Marks the threads that a fork left behind as done. */
void thread_handles_after_fork(void);

/* For new threads; 0 for the default. */
extern size_t thread_stack_size;
