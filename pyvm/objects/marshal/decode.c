/* From marshal data to objects. With an image, code objects are made without their bodies, and a
 * reference may name a value that was skipped, which is then decoded where it lies. */
#include "lib/base/stack.h"
#include "lib/unicode/utf8.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/code_parts.h"
#include "pyvm/objects/marshal/image.h"
#include "pyvm/objects/numbers/complex.h"
#include "pyvm/objects/numbers/limbs.h"

typedef struct Decoder {
    MarshalReader reader;
    uint32_t number, code_index; /* of the next remembered value and code object */
    int depth;
    Image *image;
    Value remembered; /* without an image: a list, with None for what is not yet whole */
    MarshalOptions options;
} Decoder;

enum { NOT_REMEMBERED = UINT32_MAX };

static Value decode_value(Decoder *decoder);

static void *raise_bad_data(const char *cause) {
    return raise_error(ValueError, "bad marshal data (%s)", cause);
}

static void *raise_problem(const MarshalReader *reader) {
    return raise_error(reader->truncated ? EOFError : ValueError, "%s", reader->problem);
}

static void move_to(Decoder *decoder, ImagePlace place) {
    decoder->reader.next = decoder->image->start + place.offset;
    decoder->number = place.number;
    decoder->code_index = place.code_index;
}

static Decoder decoder_at(Image *image, ImagePlace place) {
    Decoder decoder = {.reader.limit = image->limit, .image = image};
    decoder.options.filename = image->filename;
    move_to(&decoder, place);
    return decoder;
}

/* Lets a container's items refer to it. An image has no such references. */
static void remember_early(Decoder *decoder, uint32_t number, Value container) {
    if (number != NOT_REMEMBERED && !decoder->image)
        replace(&as_list(decoder->remembered)->items[number], container);
}

static Value remember_steal(Decoder *decoder, uint32_t number, Value value) {
    if (!decoder->image) {
        remember_early(decoder, number, value);
        return value;
    }
    Value *known = &decoder->image->remembered[number];
    if (*known)
        release(value);
    else
        *known = value;
    return retain(*known);
}

static Value decode_reference(Decoder *decoder) {
    uint32_t number = (uint32_t)marshal_read_int32(&decoder->reader);
    Image *image = decoder->image;
    if (image) {
        if (image->remembered[number]) return retain(image->remembered[number]);
        Decoder aside = decoder_at(image, (ImagePlace){image->offsets[number], number});
        return decode_value(&aside);
    }
    if (decoder->reader.problem) return raise_problem(&decoder->reader);
    if (number >= decoder->number || list_peek(decoder->remembered, number) == NONE)
        return raise_bad_data("invalid reference");
    return retain(list_peek(decoder->remembered, number));
}

static Value decode_str(Decoder *decoder, MarshalTag tag) {
    Text text = marshal_read_text(&decoder->reader, tag);
    bool is_utf8 = tag == MARSHAL_STR || tag == MARSHAL_INTERNED;
    if (!is_utf8 && utf8_ascii_prefix(text) == text.length)
        return marshal_tag_is_interned(tag) ? str_intern_text(text)
                                            : str_from_ascii(text.data, (ssize_t)text.length);
    Value string = is_utf8 ? str_decode(text.data, (ssize_t)text.length, NULL, "surrogatepass")
                           : str_decode(text.data, (ssize_t)text.length, "latin-1", NULL);
    return string && marshal_tag_is_interned(tag) ? str_intern_steal(string) : string;
}

static Value decode_bytes(Decoder *decoder) {
    Text data = marshal_read_text(&decoder->reader, MARSHAL_BYTES);
    return bytes_from(data.data, (ssize_t)data.length);
}

static NOINLINE Value decode_big_int(Decoder *decoder) {
    SCRATCH_MPZ(number);
    marshal_read_big(&decoder->reader, number);
    return int_from_mpz(number);
}

static Value decode_complex(Decoder *decoder, MarshalTag tag) {
    double real = marshal_read_real(&decoder->reader, tag);
    return complex_from((Complex){real, marshal_read_real(&decoder->reader, tag)});
}

static Value decode_tuple(Decoder *decoder, MarshalTag tag, uint32_t number) {
    ssize_t count = (ssize_t)marshal_read_size(&decoder->reader, tag);
    OWNED Value tuple = tuple_new(count);
    if (!tuple) return FAILURE;
    for (ssize_t index = 0; index < count; index++)
        tuple_items(tuple)[index] = NONE;
    /* An image holds only constants, which are never in a cycle. */
    if (decoder->image) collector_untrack(as_object(tuple));
    remember_early(decoder, number, tuple);
    for (ssize_t index = 0; index < count; index++) {
        Value item = decode_value(decoder);
        if (!item) return FAILURE;
        tuple_items(tuple)[index] = item;
    }
    return take(&tuple);
}

static Value decode_collection(Decoder *decoder, MarshalTag tag, uint32_t number) {
    size_t count = marshal_read_size(&decoder->reader, tag);
    OWNED Value collection = tag == MARSHAL_LIST  ? list_new((ssize_t)count)
                             : tag == MARSHAL_SET ? set_new(NULL)
                                                  : frozenset_new(NULL);
    if (!collection) return FAILURE;
    if (tag != MARSHAL_FROZENSET) remember_early(decoder, number, collection);
    for (size_t index = 0; index < count; index++) {
        OWNED Value item = decode_value(decoder);
        if (!item ||
            !(tag == MARSHAL_LIST ? list_append(collection, item) : set_add(collection, item)))
            return FAILURE;
    }
    return take(&collection);
}

static bool skip_terminator(MarshalReader *reader) {
    if (reader->next == reader->limit || *reader->next != MARSHAL_NULL) return false;
    reader->next++;
    return true;
}

static Value decode_dict(Decoder *decoder, uint32_t number) {
    OWNED Value dict = dict_new();
    if (!dict) return FAILURE;
    remember_early(decoder, number, dict);
    while (!skip_terminator(&decoder->reader)) {
        OWNED Value key = decode_value(decoder);
        if (!key || !dict_set_steal(dict, key, decode_value(decoder))) return FAILURE;
    }
    return take(&dict);
}

static void release_parts(Code *parts) {
    for (Value *field = &parts->name; field <= &parts->image; field++)
        release(*field);
}

#define CODE_PARTS __attribute__((cleanup(release_parts))) Code

static bool decode_field(Decoder *decoder, TypeFlag type, Value *field) {
    if (!(*field = decode_value(decoder))) return false;
    return has_type_flag(*field, type) || raise_bad_data("a field of code has the wrong type");
}

static bool decode_code_body(Decoder *decoder, Code *parts) {
    return decode_field(decoder, TYPE_IS_BYTES, &parts->bytecode) &&
           decode_field(decoder, TYPE_IS_TUPLE, &parts->constants) &&
           decode_field(decoder, TYPE_IS_TUPLE, &parts->names) &&
           decode_field(decoder, TYPE_IS_TUPLE, &parts->local_names) &&
           decode_field(decoder, TYPE_IS_BYTES, &parts->local_kinds);
}

static bool decode_code_names(Decoder *decoder, Code *parts) {
    if (!decode_field(decoder, TYPE_IS_STR, &parts->filename) ||
        !decode_field(decoder, TYPE_IS_STR, &parts->name) ||
        !decode_field(decoder, TYPE_IS_STR, &parts->qualified_name))
        return false;
    if (decoder->options.filename) replace(&parts->filename, decoder->options.filename);
    parts->first_line = marshal_read_int32(&decoder->reader);
    return true;
}

static bool decode_code_tables(Decoder *decoder, Code *parts) {
    return decode_field(decoder, TYPE_IS_BYTES, &parts->line_table) &&
           decode_field(decoder, TYPE_IS_BYTES, &parts->exception_table);
}

bool code_decode_doc(Code *code) {
    Image *image = (Image *)code->image;
    if (code->doc || !image || image->extents[code->image_index].doc.offset == 0) return true;
    Decoder aside = decoder_at(image, image->extents[code->image_index].doc);
    OWNED Value found = decode_value(&aside);
    if (!found) return false;
    Value doc = is_tuple(found) && tuple_length(found) > 0 ? tuple_peek(found, 0) : found;
    if (is_str(doc)) code->doc = retain(doc);
    return true;
}

static Value decode_unloaded_code(Decoder *decoder, Code *parts) {
    uint32_t index = decoder->code_index;
    const CodeExtent *extent = &decoder->image->extents[index];
    move_to(decoder, extent->names);
    OWNED Code *code = decode_code_names(decoder, parts) ? code_new_unloaded(parts) : NULL;
    if (!code) return FAILURE;
    code->image = retain_object(decoder->image);
    code->image_index = (int)index;
    move_to(decoder, extent->end);
    return as_value(take(&code));
}

static NOINLINE Value decode_code(Decoder *decoder) {
    if (decoder->options.refuses_code)
        return raise_error(ValueError, "unmarshalling code objects is disallowed");
    CODE_PARTS parts = {0};
    marshal_read_code_numbers(&decoder->reader, &parts);
    if (decoder->image) return decode_unloaded_code(decoder, &parts);
    return decode_code_body(decoder, &parts) && decode_code_names(decoder, &parts) &&
                   decode_code_tables(decoder, &parts)
               ? code_new(&parts)
               : FAILURE;
}

bool code_decode_body(Code *code) {
    Image *image = (Image *)code->image;
    Decoder decoder = decoder_at(image, image->extents[code->image_index].body);
    CODE_PARTS parts = {0};
    if (!decode_code_body(&decoder, &parts) || !decode_code_names(&decoder, &parts) ||
        !decode_code_tables(&decoder, &parts))
        return false;
    /* The docstring is one object, as a function and as its code show it. A tuple that other code
     * shares must not change. */
    if (code->doc && as_object(parts.constants)->count == 1)
        replace(&tuple_items(parts.constants)[0], code->doc);
    if (!code_set_body(code, &parts)) return false;
    release(take(&code->image));
    return true;
}

static Value decode_container(Decoder *decoder, MarshalTag tag, uint32_t number) {
    if (!stack_has_room(" while reading marshal data")) return FAILURE;
    if (tag == MARSHAL_CODE) return decode_code(decoder);
    if (tag == MARSHAL_DICT) return decode_dict(decoder, number);
    if (tag == MARSHAL_TUPLE || tag == MARSHAL_SHORT_TUPLE)
        return decode_tuple(decoder, tag, number);
    return decode_collection(decoder, tag, number);
}

static ALWAYS_INLINE Value decode_contents(Decoder *decoder, MarshalTag tag, uint32_t number) {
    MarshalReader *reader = &decoder->reader;
    switch (tag) {
    case MARSHAL_INT32: return small_int(marshal_read_int32(reader));
    case MARSHAL_INT64: return int_from(marshal_read_int64(reader));
    case MARSHAL_BIG_INT: return decode_big_int(decoder);
    case MARSHAL_FLOAT:
    case MARSHAL_TEXT_FLOAT: return float_from(marshal_read_real(reader, tag));
    case MARSHAL_COMPLEX:
    case MARSHAL_TEXT_COMPLEX: return decode_complex(decoder, tag);
    case MARSHAL_BYTES: return decode_bytes(decoder);
    case MARSHAL_STR:
    case MARSHAL_INTERNED:
    case MARSHAL_ASCII:
    case MARSHAL_ASCII_INTERNED:
    case MARSHAL_SHORT_ASCII:
    case MARSHAL_SHORT_ASCII_INTERNED: return decode_str(decoder, tag);
    case MARSHAL_TUPLE:
    case MARSHAL_SHORT_TUPLE:
    case MARSHAL_LIST:
    case MARSHAL_DICT:
    case MARSHAL_SET:
    case MARSHAL_FROZENSET:
    case MARSHAL_CODE: return decode_container(decoder, tag, number);
    case MARSHAL_NULL: return raise_error(TypeError, "NULL object in marshal data for object");
    default: return reader->problem ? raise_problem(reader) : raise_bad_data("unknown type code");
    }
}

static Value decode_value(Decoder *decoder) {
    if (decoder->depth >= MARSHAL_MAX_DEPTH)
        return raise_error(ValueError, "recursion limit exceeded");
    unsigned byte = marshal_read_byte(&decoder->reader);
    MarshalTag tag = byte & ~MARSHAL_REMEMBER;
    switch (tag) {
    case MARSHAL_REFERENCE: return decode_reference(decoder);
    case MARSHAL_NONE: return NONE;
    case MARSHAL_FALSE: return FALSE;
    case MARSHAL_TRUE: return TRUE;
    case MARSHAL_ELLIPSIS: return ELLIPSIS;
    case MARSHAL_STOP_ITERATION: return retain_object(StopIteration);
    default: break;
    }
    uint32_t number = byte & MARSHAL_REMEMBER ? decoder->number++ : NOT_REMEMBERED;
    if (number != NOT_REMEMBERED && !decoder->image && !list_append(decoder->remembered, NONE))
        return FAILURE;
    uint32_t code_index = decoder->code_index;
    decoder->depth++;
    OWNED Value value = decode_contents(decoder, tag, number);
    decoder->depth--;
    if (decoder->reader.problem) return raise_problem(&decoder->reader);
    if (!value || number == NOT_REMEMBERED || decoder->code_index != code_index)
        return take(&value);
    return remember_steal(decoder, number, take(&value));
}

Value marshal_load(Text data, const MarshalOptions *options) {
    OWNED Image *image = options->refuses_code ? NULL : image_scan(data, options->holder);
    if (image) {
        image->filename = retain_optional(options->filename);
        Decoder decoder = decoder_at(image, (ImagePlace){0});
        return decode_value(&decoder);
    }
    OWNED Value remembered = list_new(0);
    Decoder decoder = {marshal_reader(data), .remembered = remembered, .options = *options};
    return remembered ? decode_value(&decoder) : FAILURE;
}

static void rename_file(Code *code, Value old, Value filename) {
    if (!str_equal(code->filename, old)) return;
    replace(&code->filename, filename);
    if (!code->bytecode) {
        replace(&((Image *)code->image)->filename, filename);
        return;
    }
    for (ssize_t index = 0; index < tuple_length(code->constants); index++) {
        Value constant = tuple_peek(code->constants, index);
        if (is_code(constant) && !stack_is_low()) rename_file(as_code(constant), old, filename);
    }
}

void code_rename_file(Value code, Value filename) {
    OWNED Value old = retain(as_code(code)->filename);
    if (!str_equal(old, filename)) rename_file(as_code(code), old, filename);
}
