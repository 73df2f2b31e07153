/* Describes values and instructions for the views. */
#include "pyvm/inspect/summary.h"

#include "lib/code/describe.h"
#include "lib/constant/repr.h"
#include "lib/number/format.h"
#include "lib/unicode/utf8.h"
#include "pyvm/interp/generators/state.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/numbers/complex.h"
#include "pyvm/objects/numbers/limbs.h"

enum { MOST_ITEMS = 6, MOST_LEVELS = 2, MOST_CHARACTERS = 40, MOST_BITS = 128 };

static void summarize(Buffer *out, Value value, int level);

static void append_str(Buffer *out, Value string) {
    for (ssize_t i = 0; i < str_length(string); i++)
        utf8_append(out, str_character(string, i));
}

static void append_tagged(Buffer *out, const char *tag, Value name) {
    buffer_format(out, "<%s ", tag);
    append_str(out, name);
    buffer_append_byte(out, '>');
}

static void summarize_str(Buffer *out, Value string) {
    char storage[MOST_CHARACTERS * UTF8_MAX_LENGTH];
    SCOPED_BUFFER start = BUFFER_OVER(storage);
    for (ssize_t i = 0; i < str_length(string) && i < MOST_CHARACTERS; i++)
        utf8_append(&start, str_character(string, i));
    repr_append_str(out, buffer_text(&start), false);
    if (str_length(string) > MOST_CHARACTERS) buffer_append_string(out, "...");
}

static void summarize_bytes(Buffer *out, Text bytes) {
    repr_append_bytes(
        out, text_slice(bytes, 0, bytes.length < MOST_CHARACTERS ? bytes.length : MOST_CHARACTERS));
    if (bytes.length > MOST_CHARACTERS) buffer_append_string(out, "...");
}

/* Lends the next item of a list, tuple, set or dict. Only a dict's has a value. */
static bool next_item(Value container, ssize_t *position, DictEntry *item) {
    item->value = NULL;
    if (is_dict(container)) return dict_next(container, position, item);
    if (is_any_set(container)) return set_next(container, position, &item->key);
    if (*position >= (is_list(container) ? list_length(container) : tuple_length(container)))
        return false;
    item->key =
        (is_list(container) ? as_list(container)->items : tuple_items(container))[(*position)++];
    return true;
}

static void summarize_items(Buffer *out, Value container, const char *brackets, int level) {
    buffer_append_byte(out, brackets[0]);
    DictEntry item;
    for (ssize_t position = 0, count = 0; next_item(container, &position, &item); count++) {
        if (count) buffer_append_string(out, ", ");
        if (count == MOST_ITEMS || level == MOST_LEVELS) {
            buffer_append_string(out, "...");
            break;
        }
        summarize(out, item.key, level + 1);
        if (item.value) buffer_append_string(out, ": ");
        if (item.value) summarize(out, item.value, level + 1);
    }
    buffer_append_byte(out, brackets[1]);
}

static bool summarize_scalar(Buffer *out, Value value) {
    const Type *type = type_of(value);
    if (value == NONE || value == ELLIPSIS || is_bool(value))
        buffer_append_string(out, value == NONE       ? "None"
                                  : value == ELLIPSIS ? "..."
                                  : value == TRUE     ? "True"
                                                      : "False");
    else if (type == &int_type && int_bit_length(value) <= MOST_BITS)
        big_format(out, AS_MPZ(value), 10);
    else if (type == &float_type)
        real_repr(out, float_value(value));
    else if (type == &complex_type)
        complex_repr(out, complex_value(value));
    else if (type == &str_type)
        summarize_str(out, value);
    else if (type == &bytes_type)
        summarize_bytes(out, bytes_text(value));
    else
        return false;
    return true;
}

static bool summarize_container(Buffer *out, Value value, int level) {
    const Type *type = type_of(value);
    if (type == &tuple_type) {
        summarize_items(out, value, "()", level);
        if (tuple_length(value) == 1 && level < MOST_LEVELS && !out->failed) {
            out->length--;
            buffer_append_string(out, ",)");
        }
    } else if (type == &list_type || type == &dict_type ||
               (type == &set_type && set_length(value))) {
        summarize_items(out, value, type == &list_type ? "[]" : "{}", level);
    } else if (is_exception(value) && as_exception(value)->args) {
        buffer_append_string(out, type_short_name(type));
        summarize_items(out, as_exception(value)->args, "()", level);
    } else if (type == &cell_type && level < MOST_LEVELS) {
        buffer_append_string(out, "<cell ");
        if (as_cell(value)->contents) summarize(out, as_cell(value)->contents, level + 1);
        buffer_append_string(out, as_cell(value)->contents ? ">" : "empty>");
    } else {
        return false;
    }
    return true;
}

static void summarize_object(Buffer *out, Value value) {
    const Type *type = type_of(value);
    if (type == &method_type && is_function(as_method(value)->function))
        append_tagged(out, "method",
                      function_qualified_name_peek(as_function(as_method(value)->function)));
    else if (is_function(value))
        append_tagged(out, "function", function_qualified_name_peek(as_function(value)));
    else if (is_code(value))
        append_tagged(out, "code", as_code(value)->qualified_name);
    else if (type == &generator_type || type == &coroutine_type || type == &async_generator_type)
        append_tagged(out, type->name, as_generator(value)->qualified_name);
    else if (type == &native_function_type)
        buffer_format(out, "<built-in %.*s>",
                      TEXT_ARG(native_name(((NativeFunction *)value)->native)));
    else if (is_native_method(value))
        append_tagged(out, "built-in", ((NativeMethod *)value)->name);
    else if (is_type(value))
        buffer_format(out, "<class %s>", type_short_name(as_type(value)));
    else
        buffer_format(out, "<%s>", type_short_name(type));
}

static void summarize(Buffer *out, Value value, int level) {
    if (!value || value == UNBOUND)
        buffer_append_string(out, "NULL");
    else if (!summarize_scalar(out, value) && !summarize_container(out, value, level))
        summarize_object(out, value);
}

void summarize_value(Buffer *out, Value value) {
    summarize(out, value, 0);
}

Instruction code_instruction_at(const Code *code, int word) {
    const uint8_t(*words)[2] = (const uint8_t(*)[2])as_bytes(code->bytecode)->data;
    if (words[word][0] == OP_EXTENDED_ARG)
        return (Instruction){OP_EXTENDED_ARG, words[word][1], word, word, word + 1};
    while (word > 0 && words[word - 1][0] == OP_EXTENDED_ARG)
        word--;
    return instruction_at(bytes_text(code->bytecode), word);
}

void summarize_argument(Buffer *out, const Code *code, Instruction instruction) {
    uint32_t argument = instruction.argument;
    switch (OPCODE_INFO[instruction.opcode].operand) {
    case OPERAND_CONSTANT: summarize_value(out, tuple_peek(code->constants, argument)); break;
    case OPERAND_NAME:
        append_str(out, tuple_peek(code->names, argument >> opcode_name_shift(instruction.opcode)));
        break;
    case OPERAND_LOCAL_PAIR:
        append_str(out, tuple_peek(code->local_names, pair_first_slot(argument)));
        buffer_append_string(out, ", ");
        append_str(out, tuple_peek(code->local_names, pair_second_slot(argument)));
        break;
    case OPERAND_LOCAL:
    case OPERAND_CELL: append_str(out, tuple_peek(code->local_names, argument)); break;
    case OPERAND_FORWARD:
    case OPERAND_BACKWARD:
        buffer_format(out, "to %d", 2 * (int)instruction_target(instruction));
        break;
    case OPERAND_NUMBER: {
        size_t start = out->length;
        instruction_describe(out, &(CodeUnit){0}, &(Labels){0}, instruction);
        if (out->length == start) buffer_append_integer(out, argument);
        break;
    }
    default: break;
    }
}

void summarize_position(Buffer *out, const Code *code, Instruction instruction) {
    int line = code_line_at(code, 2 * instruction.offset);
    if (line >= 0)
        buffer_format(out, "%4d", line);
    else
        buffer_append_string(out, "   -");
    buffer_format(out, " %4d  ", 2 * instruction.offset);
}
