/* What other modules use of the functions that ctypes.pythonapi offers. */
#pragma once

#include "pyvm/memory/value.h"

typedef void (*CapsuleDestructor)(Value capsule);

/* `name` must outlive the capsule. It and `destructor` may be NULL. */
Value PyCapsule_New(void *pointer, const char *name, CapsuleDestructor destructor);
