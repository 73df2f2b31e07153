/* What an unpickler's opcodes make, apart from the stack. */
#include "lib/number/parse.h"
#include "pyvm/modules/formats/pickle/unpickler.h"
#include "pyvm/objects/core/attributes/attribute.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/memoryview/memoryview.h"

static Value parse_int(Text digits, int base) {
    IntegerText scanned;
    if (integer_scan(digits, base, &scanned) && scanned.fits) return int_from(scanned.value);
    OWNED Value text = str_decode(digits.data, (ssize_t)digits.length, "latin-1", NULL);
    return text ? int_from_str(text, base) : FAILURE;
}

static Value parse_float(Text line) {
    double number;
    if (line.length == 0 || real_parse_prefix(line, &number) != line.length)
        return raise_error(ValueError, "could not convert string to float");
    return float_from(number);
}

Value decode_old_string(Unpickler *self, Text data) {
    if (str_equal(self->encoding, NAME(bytes))) return bytes_from(data.data, (ssize_t)data.length);
    const char *encoding = str_utf8(self->encoding, NULL), *errors = str_utf8(self->errors, NULL);
    return encoding && errors ? str_decode(data.data, (ssize_t)data.length, encoding, errors)
                              : FAILURE;
}

static Value parse_quoted(Unpickler *self, Text line) {
    if (line.length < 2 || line.data[0] != line.data[line.length - 1] ||
        (line.data[0] != '\'' && line.data[0] != '"'))
        return raise_error(UnpicklingError, "the STRING opcode argument must be quoted");
    OWNED Value escaped = bytes_from(line.data + 1, (ssize_t)line.length - 2);
    OWNED Value module = escaped ? import_module("_codecs") : FAILURE;
    OWNED Value result =
        module ? value_call_method(module, NAME(escape_decode), ARGUMENTS(escaped)) : FAILURE;
    OWNED Value data = result ? value_get_item(result, small_int(0)) : FAILURE;
    RELEASED BufferView view = {0};
    if (!data || !view_acquire(data, &view, VIEW_SIMPLE)) return FAILURE;
    return decode_old_string(self, (Text){(const char *)view.data, (size_t)view.length});
}

static Value parse_persistent_id(Unpickler *self, Text line) {
    OWNED Value identifier = str_decode(line.data, (ssize_t)line.length, "ascii", NULL);
    if (identifier)
        return value_call_method(as_value(self), NAME(persistent_load), ARGUMENTS(identifier));
    if (!error_catch(UnicodeDecodeError)) return FAILURE;
    return raise_error(UnpicklingError, "persistent IDs in protocol 0 must be ASCII strings");
}

Value parse_text_value(Unpickler *self, PickleOpcode opcode, Text line) {
    if (opcode == PICKLE_UNICODE)
        return str_decode(line.data, (ssize_t)line.length,
                          memchr(line.data, '\\', line.length) ? "raw_unicode_escape" : "latin-1",
                          NULL);
    if (opcode == PICKLE_STRING) return parse_quoted(self, line);
    if (opcode == PICKLE_PERSID) return parse_persistent_id(self, line);
    if (line.length == 0) return raise_error(UnpicklingError, "pickle data was truncated");
    switch (opcode) {
    case PICKLE_FLOAT: return parse_float(line);
    case PICKLE_INT:
        if (text_is(line, "00") || text_is(line, "01")) return bool_from(line.data[1] == '1');
        return parse_int(line, 0);
    case PICKLE_LONG:
        return parse_int(text_slice(line, 0, line.length - text_ends_with(line, TEXT("L"))), 0);
    case PICKLE_GET:
    case PICKLE_PUT: return parse_int(line, 10);
    default:
        return str_decode(line.data, (ssize_t)line.length,
                          opcode == PICKLE_INST ? "ascii" : "utf-8", NULL);
    }
}

Value find_global(Unpickler *self, Value module, Value name) {
    return module && name
               ? value_call_method(as_value(self), NAME(find_class), ARGUMENTS(module, name))
               : FAILURE;
}

Value find_extension(Unpickler *self, int64_t code) {
    if (code <= 0) return raise_error(UnpicklingError, "EXT specifies code <= 0");
    Value cached = dict_peek(pickle_state.extension_cache, small_int(code));
    if (cached || error_pending()) return retain_optional(cached);
    OWNED Value pair = retain_optional(dict_peek(pickle_state.extension_names, small_int(code)));
    if (!pair)
        return error_pending() ? FAILURE
                               : raise_error(ValueError, "unregistered extension code %ld", code);
    if (!is_tuple(pair) || tuple_length(pair) != 2 || !is_str(tuple_peek(pair, 0)) ||
        !is_str(tuple_peek(pair, 1)))
        return raise_error(ValueError, "_inverted_registry[%ld] isn't a 2-tuple of strings", code);
    OWNED Value found = find_global(self, tuple_peek(pair, 0), tuple_peek(pair, 1));
    return found && dict_set(pickle_state.extension_cache, small_int(code), found) ? take(&found)
                                                                                   : FAILURE;
}

Value instantiate_classic(Value class, Value arguments) {
    if (!class || !arguments) return FAILURE;
    OWNED Value hook = NULL;
    if (tuple_length(arguments) == 0 && is_type(class) &&
        value_find_attribute(class, NAME(__getinitargs__), &hook) == 0)
        return value_call_method(class, NAME(__new__), ARGUMENTS(class));
    return error_pending() ? FAILURE : value_call_unpacked(class, arguments, NULL);
}

Value instantiate_new(Value class, Value arguments, Value keywords) {
    const char *opcode = keywords ? "NEWOBJ_EX" : "NEWOBJ";
    if (!is_type(class))
        return raise_error(UnpicklingError, "%s class argument must be a type, not %T", opcode,
                           class);
    if (!is_tuple(arguments))
        return raise_error(UnpicklingError, "%s args argument must be a tuple, not %T", opcode,
                           arguments);
    if (keywords && !is_dict(keywords))
        return raise_error(UnpicklingError, "%s kwargs argument must be a dict, not %T", opcode,
                           keywords);
    OWNED Value create = value_get_attribute(class, NAME(__new__));
    if (!create) return FAILURE;
    if (!keywords)
        return value_call_with_self(create, class,
                                    &(Call){tuple_items(arguments), tuple_length(arguments)});
    OWNED Value head = TUPLE(class);
    OWNED Value positional = head ? tuple_type.concat(head, arguments) : FAILURE;
    return positional ? value_call_unpacked(create, positional, keywords) : FAILURE;
}

/* Whether `instance.__dict__` is the usual one, so that attributes can go straight to its slots. */
static bool has_plain_dict(Value instance) {
    Type *type = type_of(instance);
    Value descriptor = type_lookup_peek(type, NAME(__dict__));
    return type->flags & TYPE_ATTRIBUTES && type->get_attribute == object_get_attribute &&
           descriptor && has_type(descriptor, &computed_descriptor_type) &&
           ((ComputedDescriptor *)descriptor)->definition->get == attributes_dict;
}

static bool store_in_dict(Value instance, Value key, Value value) {
    if (is_str(key) && has_plain_dict(instance) && !attributes_of(instance)->shape->is_dict)
        return attributes_store(instance, key, value) > 0;
    OWNED Value dict = value_get_attribute(instance, NAME(__dict__));
    return dict && value_set_item(dict, key, value);
}

static bool store_each(Value instance, Value entries, bool (*store)(Value, Value, Value)) {
    DictEntry entry;
    for (ssize_t position = 0; dict_next(entries, &position, &entry);) {
        OWNED Value value = retain(entry.value);
        OWNED Value key =
            is_exact_str(entry.key) ? attribute_name_interned(entry.key) : retain(entry.key);
        if (!key || !store(instance, key, value)) return false;
    }
    return true;
}

bool restore_state(Value instance, Value state) {
    OWNED Value setter = NULL;
    if (value_find_attribute(instance, NAME(__setstate__), &setter) != 0) {
        return setter && discard_steal(value_call(setter, ARGUMENTS(state)));
    }
    bool has_slots = is_tuple(state) && tuple_length(state) == 2;
    Value attributes = has_slots ? tuple_peek(state, 0) : state;
    if (attributes != NONE) {
        if (!is_dict(attributes)) return raise_error(UnpicklingError, "state is not a dictionary");
        if (!store_each(instance, attributes, store_in_dict)) return false;
    }
    if (!has_slots) return true;
    if (!is_dict(tuple_peek(state, 1)))
        return raise_error(UnpicklingError, "slot state is not a dictionary");
    return store_each(instance, tuple_peek(state, 1), value_set_attribute);
}

static bool call_for_each(Value target, Value name, const Value *items, ssize_t count) {
    OWNED Value method = value_get_attribute(target, name);
    for (ssize_t index = 0; method && index < count; index++) {
        OWNED Value result = value_call(method, ARGUMENTS(items[index]));
        if (!result) return false;
    }
    return method != FAILURE;
}

bool add_to_sequence(Value target, const Value *items, ssize_t count) {
    if (has_type(target, &list_type)) {
        if (!list_reserve(target, count)) return false;
        for (ssize_t index = 0; index < count; index++)
            as_list(target)->items[as_list(target)->length++] = retain(items[index]);
        return true;
    }
    OWNED Value extend = NULL;
    if (value_find_attribute(target, NAME(extend), &extend) == 0)
        return call_for_each(target, NAME(append), items, count);
    OWNED Value list = extend ? list_from_array(items, count) : FAILURE;
    return list && discard_steal(value_call(extend, ARGUMENTS(list)));
}

bool add_to_mapping(Value target, const Value *items, ssize_t count) {
    if (count % 2) return raise_error(UnpicklingError, "odd number of items for SETITEMS");
    for (ssize_t index = 0; index < count; index += 2)
        if (!value_set_item(target, items[index], items[index + 1])) return false;
    return true;
}

bool add_to_set(Value target, const Value *items, ssize_t count) {
    if (!has_type_flag(target, TYPE_IS_SET)) return call_for_each(target, NAME(add), items, count);
    for (ssize_t index = 0; index < count; index++)
        if (!set_add(target, items[index])) return false;
    return true;
}

Value next_outside_buffer(Unpickler *self) {
    if (!self->buffers)
        return raise_error(
            UnpicklingError,
            "pickle stream refers to out-of-band data but no *buffers* argument was given");
    Value buffer = iterator_next(self->buffers);
    return buffer || error_pending()
               ? buffer
               : raise_error(UnpicklingError, "not enough out-of-band buffers");
}

Value read_only_view(Value buffer) {
    OWNED Value view = value_call(as_value(&memoryview_type), ARGUMENTS(buffer));
    if (!view) return FAILURE;
    return memoryview_view(view)->read_only
               ? retain(buffer)
               : value_call_method(view, NAME(toreadonly), NO_ARGUMENTS);
}
