/* What the whole interpreter shares. */
#include "pyvm/runtime/state.h"

#include "pyvm/objects/api.h"

Runtime runtime;

Value sys_attribute_peek(Value name) {
    return runtime.sys ? dict_peek_name(runtime.sys, name) : NULL;
}
