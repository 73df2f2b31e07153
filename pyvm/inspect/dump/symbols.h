/* The names of pyvm's own functions and variables. */
#pragma once

/* From the executable's symbol table, which also has the static ones. NULL if it was stripped. */
const char *symbol_at(const void *address);
