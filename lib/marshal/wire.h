/* The marshal format at the level of bytes, for every reader and writer of it.
 *
 * A value is a tag byte and what the tag calls for. If the tag has MARSHAL_REMEMBER, the value
 * takes the next number as its reading starts, and MARSHAL_REFERENCE may name it later. */
#pragma once

#include <gmp.h>

#include "lib/base/buffer.h"

typedef enum MarshalTag {
    MARSHAL_NULL = '0', /* ends a dict */
    MARSHAL_NONE = 'N',
    MARSHAL_FALSE = 'F',
    MARSHAL_TRUE = 'T',
    MARSHAL_STOP_ITERATION = 'S',
    MARSHAL_ELLIPSIS = '.',
    MARSHAL_INT32 = 'i',
    MARSHAL_INT64 = 'I', /* read, but never written */
    MARSHAL_BIG_INT = 'l',
    MARSHAL_TEXT_FLOAT = 'f',
    MARSHAL_FLOAT = 'g',
    MARSHAL_TEXT_COMPLEX = 'x',
    MARSHAL_COMPLEX = 'y',
    MARSHAL_BYTES = 's',
    MARSHAL_STR = 'u',
    MARSHAL_INTERNED = 't',
    MARSHAL_ASCII = 'a',
    MARSHAL_ASCII_INTERNED = 'A',
    MARSHAL_SHORT_ASCII = 'z',
    MARSHAL_SHORT_ASCII_INTERNED = 'Z',
    MARSHAL_TUPLE = '(',
    MARSHAL_SHORT_TUPLE = ')',
    MARSHAL_LIST = '[',
    MARSHAL_DICT = '{',
    MARSHAL_SET = '<',
    MARSHAL_FROZENSET = '>',
    /* Five int32 (arguments, positional-only, keyword-only, stack size, flags); eight values
     * (bytecode, constants, names, local names, local kinds, file, name, qualified name); an int32
     * (first line); two values (line table, exception table). */
    MARSHAL_CODE = 'c',
    MARSHAL_REFERENCE = 'r',
    MARSHAL_REMEMBER = 0x80,
} MarshalTag;

enum { MARSHAL_VERSION = 4, MARSHAL_MAX_DEPTH = 2000 };

static inline bool marshal_tag_is_interned(MarshalTag tag) {
    return tag == MARSHAL_INTERNED || tag == MARSHAL_ASCII_INTERNED ||
           tag == MARSHAL_SHORT_ASCII_INTERNED;
}

/* After the first problem, every read gives zero or nothing, so callers may check late. */
typedef struct MarshalReader {
    const uint8_t *next, *limit;
    const char *problem; /* Python's message; NULL while all is well */
    bool truncated;      /* the problem is an EOFError rather than a ValueError */
} MarshalReader;

static inline MarshalReader marshal_reader(Text data) {
    const uint8_t *bytes = (const uint8_t *)data.data;
    return (MarshalReader){.next = bytes, .limit = bytes + data.length};
}

/* Each keeps only the first problem. */
COLD void marshal_fail(MarshalReader *reader, const char *problem);
COLD void marshal_fail_truncated(MarshalReader *reader, const char *problem);

/* The result points into the data. */
static inline Text marshal_read_bytes(MarshalReader *reader, size_t size) {
    if (UNLIKELY(size > (size_t)(reader->limit - reader->next))) {
        marshal_fail_truncated(reader, "marshal data too short");
        return TEXT("");
    }
    reader->next += size;
    return (Text){(const char *)reader->next - size, size};
}

static inline unsigned marshal_read_byte(MarshalReader *reader) {
    if (LIKELY(reader->next < reader->limit)) return *reader->next++;
    marshal_fail_truncated(reader, "EOF read where object expected");
    return 0;
}

static inline int32_t marshal_read_int32(MarshalReader *reader) {
    Text bytes = marshal_read_bytes(reader, 4);
    int32_t value = 0;
    if (bytes.length) memcpy(&value, bytes.data, 4);
    return value;
}

/* The number of bytes or items that follows the tag of a string or container. It is never more than
 * the bytes that remain, so it is safe to allocate by. */
size_t marshal_read_size(MarshalReader *reader, MarshalTag tag);

/* What follows the tag of bytes or of any kind of str. Neither UTF-8 nor ASCII is checked. */
static inline Text marshal_read_text(MarshalReader *reader, MarshalTag tag) {
    bool is_short = tag == MARSHAL_SHORT_ASCII || tag == MARSHAL_SHORT_ASCII_INTERNED;
    return marshal_read_bytes(reader, is_short ? marshal_read_byte(reader)
                                               : marshal_read_size(reader, tag));
}

int64_t marshal_read_int64(MarshalReader *reader);

/* A float, or one part of a complex number, in the form that `tag` calls for. */
double marshal_read_real(MarshalReader *reader, MarshalTag tag);

/* What follows MARSHAL_BIG_INT. The caller has initialized `result`. */
void marshal_read_big(MarshalReader *reader, mpz_ptr result);

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "marshal's numbers are copied as they lie");

static inline void marshal_write_int32(Buffer *out, int32_t value) {
    buffer_append(out, &value, 4);
}

static inline void marshal_write_real(Buffer *out, double value) {
    buffer_append(out, &value, 8);
}

/* These write a whole value, tag first. The caller may then set MARSHAL_REMEMBER in that byte.
 * Sizes are at most INT32_MAX. */
void marshal_write_integer(Buffer *out, int64_t value);
void marshal_write_big(Buffer *out, mpz_srcptr value);
void marshal_write_str(Buffer *out, Text text, bool interned); /* in the shortest form */
void marshal_write_text(Buffer *out, MarshalTag tag, Text text);

/* A tag and the size that follows it. */
void marshal_write_size(Buffer *out, MarshalTag tag, size_t size);
