/* The tool numbers of sys.monitoring, for native tools that share them with programs. */
#pragma once

#include "pyvm/interp/tracing/events.h"

enum { DEBUGGER_TOOL = 0, COVERAGE_TOOL = 1, PROFILER_TOOL = 2, OPTIMIZER_TOOL = 5 };

/* Raises ValueError if the number is in use. */
MUST_USE bool monitoring_claim_tool(int tool, Value name, Listener listener);
/* Its events stay as they are. */
void monitoring_free_tool(int tool);

Value monitoring_module_new(void);
