/* What the modules that wrap system calls share. */
#pragma once

#include <unistd.h>

#include "pyvm/objects/api.h"
#include "pyvm/runtime/threads/lock.h"

/* The result of a system call that gives -1 on failure. */
static inline Value none_or_os_error(int64_t status) {
    return status == -1 ? raise_os_error(NULL, NULL) : NONE;
}

static inline Value int_or_os_error(int64_t result) {
    return result == -1 ? raise_os_error(NULL, NULL) : int_from(result);
}

/* A function that is one expression is a row X(name, "(parameters)", expression, "doc") of a table,
 * which is expanded with these two. In the expression, INT(n) is an `int32` or `fd` argument. */
#define ONE_LINE_BODY(name, parameters, expression, doc)                                           \
    static Value call_##name(Value module, const Arg *args) {                                      \
        return expression;                                                                         \
    }
#define ONE_LINE_ENTRY(name, parameters, expression, doc) {#name parameters, call_##name, doc},
#define INT(index) ((int)args[index].integer)
