/* Code generation: from a folded tree and its scopes to finished code units. */
#pragma once

#include "pycomp/scopes/scope.h"

CodeUnit *generate_code(Compiler *compiler, const Scopes *scopes, const AstNode *tree);
