/* Constant trees, and so code units, to and from the marshal format. */
#pragma once

#include "lib/base/diagnostic.h"
#include "lib/code/unit.h"
#include "lib/marshal/wire.h"

/* Appends `constant`. The bytes depend only on its value: a string, number or tuple that recurs is
 * written once and then referred to. Names, and strings that look like names, are interned.
 * Returns false, with an error, if it nests too deeply. */
MUST_USE bool marshal_write_constant(Buffer *out, const Constant *constant,
                                     Diagnostics *diagnostics);

/* Reads one value into `diagnostics->arena`; it points into the reader's data. Returns NULL with an
 * error. Fields of code are checked for type and size, but bytecode is not verified. */
const Constant *marshal_read_constant(MarshalReader *reader, Diagnostics *diagnostics);
