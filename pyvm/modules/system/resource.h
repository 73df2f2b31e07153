/* What the resource module shares with os.wait3() and os.wait4(). */
#pragma once

#include <sys/resource.h>

#include "pyvm/memory/value.h"

/* A resource.struct_rusage. */
Value resource_usage_from(const struct rusage *usage);
