/* scopes/1: each scope's names, and how each one is bound, as JSON. */
#pragma once

#include "lib/json/writer.h"
#include "pycomp/scopes/scope.h"

void scopes_write_json(JsonWriter *writer, const char *file, const Scope *module);
