/* The part of --dump that shows compiled code. */
#pragma once

#include "pyvm/inspect/views.h"

/* From now on, each unit that the filters show is written as soon as it is installed. */
void units_start_dumping(Report *report);
