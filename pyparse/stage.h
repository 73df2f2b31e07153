/* The stage tokens -> concrete tree, for the tools' driver. Its data is a Cst. */
#pragma once

#include "lib/driver/stage.h"

extern const Stage PYPARSE_STAGE;

/* Fails with the first error if the job's tree, which was read from JSON, has any. */
MUST_USE bool pyparse_check_tree(Job *job);
