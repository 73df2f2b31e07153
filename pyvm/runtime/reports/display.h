/* Showing exceptions natively, for when the traceback module is missing or cannot run. */
#pragma once

#include "pyvm/memory/value.h"

/* The whole report of an exception, with those chained to it and those in its groups: a str. */
Value exception_report(Value exception);
/* "Traceback (most recent call last):" and its entries; empty for NULL or None. */
Value traceback_report(Value traceback);
/* The name of an exception class as a report gives it. */
Value exception_class_label(Value type);
