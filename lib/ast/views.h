/* Trees for people to read. Each takes the AstNode in job->data, and can be a View's `write`. */
#pragma once

#include "lib/ast/ast.h"
#include "lib/driver/output.h"
#include "lib/driver/stage.h"

/* As `python -m ast`, without and with its -a. */
MUST_USE bool ast_write_dump(Job *job, Output *output);
MUST_USE bool ast_write_dump_with_positions(Job *job, Output *output);

/* As ast.unparse(), and a newline. */
MUST_USE bool ast_write_source(Job *job, Output *output);

/* For Graphviz. */
MUST_USE bool ast_write_dot(Job *job, Output *output);
