/* The names of pyvm's own functions. */
#pragma once

/* From the executable's symbol table, which also has the static ones. NULL if it was stripped. */
const char *function_symbol(const void *address);
