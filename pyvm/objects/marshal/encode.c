/* From objects to marshal data. */
#include <stdlib.h>

#include "pyvm/memory/address_table.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/code.h"
#include "pyvm/objects/marshal/marshal.h"
#include "pyvm/objects/numbers/complex.h"
#include "pyvm/objects/numbers/limbs.h"

/* The versions that brought each feature. */
enum { WITH_BINARY_FLOATS = 2, WITH_REFERENCES = 3, WITH_SHORT_FORMS = 4 };

typedef struct Encoder {
    Buffer *out;
    MarshalOptions options;
    int depth;
    AddressTable numbers; /* from each remembered object to its number, plus one */
    Value held;           /* list of those objects, so that no address is used twice; may be NULL */
} Encoder;

static bool encode_held(Encoder *encoder, Value value, int holds);
static Value dump_at_depth(Value value, const MarshalOptions *options, int depth);

static bool encode_value(Encoder *encoder, Value value) {
    return encode_held(encoder, value, 0);
}

/* For a member of a container that could lose it meanwhile. */
static bool encode_member(Encoder *encoder, Value member) {
    OWNED Value held = retain(member);
    return encode_held(encoder, held, 1);
}

static bool refuse_value(void) {
    return raise_error(ValueError, "unmarshallable object");
}

static bool encode_size(Encoder *encoder, MarshalTag tag, ssize_t size) {
    if (size > INT32_MAX) return refuse_value();
    marshal_write_size(encoder->out, tag, (size_t)size);
    return true;
}

static bool encode_int(Encoder *encoder, Value number) {
    if (is_small_int(number)) {
        marshal_write_integer(encoder->out, small_int_value(number));
        return true;
    }
    marshal_write_big(encoder->out, AS_MPZ(number));
    return true;
}

static bool encode_real(Encoder *encoder, double number) {
    if (encoder->options.version >= WITH_BINARY_FLOATS) {
        marshal_write_real(encoder->out, number);
        return true;
    }
    OWNED Value boxed = float_from(number);
    OWNED Value text = boxed ? value_format(boxed, LITERAL(".17g")) : NULL;
    if (!text) return false;
    buffer_append_byte(encoder->out, (int)str_length(text));
    buffer_append_text(encoder->out, str_text(text));
    return true;
}

static bool encode_inexact(Encoder *encoder, Value number) {
    bool is_binary = encoder->options.version >= WITH_BINARY_FLOATS;
    if (is_float(number)) {
        buffer_append_byte(encoder->out, is_binary ? MARSHAL_FLOAT : MARSHAL_TEXT_FLOAT);
        return encode_real(encoder, float_value(number));
    }
    buffer_append_byte(encoder->out, is_binary ? MARSHAL_COMPLEX : MARSHAL_TEXT_COMPLEX);
    return encode_real(encoder, complex_value(number).real) &&
           encode_real(encoder, complex_value(number).imag);
}

static bool encode_str(Encoder *encoder, Value string) {
    Text text = str_text(string);
    if (!text.data) return false;
    if (text.length > INT32_MAX) return refuse_value();
    bool interned = as_str(string)->is_interned && encoder->options.version >= WITH_REFERENCES;
    if (encoder->options.version >= WITH_SHORT_FORMS)
        marshal_write_str(encoder->out, text, interned);
    else
        marshal_write_text(encoder->out, interned ? MARSHAL_INTERNED : MARSHAL_STR, text);
    return true;
}

static bool encode_buffer(Encoder *encoder, Value exporter) {
    RELEASED BufferView view = {0};
    if (!value_has_buffer(exporter) || !view_acquire(exporter, &view, VIEW_SIMPLE))
        return refuse_value();
    if (!encode_size(encoder, MARSHAL_BYTES, view.length)) return false;
    buffer_append(encoder->out, view.data, (size_t)view.length);
    return true;
}

static bool encode_items(Encoder *encoder, MarshalTag tag, Value tuple) {
    if (!encode_size(encoder, tag, tuple_length(tuple))) return false;
    for (ssize_t index = 0; index < tuple_length(tuple); index++)
        if (!encode_value(encoder, tuple_peek(tuple, index))) return false;
    return true;
}

static bool encode_tuple(Encoder *encoder, Value tuple) {
    bool is_short =
        encoder->options.version >= WITH_SHORT_FORMS && tuple_length(tuple) <= UINT8_MAX;
    return encode_items(encoder, is_short ? MARSHAL_SHORT_TUPLE : MARSHAL_TUPLE, tuple);
}

/* An item's __buffer__ could change the list, whose length has been written by then. */
static bool encode_list(Encoder *encoder, Value list) {
    ssize_t length = list_length(list);
    if (!encode_size(encoder, MARSHAL_LIST, length)) return false;
    for (ssize_t index = 0; index < length; index++) {
        if (list_length(list) != length)
            return raise_error(RuntimeError, "list changed size during iteration");
        if (!encode_member(encoder, list_peek(list, index))) return false;
    }
    return true;
}

static bool encode_dict(Encoder *encoder, Value dict) {
    buffer_append_byte(encoder->out, MARSHAL_DICT);
    DictEntry entry;
    for (ssize_t position = 0; dict_next(dict, &position, &entry);) {
        OWNED Value value = retain(entry.value);
        if (!encode_member(encoder, entry.key) || !encode_held(encoder, value, 1)) return false;
    }
    buffer_append_byte(encoder->out, MARSHAL_NULL);
    return true;
}

/* Items go in the order of their own encodings, so that the bytes do not depend on hashes. */
static bool encode_set(Encoder *encoder, MarshalTag tag, Value set) {
    OWNED Value items = tuple_from_iterable(set);
    OWNED Value order = items ? list_new(tuple_length(items)) : NULL;
    if (!order) return false;
    MarshalOptions plain = {WITH_BINARY_FLOATS, encoder->options.refuses_code};
    for (ssize_t index = 0; index < tuple_length(items); index++) {
        Value key = dump_at_depth(tuple_peek(items, index), &plain, encoder->depth);
        if (!list_append_steal(order, tuple_pair_steal(key, small_int(index)))) return false;
    }
    if (!list_sort(order, NULL, false) || !encode_size(encoder, tag, list_length(order)))
        return false;
    for (ssize_t index = 0; index < list_length(order); index++) {
        Value position = tuple_peek(list_peek(order, index), 1);
        if (!encode_value(encoder, tuple_peek(items, small_int_value(position)))) return false;
    }
    return true;
}

static bool encode_code(Encoder *encoder, Code *code) {
    if (encoder->options.refuses_code)
        return raise_error(ValueError, "marshalling code objects is disallowed");
    if (!code_load(code)) return false;
    buffer_append_byte(encoder->out, MARSHAL_CODE);
    int32_t numbers[] = {code->argument_count, code->positional_only_count,
                         code->keyword_only_count, code->stack_size, code->flags};
    buffer_append(encoder->out, numbers, sizeof numbers);
    Value fields[] = {code->bytecode,    code->constants, code->names, code->local_names,
                      code->local_kinds, code->filename,  code->name,  code->qualified_name};
    for (size_t index = 0; index < COUNT_OF(fields); index++)
        if (!encode_value(encoder, fields[index])) return false;
    marshal_write_int32(encoder->out, code->first_line);
    return encode_value(encoder, code->line_table) && encode_value(encoder, code->exception_table);
}

static bool encode_contents(Encoder *encoder, Value value) {
    const Type *type = type_of(value);
    if (type == &str_type) return encode_str(encoder, value);
    if (type == &int_type) return encode_int(encoder, value);
    if (type == &float_type || type == &complex_type) return encode_inexact(encoder, value);
    if (!stack_has_room(" while writing marshal data")) return false;
    if (type == &tuple_type) return encode_tuple(encoder, value);
    if (type == &list_type) return encode_list(encoder, value);
    if (type == &dict_type) return encode_dict(encoder, value);
    if (type == &set_type) return encode_set(encoder, MARSHAL_SET, value);
    if (type == &frozenset_type) return encode_set(encoder, MARSHAL_FROZENSET, value);
    if (type == &code_type) return encode_code(encoder, as_code(value));
    return encode_buffer(encoder, value);
}

/* `holds` of its references are the encoder's own. */
static bool may_recur(Value value, int holds) {
    if (!is_object(value)) return false;
    return as_object(value)->count > 1 + holds ||
           (is_exact_str(value) && as_str(value)->is_interned);
}

static bool encode_remembering(Encoder *encoder, Value value) {
    intptr_t number = (intptr_t)address_table_get(&encoder->numbers, value);
    if (number) {
        buffer_append_byte(encoder->out, MARSHAL_REFERENCE);
        marshal_write_int32(encoder->out, (int32_t)number - 1);
        return true;
    }
    size_t start = encoder->out->length;
    if (!address_table_set(&encoder->numbers, value, (void *)(list_length(encoder->held) + 1)) ||
        !list_append(encoder->held, value) || !encode_contents(encoder, value))
        return false;
    if (!encoder->out->failed) encoder->out->data[start] |= (char)MARSHAL_REMEMBER;
    return true;
}

static int singleton_tag(Value value) {
    if (value == NONE) return MARSHAL_NONE;
    if (is_bool(value)) return value == TRUE ? MARSHAL_TRUE : MARSHAL_FALSE;
    if (value == ELLIPSIS) return MARSHAL_ELLIPSIS;
    return value == as_value(StopIteration) ? MARSHAL_STOP_ITERATION : 0;
}

static bool encode_held(Encoder *encoder, Value value, int holds) {
    if (encoder->depth >= MARSHAL_MAX_DEPTH)
        return raise_error(ValueError, "object too deeply nested to marshal");
    int tag = singleton_tag(value);
    if (tag) {
        buffer_append_byte(encoder->out, tag);
        return true;
    }
    encoder->depth++;
    bool encoded = encoder->held && may_recur(value, holds) ? encode_remembering(encoder, value)
                                                            : encode_contents(encoder, value);
    encoder->depth--;
    return encoded;
}

static Value dump_at_depth(Value value, const MarshalOptions *options, int depth) {
    bool remembers = options->version >= WITH_REFERENCES;
    OWNED Value held = remembers ? list_new(0) : NULL;
    if (remembers && !held) return FAILURE;
    SCOPED_BUFFER out = {0};
    Encoder encoder = {&out, *options, depth, .held = held};
    bool is_encoded = encode_value(&encoder, value);
    address_table_free(&encoder.numbers);
    if (!is_encoded) return FAILURE;
    return out.failed ? raise_memory_error() : bytes_from(out.data, (ssize_t)out.length);
}

Value marshal_dump(Value value, const MarshalOptions *options) {
    return dump_at_depth(value, options, 0);
}
