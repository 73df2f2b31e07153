/* The interactive prompt. */
#pragma once

#include "pyvm/objects/core/native/native.h"

/* Reads and runs statements until the input ends. `is_whole_session` asks for the banner and for
 * PYTHONSTARTUP. It fails only with a SystemExit. */
MUST_USE bool prompt_run(bool is_whole_session);

/* The body of sys._baserepl, the plain loop that _pyrepl falls back on. */
Value prompt_run_plain(Value module, const Arg *args);
