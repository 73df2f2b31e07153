/* The part of the time module that knows about dates and time zones. */
#pragma once

#include <time.h>

#include "pyvm/memory/value.h"

/* From which a struct tm counts. */
enum { BASE_YEAR = 1900 };

MUST_USE bool calendar_add_to(Value module);
/* As asctime() does, with zeros before a year that has fewer digits. */
Value calendar_describe(const struct tm *date, int year_digits);
