/* Writing None, numbers, text and bytes. */
#include "pyvm/modules/formats/pickle/pickler.h"
#include "pyvm/objects/text/bytes.h"
#include "pyvm/objects/text/codec.h"
#include "pyvm/objects/text/str.h"

static NOINLINE bool save_long(Pickler *self, Value number) {
    if (self->protocol < 2) return emit_line_steal(self, PICKLE_LONG, str_printf("%RL", number));
    size_t length = int_bit_length(number) / 8 + 1;
    if (length > INT32_MAX) return raise_error(OverflowError, "int too large to pickle");
    FREED uint8_t *bytes = memory_allocate(length);
    if (!bytes || !int_to_bytes(number, bytes, length, true, true)) return false;
    /* A negative power of two needs one bit less than its magnitude suggests. */
    if (length > 1 && bytes[length - 1] == 0xFF && bytes[length - 2] & 0x80) length--;
    emit_number(self, length <= UINT8_MAX ? PICKLE_LONG1 : PICKLE_LONG4, length,
                length <= UINT8_MAX ? 1 : 4);
    emit_bytes(self, bytes, length);
    return true;
}

bool save_int(Pickler *self, Value value) {
    int64_t number = is_small_int(value) ? small_int_value(value) : INT64_MAX;
    if (number != (int32_t)number) return save_long(self, value);
    if (!self->is_binary) return emit_line_steal(self, PICKLE_INT, value_repr(value));
    if (number == (uint8_t)number)
        emit_number(self, PICKLE_BININT1, (uint64_t)number, 1);
    else if (number == (uint16_t)number)
        emit_number(self, PICKLE_BININT2, (uint64_t)number, 2);
    else
        emit_number(self, PICKLE_BININT, (uint64_t)number, 4);
    return true;
}

bool save_float(Pickler *self, Value value) {
    if (!self->is_binary) return emit_line_steal(self, PICKLE_FLOAT, value_repr(value));
    double number = float_value(value);
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    emit_number(self, PICKLE_BINFLOAT, __builtin_bswap64(bits), sizeof bits);
    return true;
}

void emit_singleton(Pickler *self, Value object) {
    if (object == NONE)
        emit(self, PICKLE_NONE);
    else if (self->protocol >= 2)
        emit(self, object == TRUE ? PICKLE_NEWTRUE : PICKLE_NEWFALSE);
    else
        emit_bytes(self, object == TRUE ? "I01\n" : "I00\n", 4);
}

/* Raw Unicode escapes, with what would end the line or start an escape escaped too. */
static void emit_escaped(Pickler *self, Value string) {
    emit(self, PICKLE_UNICODE);
    for (ssize_t index = 0; index < str_length(string); index++) {
        uint32_t character = str_character(string, index);
        if (character > 0xFFFF)
            builder_printf(&self->output, "\\U%08x", character);
        else if (character > 0xFF || strchr("\\\n\r\x1A", (int)character))
            builder_printf(&self->output, "\\u%04x", character);
        else
            builder_append_character(&self->output, character);
    }
    emit(self, '\n');
}

static bool check_fits_protocol(const Pickler *self, size_t length, const char *what) {
    return length <= UINT32_MAX || self->protocol >= 4 ||
           raise_error(OverflowError,
                       "serializing a %s larger than 4 GiB requires pickle protocol 4 or higher",
                       what);
}

static bool emit_text(Pickler *self, Text text) {
    if (text.length <= UINT8_MAX && self->protocol >= 4)
        return emit_payload(self, PICKLE_SHORT_BINUNICODE, 1, text, NULL);
    if (text.length <= UINT32_MAX) return emit_payload(self, PICKLE_BINUNICODE, 4, text, NULL);
    return check_fits_protocol(self, text.length, "string") &&
           emit_payload(self, PICKLE_BINUNICODE8, 8, text, NULL);
}

static bool emit_str(Pickler *self, Value string) {
    if (!self->is_binary) {
        emit_escaped(self, string);
        return true;
    }
    if (as_str(string)->is_ascii)
        return emit_text(self,
                         (Text){(const char *)as_str(string)->data, (size_t)str_length(string)});
    OWNED Value encoded = core_encode(CODEC_UTF8, string, "surrogatepass");
    return encoded && emit_text(self, bytes_text(encoded));
}

bool save_str(Pickler *self, Value string) {
    return emit_str(self, string) && emit_memo_put(self, string);
}

static bool emit_binary(Pickler *self, Text data, Value source) {
    if (data.length <= UINT8_MAX) return emit_payload(self, PICKLE_SHORT_BINBYTES, 1, data, source);
    if (data.length <= UINT32_MAX) return emit_payload(self, PICKLE_BINBYTES, 4, data, source);
    return check_fits_protocol(self, data.length, "bytes object") &&
           emit_payload(self, PICKLE_BINBYTES8, 8, data, source);
}

/* Before protocol 3 there is no opcode for bytes. */
static bool save_bytes(Pickler *self, Value bytes) {
    Text data = bytes_text(bytes);
    if (self->protocol >= 3) return emit_binary(self, data, bytes) && emit_memo_put(self, bytes);
    if (data.length == 0) return save_recipe_steal(self, value_build("v()", &bytes_type), bytes);
    OWNED Value text = core_decode(CODEC_LATIN1, data.data, (ssize_t)data.length, NULL, NULL);
    return text &&
           save_recipe_steal(
               self, value_build("V(vv)", import_attribute("codecs", "encode"), text, NAME(latin1)),
               bytes);
}

static bool save_bytearray(Pickler *self, Value array) {
    Text data = {(const char *)as_bytearray(array)->data, (size_t)as_bytearray(array)->length};
    if (self->protocol >= 5)
        return emit_payload(self, PICKLE_BYTEARRAY8, 8, data, array) && emit_memo_put(self, array);
    return save_recipe_steal(
        self,
        value_build(data.length ? "v(y)" : "v()", &bytearray_type, data.data, (ssize_t)data.length),
        array);
}

/* 1 if the callback leaves the buffer to the pickle, 0 if it takes it, -1 on failure. */
static int stays_in_band(Pickler *self, Value buffer) {
    if (!self->buffer_callback) return 1;
    return value_truth_steal(value_call(self->buffer_callback, ARGUMENTS(buffer)));
}

static bool save_pickle_buffer(Pickler *self, Value buffer) {
    if (self->protocol < 5)
        return raise_error(pickle_state.pickling_error,
                           "PickleBuffer can only be pickled with protocol >= 5");
    RELEASED BufferView view = {0};
    if (!view_acquire(buffer, &view, VIEW_FULL)) return false;
    if (!view_is_contiguous(&view, 'A'))
        return raise_error(
            pickle_state.pickling_error,
            "PickleBuffer can not be pickled when pointing to a non-contiguous buffer");
    int is_in_band = stays_in_band(self, buffer);
    if (is_in_band < 0) return false;
    if (!is_in_band) {
        emit(self, PICKLE_NEXT_BUFFER);
        if (view.read_only) emit(self, PICKLE_READONLY_BUFFER);
        return true;
    }
    Text data = {(const char *)view.data, (size_t)view.length};
    return (view.read_only ? emit_binary(self, data, buffer)
                           : emit_payload(self, PICKLE_BYTEARRAY8, 8, data, buffer)) &&
           emit_memo_put(self, buffer);
}

int save_binary(Pickler *self, Value object) {
    const Type *type = type_of(object);
    bool saved;
    if (type == &bytes_type)
        saved = save_bytes(self, object);
    else if (type == &bytearray_type)
        saved = save_bytearray(self, object);
    else if (type == &pickle_buffer_type)
        saved = save_pickle_buffer(self, object);
    else
        return 0;
    return saved ? 1 : -1;
}
