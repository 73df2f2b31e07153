/* Compiled code that catches an exception adds its traceback entry only if something looks. */
#pragma once

/* How many exceptions that are being handled, in all threads, lack that entry. */
extern int owed_tracebacks;
/* Adds them all. It is set while there can be any. */
extern void (*add_owed_tracebacks)(void);
