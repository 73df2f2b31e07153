/* Where the threads are found. */
#include "pyvm/objects/core/thread_state.h"

Thread first_thread;
Thread *current_thread = &first_thread, *all_threads = &first_thread;
