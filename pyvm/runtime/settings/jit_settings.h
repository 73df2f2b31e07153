/* The JIT's switches. */
#pragma once

/* Reads them, and starts the JIT unless it is switched off. */
void jit_settings_apply(void);
