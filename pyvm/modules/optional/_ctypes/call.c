/* Calling a C function through libffi. */
#include "pyvm/modules/optional/_ctypes/ctypes.h"
#include "pyvm/runtime/threads/lock.h"

__thread int private_errno;
__thread Caller foreign_caller;

void swap_errno(int flags) {
    if (!(flags & CALL_USES_ERRNO)) return;
    int real = errno;
    errno = private_errno;
    private_errno = real;
}

static ssize_t declared_count(const Prototype *prototype) {
    return prototype->converters ? tuple_length(prototype->converters) : 0;
}

/* A tuple of Parameter. */
static Value convert_arguments(const Prototype *prototype, const Call *call) {
    OWNED Value converters = retain_optional(prototype->converters);
    ssize_t declared = declared_count(prototype);
    OWNED Value parameters = tuple_new(call->count);
    for (ssize_t index = 0; parameters && index < call->count; index++) {
        OWNED Value value = index < declared ? value_call(tuple_peek(converters, index),
                                                          ARGUMENTS(call->items[index]))
                                             : retain(call->items[index]);
        Parameter *parameter = value ? parameter_from(value, index + 1) : NULL;
        if (!parameter) return raise_in_context(argument_error, "argument %zd:", index + 1);
        tuple_items(parameters)[index] = as_value(parameter);
    }
    return take(&parameters);
}

/* What C does to the variable arguments of a function such as printf. */
static ffi_type *promote(Parameter *parameter, Word *word) {
    ffi_type *type = parameter->passed_as;
    if (type == &ffi_type_float) {
        float single;
        memcpy(&single, word, sizeof single);
        memcpy(word, &(double){single}, sizeof(double));
        return &ffi_type_double;
    }
    if (parameter->code == CODE_OF_STRUCTURE || type->size >= sizeof(int)) return type;
    if (type == &ffi_type_sint8) word->integer = (int8_t)word->integer;
    if (type == &ffi_type_sint16) word->integer = (int16_t)word->integer;
    return &ffi_type_sint;
}

static void run(ffi_cif *interface, void *address, int flags, void *result, void **values) {
    Caller outer = foreign_caller;
    foreign_caller = (Caller){current_thread, flags & CALL_HOLDS_LOCK};
    if (!foreign_caller.holds_lock) interpreter_unlock();
    swap_errno(flags);
    ffi_call(interface, FFI_FN(address), result, values);
    swap_errno(flags);
    if (!foreign_caller.holds_lock) interpreter_lock(foreign_caller.thread);
    foreign_caller = outer;
}

static bool call_with(void *address, int flags, Value parameters, ssize_t fixed_count,
                      ffi_type *result_type, void *result) {
    unsigned count = (unsigned)tuple_length(parameters);
    ffi_type *types[count + 1];
    void *values[count + 1];
    _Alignas(long double) Word words[count + 1];
    for (unsigned index = 0; index < count; index++) {
        Parameter *parameter = (Parameter *)tuple_peek(parameters, index);
        words[index] = parameter->word;
        types[index] =
            index < fixed_count ? parameter->passed_as : promote(parameter, &words[index]);
        values[index] =
            parameter->code == CODE_OF_STRUCTURE ? parameter->word.pointer : &words[index];
    }
    ffi_cif interface;
    ffi_status status = fixed_count < count
                            ? ffi_prep_cif_var(&interface, FFI_DEFAULT_ABI, (unsigned)fixed_count,
                                               count, result_type, types)
                            : ffi_prep_cif(&interface, FFI_DEFAULT_ABI, count, result_type, types);
    if (status != FFI_OK) return raise_error(RuntimeError, "ffi_prep_cif failed");
    run(&interface, address, flags, result, values);
    return !error_pending();
}

/* A result type that is no C type is a function to be given an int. */
static Value convert_result(Value type, const void *memory) {
    Layout *layout = type ? layout_find(type) : NULL;
    if (type == NONE) return NONE;
    if (!layout) {
        OWNED Value number = scalar_load(scalar_named('i'), false, memory);
        return type ? value_call(type, ARGUMENTS(number)) : take(&number);
    }
    Value result = data_load_copy(layout, memory);
    /* A function that returns an object gives its caller a reference. */
    if (is_scalar(layout, SCALAR_OBJECT)) release(read_address(memory));
    return result;
}

Value foreign_call(void *address, int flags, const Prototype *prototype, const Call *call) {
    ssize_t declared = declared_count(prototype);
    if (call->count > MOST_ARGUMENTS)
        return raise_error(argument_error, "too many arguments (%zd), maximum is %d", call->count,
                           MOST_ARGUMENTS);
    if (call->count < declared)
        return raise_error(TypeError, "this function takes at least %zd argument%s (%zd given)",
                           declared, declared == 1 ? "" : "s", call->count);
    if (!address) return raise_error(ValueError, "NULL pointer access");
    OWNED Value type = retain_optional(prototype->result_type);
    OWNED Value checker = retain_optional(prototype->result_checker);
    OWNED Value parameters = convert_arguments(prototype, call);
    if (!parameters || !stack_has_room(" while calling a foreign function")) return FAILURE;
    Layout *layout = type ? layout_find(type) : NULL;
    if (layout && layout->kind == KIND_ARRAY)
        return raise_error(TypeError, "a function cannot return an array");
    ffi_type *passed_as = layout         ? layout_passed_as(layout)
                          : type == NONE ? &ffi_type_void
                                         : &ffi_type_sint;
    if (!passed_as) return FAILURE;
    /* libffi writes whole registers, so a small result needs room to spare. */
    max_align_t small[4] = {0};
    bool is_large = passed_as->size > sizeof small / 2;
    OWNED Value result = is_large ? data_new(layout) : NULL;
    if ((is_large && !result) ||
        !call_with(address, flags, parameters, declared ?: call->count, passed_as,
                   is_large ? (void *)as_data(result)->memory : small))
        return FAILURE;
    if (!is_large) result = convert_result(type, small);
    return result && checker ? value_call(checker, ARGUMENTS(result)) : take(&result);
}
