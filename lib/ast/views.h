/* Trees for people to read. Each takes the AstNode in job->data. */
#pragma once

#include "lib/ast/ast.h"
#include "lib/driver/output.h"
#include "lib/driver/stage.h"

/* As `python -m ast`. */
MUST_USE bool ast_write_dump(Job *job, Output *output, bool shows_positions);

/* As ast.unparse(), and a newline. */
MUST_USE bool ast_write_source(Job *job, Output *output);

/* For Graphviz. */
MUST_USE bool ast_write_dot(Job *job, Output *output);
