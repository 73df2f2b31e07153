/* Turning values into the arguments of C functions. */
#include "pyvm/modules/optional/_ctypes/ctypes.h"

static Parameter *parameter_new(char code, ffi_type *passed_as, Value kept) {
    Parameter *self = passed_as ? object_new(&c_parameter_type) : NULL;
    if (!self) return NULL;
    self->code = code;
    self->passed_as = passed_as;
    self->kept = retain_optional(kept);
    return self;
}

Value parameter_for_address(void *address, Value kept) {
    Parameter *self = parameter_new('P', &ffi_type_pointer, kept);
    if (self) self->word.pointer = address;
    return as_value(self);
}

static Parameter *parameter_for_scalar(const Scalar *scalar, Value value) {
    OWNED Parameter *self = parameter_new(scalar->code, scalar->passed_as, NULL);
    return self && (self->kept = scalar_store(scalar, false, &self->word, value)) ? take(&self)
                                                                                  : NULL;
}

static Parameter *parameter_for_data(Value value) {
    Layout *layout = layout_of(value);
    char *memory = as_data(value)->memory;
    char code = layout->scalar ? layout->scalar->code : layout->fields ? CODE_OF_STRUCTURE : 'P';
    Parameter *self = parameter_new(code, layout_passed_as(layout), value);
    if (self && (layout->fields || layout->kind == KIND_ARRAY))
        self->word.pointer = memory;
    else if (self)
        memcpy(&self->word, memory, (size_t)layout->size);
    return self;
}

/* A value's `_as_parameter_`; NULL with nothing raised if it has none. */
static Value stand_in_for(Value value) {
    Value stand_in = NULL;
    if (stack_has_room(" while processing _as_parameter_"))
        value_find_attribute(value, NAME(_as_parameter_), &stand_in);
    return stand_in;
}

Parameter *parameter_from(Value value, ssize_t position) {
    if (has_type(value, &c_parameter_type)) return retain_object(value);
    if (is_int(value) && int_bit_length(value) > 64)
        return raise_error(OverflowError, "int too long to convert");
    int code = is_int(value)     ? 'i'
               : is_bytes(value) ? 'z'
               : is_str(value)   ? 'Z'
               : value == NONE   ? 'P'
                                 : 0;
    if (code) return parameter_for_scalar(scalar_named((uint32_t)code), value);
    if (is_data(value)) return parameter_for_data(value);
    OWNED Value stand_in = stand_in_for(value);
    if (stand_in) return parameter_from(stand_in, position);
    if (error_pending()) return NULL;
    return raise_error(TypeError, "Don't know how to convert parameter %zd", position);
}

/* What byref() was given, or NULL. */
static Value referent_of(Value value) {
    Value kept = has_type(value, &c_parameter_type) ? ((Parameter *)value)->kept : NULL;
    return kept && is_data(kept) ? kept : NULL;
}

Value instance_from_param(Value class, const Arg *args) {
    Value value = args[0].value, referent = referent_of(value);
    int is_accepted = value_is_instance(value, class);
    if (is_accepted) return is_accepted > 0 ? retain(value) : FAILURE;
    const Layout *layout = layout_find(class);
    if (referent && layout && layout->item && is_instance(referent, layout_class(layout->item)))
        return retain(value);
    if (referent)
        return raise_error(TypeError, "expected %s instance instead of pointer to %T",
                           as_type(class)->name, referent);
    OWNED Value stand_in = stand_in_for(value);
    if (stand_in) return instance_from_param(class, &(Arg){stand_in});
    if (error_pending()) return FAILURE;
    return raise_error(TypeError, "expected %s instance instead of %T", as_type(class)->name,
                       value);
}

/* What an array holds, or a pointer leads to; NULL for any other value. */
static Layout *item_of(Value value) {
    return is_data(value) ? layout_of(value)->item : NULL;
}

Value pointer_from_param(Value class, const Arg *args) {
    Value value = args[0].value;
    const Layout *layout = value == NONE ? NULL : layout_for_instance(class);
    if (!layout) return value == NONE ? NONE : FAILURE;
    Type *target = layout->item ? layout_class(layout->item) : NULL;
    if (target && is_data(value) && is_instance(value, target))
        return parameter_for_address(as_data(value)->memory, value);
    if (target && item_of(value) && is_subtype(layout_class(item_of(value)), target))
        return retain(value);
    return instance_from_param(class, args);
}

/* Whether a value that is C data already will do for a void *, a char * or a wchar_t *. */
static bool suits_address(ScalarKind kind, Value value) {
    if (kind == SCALAR_ADDRESS && has_type(value, &c_parameter_type))
        return ((Parameter *)value)->passed_as == &ffi_type_pointer;
    if (kind == SCALAR_ADDRESS)
        return item_of(value) || (is_data(value) && holds_address(layout_of(value)) &&
                                  !is_scalar(layout_of(value), SCALAR_OBJECT));
    const Layout *unit = referent_of(value) ? layout_of(referent_of(value)) : item_of(value);
    return is_scalar(unit, kind == SCALAR_STRING ? SCALAR_CHARACTER : SCALAR_WIDE_CHARACTER);
}

/* NULL with nothing raised if the value does not suit. */
static Value address_from_param(ScalarKind kind, Value value) {
    if (value == NONE || suits_address(kind, value)) return retain(value);
    int code = 0;
    if (is_int(value) && kind == SCALAR_ADDRESS) code = 'P';
    if (is_bytes(value) && kind != SCALAR_WIDE_STRING) code = 'z';
    if (is_str(value) && kind != SCALAR_STRING) code = 'Z';
    return code ? as_value(parameter_for_scalar(scalar_named((uint32_t)code), value)) : NULL;
}

Value simple_from_param(Value class, const Arg *args) {
    Value value = args[0].value;
    if (is_object(value) && is_instance(value, as_type(class))) return retain(value);
    const Layout *layout = layout_for_instance(class);
    if (!layout) return FAILURE;
    ScalarKind kind = layout->scalar->kind;
    Value converted = kind >= SCALAR_ADDRESS && kind != SCALAR_OBJECT
                          ? address_from_param(kind, value)
                          : as_value(parameter_for_scalar(layout->scalar, value));
    if (converted) return converted;
    OWNED Value error = error_take();
    OWNED Value stand_in = stand_in_for(value);
    if (stand_in) return simple_from_param(class, &(Arg){stand_in});
    if (error_pending()) return FAILURE;
    if (error) return raise_exception_steal(take(&error));
    return raise_error(TypeError, "'%T' object cannot be interpreted as ctypes.%s", value,
                       kind == SCALAR_ADDRESS  ? "c_void_p"
                       : kind == SCALAR_STRING ? "c_char_p"
                                               : "c_wchar_p");
}

static Value parameter_repr(Value value) {
    const Parameter *self = (Parameter *)value;
    const Scalar *scalar = scalar_named((uint32_t)self->code);
    uint8_t byte = self->word.bytes[0];
    if (scalar && scalar->kind == SCALAR_CHARACTER) {
        bool is_plain = byte >= ' ' && byte <= '~' && byte != '\\' && byte != '\'';
        return str_printf(is_plain ? "<cparam 'c' ('%c')>" : "<cparam 'c' ('\\x%02x')>", byte);
    }
    if (scalar && scalar->kind >= SCALAR_ADDRESS && scalar->kind != SCALAR_OBJECT)
        return str_printf("<cparam '%c' (%p)>", self->code, self->word.pointer);
    if (!scalar || scalar->kind > SCALAR_REAL || self->code == 'g')
        return str_printf("<cparam '%c' at %p>", self->code, self);
    OWNED Value number = scalar_load(scalar, false, &self->word);
    return number ? str_printf("<cparam '%c' (%R)>", self->code, number) : FAILURE;
}

static const MemberDef members[] = {{"_obj", offsetof(Parameter, kept), MEMBER_VALUE}, {0}};

DEFINE_TYPE(c_parameter_type) = {
    TYPE_HEADER("_ctypes.CArgObject"),           .flags = TYPE_COLLECTED, .size = sizeof(Parameter),
    .references = FIELDS(Parameter, kept, kept), .repr = parameter_repr,  .members = members,
};
