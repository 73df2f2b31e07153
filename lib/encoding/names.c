/* Finding an encoding by any of the ways in which people spell its name. */
#include "lib/base/ascii.h"
#include "lib/base/scan.h"
#include "lib/encoding/table.h"

enum { NAME_SIZE = 32 };

/* Keeps the letters and digits, in lower case. */
static bool simplify(Text name, char simple[NAME_SIZE]) {
    if (name.length + strlen("cp") >= NAME_SIZE) return false;
    char *end = simple;
    for (size_t at = 0; at < name.length; at++)
        if (ascii_is_alphanumeric(name.data[at])) *end++ = (char)ascii_to_lower(name.data[at]);
    *end = '\0';
    return end > simple;
}

/* Turns names such as "windows1252", "ibm437" and "866" into "cp" and the number. */
static void name_code_page(char simple[NAME_SIZE]) {
    Text prefix = {simple, strcspn(simple, "0123456789")};
    if (prefix.length && !text_is(prefix, "windows") && !text_is(prefix, "ibm") &&
        !text_is(prefix, "ms"))
        return;
    memmove(simple + 2, simple + prefix.length, strlen(simple + prefix.length) + 1);
    simple[0] = 'c';
    simple[1] = 'p';
}

static bool has_alias(const Encoding *encoding, const char *simple) {
    return encoding->aliases && text_has_part(text_from_string(encoding->aliases), ' ', simple);
}

static const Encoding *find_simple(const char *simple) {
    for (const Encoding *known = ENCODINGS; known->name; known++) {
        char name[NAME_SIZE];
        simplify(text_from_string(known->name), name);
        if (strcmp(name, simple) == 0 || has_alias(known, simple)) return known;
    }
    return NULL;
}

const Encoding *encoding_find(Text name) {
    char simple[NAME_SIZE];
    if (!simplify(name, simple)) return NULL;
    const Encoding *encoding = find_simple(simple);
    if (encoding) return encoding;
    name_code_page(simple);
    return find_simple(simple);
}

const char *encoding_error_name(const Encoding *encoding) {
    switch (encoding->kind) {
    case UTF_8: return "utf-8";
    case LATIN_1: return "latin-1";
    case SINGLE_BYTE: return "charmap";
    default: return encoding->name;
    }
}
