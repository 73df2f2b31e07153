/* Binding arguments to the parameters of a Python function. */
#pragma once

#include "pyvm/interp/frame.h"

/* These raise the TypeError for a call that does not fit. The frame is filled in as far as the
 * binding got. */
COLD void *raise_too_many_arguments(const Frame *frame, ssize_t given);
COLD void *raise_missing_arguments(const Frame *frame, int first, int end, const char *kind);
/* `names` are all the call's keywords, `stride` values apart; some may be NULL. */
COLD void *raise_unexpected_keyword(const Frame *frame, Value keyword, const Value *names,
                                    ssize_t count, ssize_t stride);
