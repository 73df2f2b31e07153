/* The build-time AST generator: `generate-ast header|tables < python.asdl`. */
#include <stdlib.h>
#include <string.h>

#include "lib/ast/generator/schema.h"

_Noreturn void schema_fail(const char *problem, const char *word) {
    (void)fprintf(stderr, "generate-ast: %s: '%s'\n", problem, word);
    exit(1);
}

int main(int argc, char **argv) {
    static Schema schema;
    if (argc != 2) schema_fail("usage", "generate-ast header|tables < FILE");
    schema_read(&schema, stdin);
    if (strcmp(argv[1], "header") == 0)
        schema_write_header(&schema);
    else
        schema_write_tables(&schema);
    return fflush(stdout) != 0;
}
