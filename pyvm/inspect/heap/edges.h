/* An object's references, each with the Python that follows it, such as `.name` or `[3]`. */
#pragma once

#include "lib/base/buffer.h"
#include "pyvm/memory/value.h"

typedef void (*EdgeVisit)(Value referent, Text name, void *context);

/* Visits the references to objects. One that Python has no name for is `.<internal>`. */
void object_visit_edges(Value object, EdgeVisit visit, void *context);

/* Appends the name of one reference from `owner` to `referent`. */
void edge_append_name(Buffer *out, Value owner, Value referent);
