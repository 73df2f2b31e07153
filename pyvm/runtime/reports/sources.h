/* Source that is in no file, such as that of -c, kept so that tracebacks can show it. */
#pragma once

#include "pyvm/memory/value.h"

/* `shown_name` is what reports call it. The text is a str. */
MUST_USE bool sources_remember(Value code, Value text, Value shown_name);
/* Passes what is remembered on to linecache, if that has been imported. */
MUST_USE bool sources_hand_over(void);
/* A line of the source of some code, from memory or its file. NULL with nothing raised. */
Value sources_line(Value code, int line);
/* The same from a str. */
Value source_text_line(Value text, int line);
