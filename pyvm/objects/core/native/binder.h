/* What the binder's files share: converting one argument, and wording a refusal. */
#pragma once

#include "pyvm/objects/core/buffer.h"
#include "pyvm/objects/core/native/signature.h"
#include "pyvm/objects/functions/descriptors.h"

/* One call of a built-in function. */
typedef struct Invocation {
    const Native *native;
    Value self;
    const Call *call;
} Invocation;

/* The converters from PATH on keep what the Arg points to in `held`, which starts out empty. */
MUST_USE bool convert_argument(const Invocation *invocation, const Parameter *parameter,
                               Value value, Arg *arg, BufferView *held);

COLD bool refuse_argument_count(const Invocation *invocation);
COLD bool refuse_missing_argument(const Invocation *invocation, int index);
/* For a keyword that names no parameter (index -1), or one already given by position. */
COLD bool refuse_keyword(const Invocation *invocation, Value keyword, int index);
COLD bool refuse_argument_type(const Invocation *invocation, const Parameter *parameter,
                               const char *expected, Value value);
