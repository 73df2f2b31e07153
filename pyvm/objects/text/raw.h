/* Small helpers for code that handles dotted names, paths and raw data. */
#pragma once

#include "pyvm/objects/text/bytes.h"
#include "pyvm/objects/text/str.h"

/* The last index of a character before `end`, or -1. */
static inline ssize_t str_last_index(Value string, uint32_t character, ssize_t end) {
    while (--end >= 0 && str_character(string, end) != character)
        continue;
    return end;
}

/* The data of a bytes, which a NUL follows. */
static inline Text bytes_text(Value bytes) {
    return (Text){(const char *)as_bytes(bytes)->data, (size_t)as_bytes(bytes)->length};
}

static inline Value str_from_c_path(const char *path) {
    return str_from_path(path, strlen(path));
}
