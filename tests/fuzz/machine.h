/* What the targets that run the VM share. */
#pragma once

#include "pyvm/objects/api.h"

/* Starts the VM and runs `pyvm -I -S ARGUMENT...`. The list ends with NULL. */
void machine_start(const char *first, ...);

/* Reports the pending exception as a finding. */
_Noreturn void machine_fail(void);
