/* Warnings. The filters are the warnings module's once that is imported, and ours until then. */
#pragma once

#include "pyvm/objects/core/type.h"

/* One warning, with its place. The last four may be NULL. */
typedef struct WarningEvent {
    Value category, message; /* the message is a Warning, or what one is to be made from */
    Value filename;
    int line;
    Value module, registry;
    Value source; /* the object that a ResourceWarning is about */
    Value source_line;
} WarningEvent;

/* These return false if the warning became an exception. */
MUST_USE bool warning_issue(const WarningEvent *event);
/* At a frame some levels up, counting none whose file starts with one of a tuple of prefixes.
 * `source` and `skipped_prefixes` may be NULL. */
MUST_USE bool warn_from_stack(Value category, Value message, ssize_t level, Value source,
                              Value skipped_prefixes);
/* About a line of source that is being compiled. */
MUST_USE bool warn_at(Type *category, Value message, Value filename, int line);

/* The attributes that _warnings shares with warnings. NULL if making one fails. */
Value warning_filters_peek(void);
Value warning_once_registry_peek(void);
Value warning_default_action_peek(void);
/* Makes each registry forget what it has seen. */
void warning_filters_changed(void);
