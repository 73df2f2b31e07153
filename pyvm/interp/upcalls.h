/* Everything that the interpreter needs from the runtime above it, beyond what objects need. What
 * it needs from the JIT is in tiers.h. */
#pragma once

#include "pyvm/objects/core/thread_state.h"

/* Does what `safe_point_requests` asks for. */
MUST_USE bool safe_point_serve(void);
/* The steps of an import statement. */
Value import_name(Frame *frame, Value name, Value from_list, Value level);
Value import_from(Value module, Value name);
MUST_USE bool import_star(Value module, Value locals);
