/* Checks and indexes marshalled code without making objects. It accepts only what compilers write;
 * anything else is left to the decoder, which gives the value or the error. */
#include "lib/unicode/utf8.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/code_parts.h"
#include "pyvm/objects/marshal/image.h"
#include "pyvm/objects/numbers/limbs.h"

enum {
    IS_REFUSED = 0, /* also a remembered value that is still being scanned */
    IS_CONSTANT = 1 << 0,
    IS_STR = 1 << 1,
    IS_BYTES = 1 << 2,
    IS_TUPLE = 1 << 3,
    IS_NAMES = 1 << 4, /* a tuple of str */
    HOLDS_CODE = 1 << 5,
};

/* What is known of a value. Eight bytes, so that it travels in a register. */
typedef struct Summary {
    uint32_t kind;
    uint32_t offset; /* of the tag */
} Summary;

typedef struct Scanner {
    MarshalReader reader;
    const uint8_t *start;
    Buffer summaries, extents; /* of Summary, for each remembered value, and of CodeExtent */
    int depth;
    ImagePlace first_item; /* of the tuple scanned last, if that item is a str */
} Scanner;

static Summary scan_any_value(Scanner *scanner);

static ImagePlace current_place(const Scanner *scanner) {
    return (ImagePlace){(uint32_t)(scanner->reader.next - scanner->start),
                        (uint32_t)(scanner->summaries.length / sizeof(Summary)),
                        (uint32_t)(scanner->extents.length / sizeof(CodeExtent))};
}

static Summary *summary_at(const Scanner *scanner, uint32_t number) {
    return (Summary *)scanner->summaries.data + number;
}

static ALWAYS_INLINE Summary scan_reference(const Scanner *scanner, uint32_t number) {
    if (number >= current_place(scanner).number || summary_at(scanner, number)->kind & HOLDS_CODE)
        return (Summary){0};
    return *summary_at(scanner, number);
}

/* Nine values in ten are references, short names and bytes. Far from the end of the data, those
 * take a third of the time that the general way does. */
static ALWAYS_INLINE Summary scan_value(Scanner *scanner) {
    enum { LONGEST_SHORT_FORM = 2 + UINT8_MAX, PREFIX = 1 + sizeof(uint32_t) };
    const uint8_t *next = scanner->reader.next;
    size_t left = (size_t)(scanner->reader.limit - next);
    if (UNLIKELY(left < LONGEST_SHORT_FORM)) return scan_any_value(scanner);
    uint32_t operand;
    memcpy(&operand, next + 1, sizeof operand);
    if (*next == MARSHAL_REFERENCE) {
        scanner->reader.next += PREFIX;
        return scan_reference(scanner, operand);
    }
    MarshalTag tag = *next & ~MARSHAL_REMEMBER;
    Summary summary = {IS_CONSTANT, (uint32_t)(next - scanner->start)};
    if (tag == MARSHAL_SHORT_ASCII_INTERNED || tag == MARSHAL_SHORT_ASCII) {
        summary.kind |= IS_STR;
        scanner->reader.next += 2 + next[1];
    } else if (tag == MARSHAL_BYTES && operand <= left - PREFIX) {
        summary.kind |= IS_BYTES;
        scanner->reader.next += PREFIX + operand;
    } else {
        return scan_any_value(scanner);
    }
    if (*next & MARSHAL_REMEMBER) buffer_append(&scanner->summaries, &summary, sizeof summary);
    return summary;
}

/* A reader after the tag of a value that has been scanned, and that tag. */
static MarshalReader reader_for(const Scanner *scanner, Summary value, MarshalTag *tag) {
    *tag = scanner->start[value.offset] & ~MARSHAL_REMEMBER;
    return (MarshalReader){scanner->start + value.offset + 1, scanner->reader.limit};
}

static Text contents_of(const Scanner *scanner, Summary bytes) {
    MarshalTag tag;
    MarshalReader reader = reader_for(scanner, bytes, &tag);
    return marshal_read_text(&reader, tag);
}

static size_t length_of(const Scanner *scanner, Summary tuple) {
    MarshalTag tag;
    MarshalReader reader = reader_for(scanner, tuple, &tag);
    return marshal_read_size(&reader, tag);
}

static Summary scan_str(Scanner *scanner, MarshalTag tag) {
    Text text = marshal_read_text(&scanner->reader, tag);
    bool is_utf8 = tag == MARSHAL_STR || tag == MARSHAL_INTERNED;
    if (is_utf8 && utf8_check(text, true).problem != UTF8_VALID) return (Summary){0};
    return (Summary){IS_CONSTANT | IS_STR};
}

static Summary scan_items(Scanner *scanner, MarshalTag tag) {
    size_t count = marshal_read_size(&scanner->reader, tag);
    ImagePlace first = current_place(scanner);
    unsigned all = IS_STR, any = 0;
    for (size_t index = 0; index < count; index++) {
        unsigned kind = scan_value(scanner).kind;
        if (kind == IS_REFUSED) return (Summary){0};
        if (index == 0 && !(kind & IS_STR)) first = (ImagePlace){0};
        all &= kind;
        any |= kind;
    }
    scanner->first_item = count > 0 ? first : (ImagePlace){0};
    unsigned kind = IS_CONSTANT | (any & HOLDS_CODE);
    if (tag != MARSHAL_FROZENSET) kind |= IS_TUPLE | (all ? IS_NAMES : 0);
    return (Summary){kind};
}

static bool scan_field(Scanner *scanner, unsigned kind, Summary *summary) {
    *summary = scan_value(scanner);
    return summary->kind & kind;
}

/* A reference to an earlier tuple stands for the whole of it, which the decoder then looks into. */
static bool scan_constants(Scanner *scanner, CodeExtent *extent) {
    ImagePlace place = current_place(scanner);
    Summary constants;
    if (!scan_field(scanner, IS_TUPLE, &constants)) return false;
    extent->doc = constants.offset == place.offset ? scanner->first_item : place;
    return true;
}

static bool scan_code_fields(Scanner *scanner, CodeExtent *extent) {
    MarshalReader *reader = &scanner->reader;
    Code numbers;
    marshal_read_code_numbers(reader, &numbers);
    extent->body = current_place(scanner);
    Summary bytecode, local_names, kinds, other;
    if (!scan_field(scanner, IS_BYTES, &bytecode) || !scan_constants(scanner, extent) ||
        !scan_field(scanner, IS_NAMES, &other) || !scan_field(scanner, IS_NAMES, &local_names) ||
        !scan_field(scanner, IS_BYTES, &kinds))
        return false;
    extent->names = current_place(scanner);
    for (int name = 0; name < 3; name++)
        if (!scan_field(scanner, IS_STR, &other)) return false;
    marshal_read_int32(reader);
    if (!scan_field(scanner, IS_BYTES, &other) || !scan_field(scanner, IS_BYTES, &other))
        return false;
    extent->end = current_place(scanner);
    return !code_body_problem(&numbers, contents_of(scanner, bytecode).length,
                              length_of(scanner, local_names), contents_of(scanner, kinds));
}

static NOINLINE Summary scan_code(Scanner *scanner) {
    uint32_t index = current_place(scanner).code_index;
    CodeExtent extent = {0};
    buffer_append(&scanner->extents, &extent, sizeof extent);
    if (scanner->extents.failed || !scan_code_fields(scanner, &extent)) return (Summary){0};
    ((CodeExtent *)scanner->extents.data)[index] = extent;
    return (Summary){IS_CONSTANT | HOLDS_CODE};
}

static Summary scan_container(Scanner *scanner, MarshalTag tag) {
    if (scanner->depth >= MARSHAL_MAX_DEPTH / 4) return (Summary){0};
    scanner->depth++;
    Summary summary = tag == MARSHAL_CODE ? scan_code(scanner) : scan_items(scanner, tag);
    scanner->depth--;
    return summary;
}

static NOINLINE Summary scan_big_int(Scanner *scanner) {
    SCRATCH_MPZ(number);
    marshal_read_big(&scanner->reader, number);
    return (Summary){IS_CONSTANT};
}

static Summary skip_bytes(Scanner *scanner, size_t size) {
    marshal_read_bytes(&scanner->reader, size);
    return (Summary){IS_CONSTANT};
}

static ALWAYS_INLINE Summary scan_contents(Scanner *scanner, MarshalTag tag) {
    switch (tag) {
    case MARSHAL_INT32: return skip_bytes(scanner, 4);
    case MARSHAL_FLOAT: return skip_bytes(scanner, 8);
    case MARSHAL_COMPLEX: return skip_bytes(scanner, 16);
    case MARSHAL_BIG_INT: return scan_big_int(scanner);
    case MARSHAL_BYTES:
        marshal_read_text(&scanner->reader, tag);
        return (Summary){IS_CONSTANT | IS_BYTES};
    case MARSHAL_STR:
    case MARSHAL_INTERNED:
    case MARSHAL_ASCII:
    case MARSHAL_ASCII_INTERNED:
    case MARSHAL_SHORT_ASCII:
    case MARSHAL_SHORT_ASCII_INTERNED: return scan_str(scanner, tag);
    case MARSHAL_TUPLE:
    case MARSHAL_SHORT_TUPLE:
    case MARSHAL_FROZENSET:
    case MARSHAL_CODE: return scan_container(scanner, tag);
    default: return (Summary){0};
    }
}

static Summary scan_any_value(Scanner *scanner) {
    ImagePlace place = current_place(scanner);
    unsigned tag = marshal_read_byte(&scanner->reader);
    if (tag == MARSHAL_REFERENCE)
        return scan_reference(scanner, (uint32_t)marshal_read_int32(&scanner->reader));
    if (tag == MARSHAL_NONE || tag == MARSHAL_TRUE || tag == MARSHAL_FALSE ||
        tag == MARSHAL_ELLIPSIS)
        return (Summary){IS_CONSTANT};
    if (tag & MARSHAL_REMEMBER) {
        buffer_append(&scanner->summaries, &(Summary){0}, sizeof(Summary));
        if (scanner->summaries.failed) return (Summary){0};
    }
    Summary summary = scan_contents(scanner, tag & ~MARSHAL_REMEMBER);
    if (scanner->reader.problem || scanner->summaries.failed) return (Summary){0};
    summary.offset = place.offset;
    if (tag & MARSHAL_REMEMBER) *summary_at(scanner, place.number) = summary;
    return summary;
}

static void image_clear(Value self) {
    Image *image = (Image *)self;
    while (image->remembered_count > 0)
        release(image->remembered[--image->remembered_count]);
    memory_free(take(&image->remembered));
    memory_free(take(&image->offsets));
    memory_free(take(&image->extents));
}

DEFINE_TYPE(image_type) = {
    TYPE_HEADER("marshal_image"),
    .size = sizeof(Image),
    .references = FIELDS(Image, holder, filename),
    .clear = image_clear,
};

static Image *image_new(const Scanner *scanner, Value holder) {
    ImagePlace end = current_place(scanner);
    OWNED Image *image = object_new(&image_type);
    if (!image ||
        !(image->holder = holder ? retain(holder) : bytes_from(scanner->start, end.offset)) ||
        !(image->extents = memory_allocate(scanner->extents.length)) ||
        !(image->offsets = memory_allocate_array(end.number, sizeof(uint32_t))) ||
        !(image->remembered = memory_allocate_zeroed(end.number * sizeof(Value)))) {
        error_clear();
        return NULL;
    }
    image->start = holder ? scanner->start : as_bytes(image->holder)->data;
    image->limit = image->start + end.offset;
    memcpy(image->extents, scanner->extents.data, scanner->extents.length);
    for (uint32_t number = 0; number < end.number; number++)
        image->offsets[number] = summary_at(scanner, number)->offset;
    image->remembered_count = end.number;
    return take(&image);
}

Image *image_scan(Text data, Value holder) {
    if (data.length == 0 || data.length > INT32_MAX ||
        (data.data[0] & (MARSHAL_REMEMBER - 1)) != MARSHAL_CODE)
        return NULL;
    Summary summaries[1024];
    CodeExtent extents[128];
    Scanner scanner = {marshal_reader(data),
                       (const uint8_t *)data.data,
                       {(char *)summaries, .capacity = sizeof summaries, .borrowed = true},
                       {(char *)extents, .capacity = sizeof extents, .borrowed = true}};
    Image *image = scan_value(&scanner).kind != IS_REFUSED ? image_new(&scanner, holder) : NULL;
    buffer_free(&scanner.summaries);
    buffer_free(&scanner.extents);
    return image;
}
