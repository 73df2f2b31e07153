/* The part of the time module that knows about dates and time zones. */
#pragma once

#include "pyvm/memory/value.h"

MUST_USE bool calendar_add_to(Value module);
