/* The requests that wait for a safe point. The runtime serves them. */
#include "pyvm/memory/safe_point.h"

_Atomic uint32_t safe_point_requests;
