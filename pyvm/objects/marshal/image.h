/* An image is marshalled code that has been checked and indexed, so that any code object in it can
 * be decoded without those before it. It holds no code object, so it is never part of a cycle. */
#pragma once

#include "pyvm/objects/functions/code.h"
#include "pyvm/objects/marshal/marshal.h"

/* Where a value starts, and how many remembered values and code objects start before it. */
typedef struct ImagePlace {
    uint32_t offset, number, code_index;
} ImagePlace;

typedef struct CodeExtent {
    ImagePlace body, names, end; /* at the bytecode, at the file name, and after it all */
    /* At the first constant if that is a str, or at a reference to all of them; else zero. */
    ImagePlace doc;
} CodeExtent;

typedef struct Image {
    Object header;
    Value holder; /* the bytes that the data lies in */
    Value filename;
    const uint8_t *start, *limit;
    CodeExtent *extents;
    uint32_t *offsets; /* of each remembered value */
    Value *remembered; /* NULL until decoded, and for good if there is code in it */
    uint32_t remembered_count;
} Image;

/* The numbers with which a code object starts. */
static inline void marshal_read_code_numbers(MarshalReader *reader, Code *parts) {
    parts->argument_count = marshal_read_int32(reader);
    parts->positional_only_count = marshal_read_int32(reader);
    parts->keyword_only_count = marshal_read_int32(reader);
    parts->stack_size = marshal_read_int32(reader);
    parts->flags = marshal_read_int32(reader);
}

/* NULL, with nothing raised, unless `data` starts with code that is sure to decode. Without a
 * holder, the data is copied. */
Image *image_scan(Text data, Value holder);
