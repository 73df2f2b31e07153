/* Python's values as SQLite's and back, with the adapters and converters that programs register. */
#include "pyvm/modules/optional/_sqlite3/connection.h"

Value sqlite_adapters, sqlite_converters;

/* Whether one of the types that SQLite takes as they are has been given an adapter. */
static bool adapts_plain_types;

bool sql_value_read(SqlValue *result, Value value) {
    if (value == NONE) {
        result->type = SQLITE_NULL;
    } else if (is_int(value)) {
        result->type = SQLITE_INTEGER;
        if (!int_fits_int64(value, &result->integer))
            return raise_error(OverflowError, "Python int too large to convert to SQLite INTEGER");
    } else if (is_float(value)) {
        result->type = SQLITE_FLOAT;
        result->real = float_value(value);
    } else if (is_str(value)) {
        result->type = SQLITE_TEXT;
        return (result->data = str_utf8(value, &result->length)) != NULL;
    } else if (value_has_buffer(value)) {
        result->type = SQLITE_BLOB;
        if (!view_acquire(value, &result->view, VIEW_SIMPLE)) return false;
        result->length = (size_t)result->view.length;
        result->data = result->length ? result->view.data : (const uint8_t *)"";
    }
    return true;
}

Value sql_value_to_python(sqlite3_value *value) {
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER) return int_from(sqlite3_value_int64(value));
    if (type == SQLITE_FLOAT) return float_from(sqlite3_value_double(value));
    if (type == SQLITE_NULL) return NONE;
    const void *data = type == SQLITE_TEXT ? sqlite3_value_text(value) : sqlite3_value_blob(value);
    int length = sqlite3_value_bytes(value);
    if (!data && (length || type == SQLITE_TEXT)) return raise_memory_error();
    return type == SQLITE_TEXT ? str_from_utf8(data, (size_t)length) : bytes_from(data, length);
}

/* One half of PEP 246. NULL with nothing raised if `owner` lacks the method or declines. */
static Value ask_to_adapt(Value owner, Value name, Value argument) {
    OWNED Value method = NULL;
    if (value_find_attribute(owner, name, &method) <= 0) return NULL;
    Value adapted = value_call(method, ARGUMENTS(argument));
    error_catch(TypeError);
    return adapted == NONE ? NULL : adapted;
}

static Value adapt(Value value, Value protocol, Value fallback) {
    OWNED Value key = TUPLE(as_value(type_of(value)), protocol);
    OWNED Value adapter = key ? retain_optional(dict_peek(sqlite_adapters, key)) : NULL;
    if (adapter) return value_call(adapter, ARGUMENTS(value));
    Value adapted = error_pending() ? FAILURE : ask_to_adapt(protocol, NAME(__adapt__), value);
    if (!adapted && !error_pending()) adapted = ask_to_adapt(value, NAME(__conform__), protocol);
    if (adapted || error_pending()) return adapted;
    return fallback ? retain(fallback) : raise_error(sqlite_ProgrammingError, "can't adapt");
}

static bool is_plain_type(const Type *type) {
    return type == &int_type || type == &str_type || type == &float_type || type == &none_type ||
           type == &bytes_type || type == &bytearray_type;
}

Value adapt_parameter(Value value) {
    if (!adapts_plain_types && is_plain_type(type_of(value))) return retain(value);
    return adapt(value, as_value(&sqlite_protocol_type), value);
}

static Value converter_key(Value name) {
    return name ? value_call_method(name, NAME(upper), NO_ARGUMENTS) : FAILURE;
}

Value converter_peek(const char *name, size_t length) {
    OWNED Value text = str_from_utf8(name, length);
    OWNED Value key = converter_key(text);
    return key ? dict_peek(sqlite_converters, key) : FAILURE;
}

static Value adapt_function(Value module, const Arg *args) {
    Value protocol = args[1].value ? args[1].value : as_value(&sqlite_protocol_type);
    return adapt(args[0].value, protocol, args[2].value);
}

static Value register_adapter(Value module, const Arg *args) {
    adapts_plain_types |= is_plain_type(as_type(args[0].value));
    OWNED Value key = TUPLE(args[0].value, as_value(&sqlite_protocol_type));
    return none_or_failure(key && dict_set(sqlite_adapters, key, args[1].value));
}

static Value register_converter(Value module, const Arg *args) {
    OWNED Value key = converter_key(args[0].value);
    return none_or_failure(key && dict_set(sqlite_converters, key, args[1].value));
}

const NativeDef sqlite_adaptation_functions[] = {
    {"adapt(obj, proto=?, alt=?, /)", adapt_function,
     "Return what an object's adapter makes of it."},
    {"register_adapter(type, adapter, /)", register_adapter,
     "Set the function that turns a type's instances into values that SQLite can store."},
    {"register_converter(typename: str, converter, /)", register_converter,
     "Set the function that makes an object from the bytes of a column of this type."},
    {0},
};

static const NativeDef protocol_methods[] = {EMPTY_NEW_METHOD, {0}};

DEFINE_TYPE(sqlite_protocol_type) = {
    TYPE_HEADER("sqlite3.PrepareProtocol"),
    .doc = "What __conform__ is given when a value is to be stored.",
    .size = sizeof(Object),
    .methods = protocol_methods,
};
