/* The unpickler's stack machine. An opcode's operands stay on the stack, and so stay alive, until
 * its result replaces them. */
#include "lib/base/unaligned.h"
#include "pyvm/modules/formats/pickle/unpickler.h"
#include "pyvm/objects/text/codec.h"

static ALWAYS_INLINE bool push_steal(Machine *machine, Value value) {
    return value_stack_push_steal(&machine->stack, value);
}

/* The top `count` values. */
static ALWAYS_INLINE Value *operands(Machine *machine, ssize_t count) {
    if (LIKELY(machine->stack.count - count >= machine->floor))
        return machine->stack.items + machine->stack.count - count;
    return raise_error(UnpicklingError, machine->floors.length ? "unexpected MARK found"
                                                               : "unpickling stack underflow");
}

static bool reduce_steal(Machine *machine, ssize_t count, Value result) {
    if (result) value_stack_drop(&machine->stack, count);
    return push_steal(machine, result);
}

static bool push_mark(Machine *machine) {
    buffer_append(&machine->floors, &machine->floor, sizeof machine->floor);
    machine->floor = machine->stack.count;
    return !machine->floors.failed || raise_memory_error();
}

/* Returns how many values lie above the mark, or -1. */
static ssize_t pop_mark(Machine *machine) {
    if (machine->floors.length == 0) {
        raise_error(UnpicklingError, "could not find MARK");
        return -1;
    }
    ssize_t count = machine->stack.count - machine->floor;
    machine->floors.length -= sizeof machine->floor;
    memcpy(&machine->floor, machine->floors.data + machine->floors.length, sizeof machine->floor);
    return count;
}

static ALWAYS_INLINE bool read_number(Machine *machine, size_t width, uint64_t *number) {
    const char *bytes = input_take(machine->input, width);
    *number = bytes ? load_little_endian(bytes, width) : 0;
    return bytes != NULL;
}

static ALWAYS_INLINE bool read_counted(Machine *machine, size_t width, bool is_signed, Text *data) {
    if (!read_number(machine, width, &data->length)) return false;
    if (is_signed && (int32_t)data->length < 0)
        return raise_error(UnpicklingError, "pickle has negative byte count");
    if (data->length > INT64_MAX)
        return raise_error(OverflowError, "pickle's byte count exceeds system's maximum size");
    return (data->data = input_take(machine->input, data->length));
}

static ALWAYS_INLINE bool load_str(Machine *machine, size_t width) {
    Text data = {0};
    return read_counted(machine, width, false, &data) &&
           push_steal(machine, core_decode(CODEC_UTF8, data.data, (ssize_t)data.length,
                                           "surrogatepass", NULL));
}

static bool load_counted(Machine *machine, PickleOpcode opcode, size_t width) {
    Text data = {0};
    if (!read_counted(machine, width, opcode == PICKLE_LONG4 || opcode == PICKLE_BINSTRING, &data))
        return false;
    switch (opcode) {
    case PICKLE_LONG1:
    case PICKLE_LONG4:
        return push_steal(machine,
                          int_from_bytes((const uint8_t *)data.data, data.length, true, true));
    case PICKLE_SHORT_BINSTRING:
    case PICKLE_BINSTRING: return push_steal(machine, decode_old_string(machine->input, data));
    case PICKLE_BYTEARRAY8:
        return push_steal(machine, bytearray_from(data.data, (ssize_t)data.length));
    default: return push_steal(machine, bytes_from(data.data, (ssize_t)data.length));
    }
}

static bool remember_top(Machine *machine, int64_t index) {
    const Value *top = operands(machine, 1);
    return top && unpickler_remember(machine->input, index, *top);
}

static ALWAYS_INLINE bool memoize(Machine *machine) {
    const Unpickler *input = machine->input;
    if (LIKELY(input->memo && !input->sparse_memo && machine->stack.count > machine->floor))
        return list_append(input->memo, machine->stack.items[machine->stack.count - 1]);
    return remember_top(machine, (input->memo ? list_length(input->memo) : 0) +
                                     (input->sparse_memo ? dict_length(input->sparse_memo) : 0));
}

static double float_from_big_endian(uint64_t bits) {
    double number;
    bits = __builtin_bswap64(bits);
    memcpy(&number, &bits, sizeof number);
    return number;
}

/* The opcodes that a number of fixed width follows. */
static ALWAYS_INLINE bool load_fixed(Machine *machine, PickleOpcode opcode, size_t width) {
    uint64_t number;
    if (!read_number(machine, width, &number)) return false;
    switch (opcode) {
    case PICKLE_BININT: return push_steal(machine, small_int((int32_t)number));
    case PICKLE_BINFLOAT: return push_steal(machine, float_from(float_from_big_endian(number)));
    case PICKLE_BINGET:
        return push_steal(machine, unpickler_recall(machine->input, (int64_t)number));
    case PICKLE_BINPUT: return remember_top(machine, (int64_t)number);
    case PICKLE_EXT1: return push_steal(machine, find_extension(machine->input, (int32_t)number));
    default:
        machine->input->protocol = (int)number;
        return number <= HIGHEST_PROTOCOL ||
               raise_error(ValueError, "unsupported pickle protocol: %d", (int)number);
    }
}

/* Only makes sure that the whole frame is at hand. */
static bool load_frame(Machine *machine) {
    Text frame = {0};
    if (!read_counted(machine, 8, false, &frame)) return false;
    machine->input->next = frame.data;
    return true;
}

static Value read_text_value(Machine *machine, PickleOpcode opcode) {
    Text line;
    return input_line(machine->input, &line) ? parse_text_value(machine->input, opcode, line)
                                             : FAILURE;
}

static bool load_memo_line(Machine *machine, PickleOpcode opcode) {
    OWNED Value number = read_text_value(machine, opcode);
    int64_t index;
    if (!number || !value_to_int64(number, &index)) return false;
    if (opcode == PICKLE_GET) return push_steal(machine, unpickler_recall(machine->input, index));
    return index >= 0 ? remember_top(machine, index)
                      : raise_error(ValueError, "negative PUT argument") != NULL;
}

static Value read_global(Machine *machine, PickleOpcode opcode) {
    OWNED Value module = read_text_value(machine, opcode);
    OWNED Value name = module ? read_text_value(machine, opcode) : FAILURE;
    return find_global(machine->input, module, name);
}

static Value build_from_items(Machine *machine, PickleOpcode opcode, const Value *items,
                              ssize_t count) {
    if (opcode == PICKLE_LIST) return list_from_array(items, count);
    if (opcode == PICKLE_DICT)
        return count % 2 ? raise_error(UnpicklingError, "odd number of items for DICT")
                         : dict_from_pairs(items, count / 2);
    if (opcode == PICKLE_OBJ) {
        OWNED Value arguments = count ? tuple_from_array(items + 1, count - 1)
                                      : raise_error(UnpicklingError, "unpickling stack underflow");
        return arguments ? instantiate_classic(items[0], arguments) : FAILURE;
    }
    OWNED Value tuple = tuple_from_array(items, count);
    if (!tuple || opcode == PICKLE_TUPLE) return take(&tuple);
    if (opcode == PICKLE_FROZENSET) return frozenset_new(tuple);
    OWNED Value class = read_global(machine, opcode);
    return instantiate_classic(class, tuple);
}

static bool build_from_mark(Machine *machine, PickleOpcode opcode) {
    ssize_t count = pop_mark(machine);
    if (count < 0) return false;
    const Value *items = count ? machine->stack.items + machine->stack.count - count : NULL;
    return reduce_steal(machine, count, build_from_items(machine, opcode, items, count));
}

/* A negative count means that finding the mark failed. */
static bool add_items(Machine *machine, ssize_t count, bool (*add)(Value, const Value *, ssize_t)) {
    const Value *target = count < 0 ? NULL : operands(machine, count + 1);
    if (!target || (count > 0 && !add(*target, target + 1, count))) return false;
    value_stack_drop(&machine->stack, count);
    return true;
}

static Value apply(Machine *machine, PickleOpcode opcode, const Value *values, ssize_t count) {
    switch (opcode) {
    case PICKLE_REDUCE:
        if (!is_tuple(values[1])) return raise_error(TypeError, "argument list must be a tuple");
        return value_call_unpacked(values[0], values[1], NULL);
    case PICKLE_NEWOBJ: return instantiate_new(values[0], values[1], NULL);
    case PICKLE_NEWOBJ_EX: return instantiate_new(values[0], values[1], values[2]);
    case PICKLE_BUILD: return restore_state(values[0], values[1]) ? retain(values[0]) : FAILURE;
    case PICKLE_BINPERSID:
        return value_call_method(as_value(machine->input), NAME(persistent_load),
                                 ARGUMENTS(values[0]));
    case PICKLE_READONLY_BUFFER: return read_only_view(values[0]);
    case PICKLE_STACK_GLOBAL:
        if (!is_exact_str(values[0]) || !is_exact_str(values[1]))
            return raise_error(UnpicklingError, "STACK_GLOBAL requires str");
        return find_global(machine->input, values[0], values[1]);
    default: return tuple_from_array(values, count);
    }
}

static bool apply_to_top(Machine *machine, PickleOpcode opcode, ssize_t count) {
    const Value *values = operands(machine, count);
    return values && reduce_steal(machine, count, apply(machine, opcode, values, count));
}

static bool discard(Machine *machine, bool to_mark) {
    if (machine->stack.count == machine->floor && machine->floors.length) to_mark = true;
    ssize_t count = to_mark ? pop_mark(machine) : operands(machine, 1) ? 1 : -1;
    value_stack_drop(&machine->stack, count);
    return count >= 0;
}

static bool duplicate(Machine *machine) {
    const Value *top = operands(machine, 1);
    return top && push_steal(machine, retain(*top));
}

static COLD bool refuse_opcode(uint8_t opcode) {
    if (opcode >= ' ' && opcode <= '~' && opcode != '\'' && opcode != '\\')
        return raise_error(UnpicklingError, "invalid load key, '%c'.", opcode);
    return raise_error(UnpicklingError, "invalid load key, '\\x%02x'.", opcode);
}

static ALWAYS_INLINE bool load_unsigned(Machine *machine, size_t width) {
    uint64_t number;
    return read_number(machine, width, &number) && push_steal(machine, small_int((int64_t)number));
}

static ALWAYS_INLINE bool execute(Machine *machine, PickleOpcode opcode) {
    switch (opcode) {
    case PICKLE_NONE: return push_steal(machine, NONE);
    case PICKLE_NEWTRUE: return push_steal(machine, TRUE);
    case PICKLE_NEWFALSE: return push_steal(machine, FALSE);
    case PICKLE_EMPTY_TUPLE: return push_steal(machine, retain(EMPTY_TUPLE));
    case PICKLE_EMPTY_LIST: return push_steal(machine, list_new(0));
    case PICKLE_EMPTY_DICT: return push_steal(machine, dict_new());
    case PICKLE_EMPTY_SET: return push_steal(machine, set_new(NULL));
    case PICKLE_NEXT_BUFFER: return push_steal(machine, next_outside_buffer(machine->input));
    case PICKLE_BININT1: return load_unsigned(machine, 1);
    case PICKLE_BININT2: return load_unsigned(machine, 2);
    case PICKLE_BININT: return load_fixed(machine, PICKLE_BININT, 4);
    case PICKLE_BINFLOAT: return load_fixed(machine, PICKLE_BINFLOAT, 8);
    case PICKLE_BINGET: return load_fixed(machine, PICKLE_BINGET, 1);
    case PICKLE_LONG_BINGET: return load_fixed(machine, PICKLE_BINGET, 4);
    case PICKLE_BINPUT: return load_fixed(machine, PICKLE_BINPUT, 1);
    case PICKLE_LONG_BINPUT: return load_fixed(machine, PICKLE_BINPUT, 4);
    case PICKLE_EXT1:
    case PICKLE_EXT2:
    case PICKLE_EXT4: return load_fixed(machine, PICKLE_EXT1, (size_t)1 << (opcode - PICKLE_EXT1));
    case PICKLE_PROTO: return load_fixed(machine, PICKLE_PROTO, 1);
    case PICKLE_FRAME: return load_frame(machine);
    case PICKLE_SHORT_BINUNICODE: return load_str(machine, 1);
    case PICKLE_BINUNICODE: return load_str(machine, 4);
    case PICKLE_BINUNICODE8: return load_str(machine, 8);
    case PICKLE_LONG1:
    case PICKLE_SHORT_BINSTRING:
    case PICKLE_SHORT_BINBYTES: return load_counted(machine, opcode, 1);
    case PICKLE_LONG4:
    case PICKLE_BINSTRING:
    case PICKLE_BINBYTES: return load_counted(machine, opcode, 4);
    case PICKLE_BINBYTES8:
    case PICKLE_BYTEARRAY8: return load_counted(machine, opcode, 8);
    case PICKLE_INT:
    case PICKLE_LONG:
    case PICKLE_FLOAT:
    case PICKLE_STRING:
    case PICKLE_UNICODE:
    case PICKLE_PERSID: return push_steal(machine, read_text_value(machine, opcode));
    case PICKLE_GLOBAL: return push_steal(machine, read_global(machine, opcode));
    case PICKLE_GET:
    case PICKLE_PUT: return load_memo_line(machine, opcode);
    case PICKLE_MEMOIZE: return memoize(machine);
    case PICKLE_MARK: return push_mark(machine);
    case PICKLE_POP:
    case PICKLE_POP_MARK: return discard(machine, opcode == PICKLE_POP_MARK);
    case PICKLE_DUP: return duplicate(machine);
    case PICKLE_TUPLE:
    case PICKLE_LIST:
    case PICKLE_DICT:
    case PICKLE_FROZENSET:
    case PICKLE_OBJ:
    case PICKLE_INST: return build_from_mark(machine, opcode);
    case PICKLE_APPEND: return add_items(machine, 1, add_to_sequence);
    case PICKLE_APPENDS: return add_items(machine, pop_mark(machine), add_to_sequence);
    case PICKLE_SETITEM: return add_items(machine, 2, add_to_mapping);
    case PICKLE_SETITEMS: return add_items(machine, pop_mark(machine), add_to_mapping);
    case PICKLE_ADDITEMS: return add_items(machine, pop_mark(machine), add_to_set);
    case PICKLE_TUPLE1:
    case PICKLE_BINPERSID:
    case PICKLE_READONLY_BUFFER: return apply_to_top(machine, opcode, 1);
    case PICKLE_TUPLE2:
    case PICKLE_REDUCE:
    case PICKLE_NEWOBJ:
    case PICKLE_BUILD:
    case PICKLE_STACK_GLOBAL: return apply_to_top(machine, opcode, 2);
    case PICKLE_TUPLE3:
    case PICKLE_NEWOBJ_EX: return apply_to_top(machine, opcode, 3);
    default: return refuse_opcode(opcode);
    }
}

static void machine_free(Machine *machine) {
    value_stack_free(&machine->stack);
    buffer_free(&machine->floors);
}

Value machine_run(Unpickler *input) {
    ssize_t floors[32];
    __attribute__((cleanup(machine_free))) Machine machine = {.input = input};
    machine.floors = (Buffer){.data = (char *)floors, .capacity = sizeof floors, .borrowed = true};
    input->protocol = 0;
    for (;;) {
        const char *opcode = input_take(input, 1);
        if (!opcode)
            return error_catch(UnpicklingError) ? raise_error(EOFError, "Ran out of input")
                                                : FAILURE;
        if (*opcode == PICKLE_STOP) break;
        if (!execute(&machine, (uint8_t)*opcode)) return FAILURE;
    }
    const Value *result = input_settle(input) ? operands(&machine, 1) : NULL;
    return result ? retain(*result) : FAILURE;
}
