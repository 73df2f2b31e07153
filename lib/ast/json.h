/* ast/1: a syntax tree as JSON. */
#pragma once

#include "lib/ast/ast.h"
#include "lib/driver/output.h"
#include "lib/driver/stage.h"

/* A View's `write`. It refuses a tree that is too deep to be read back. */
MUST_USE bool ast_write_json(Job *job, Output *output);

/* A Stage's `read`. The tree that it gives is valid. */
MUST_USE bool ast_read_json(Job *job, json_t *root, JsonStream *rest);
