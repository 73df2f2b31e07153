/* Writing code/1. Prefixes and caches are left out, since the assembler puts them back. */
#include "lib/base/stack.h"
#include "lib/code/describe.h"
#include "lib/code/exception_table.h"
#include "lib/code/json.h"
#include "lib/code/line_table.h"
#include "lib/constant/json.h"
#include "lib/unicode/utf8.h"

typedef struct CodeWriter {
    JsonWriter *json;
    Diagnostics *diagnostics;
    Text file; /* the root's */
    Buffer note;
} CodeWriter;

static bool malformed(CodeWriter *writer, const CodeUnit *code, const char *problem) {
    return diagnostics_error(writer->diagnostics, DIAGNOSTIC_VALUE_ERROR, NO_SPAN,
                             "the code of %.*s is malformed: %s", TEXT_ARG(code->qualified_name),
                             problem);
}

static void write_name(JsonWriter *json, const char *key, Text name) {
    if (key) json_write_key(json, key);
    constant_write_json(json, &(Constant){CONSTANT_STR, .text = name});
}

static void write_label(JsonWriter *json, const char *key, int label) {
    json_write_key(json, key);
    json_start_value(json);
    buffer_append_string(json->out, "\"L");
    buffer_append_integer(json->out, label);
    buffer_append_byte(json->out, '"');
}

static void write_bits(JsonWriter *json, const char *key, uint32_t bits, const BitName *names) {
    json_member_array(json, key);
    for (; names->bit; bits &= ~names->bit, names++)
        if (bits & names->bit) json_write_string(json, names->name);
    if (bits) json_write_integer(json, bits);
    json_close(json, ']');
}

static void write_position(JsonWriter *json, CodePosition position) {
    json_write_key(json, "position");
    if (position.line < 0) {
        json_write_word(json, "null");
        return;
    }
    int parts[] = {position.line, position.end_line, position.column, position.end_column};
    json_open(json, '[');
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        if (parts[index] < 0)
            json_write_word(json, "null");
        else
            json_write_integer(json, parts[index]);
    }
    json_close(json, ']');
}

static void write_argument(CodeWriter *writer, const CodeUnit *code, const Labels *labels,
                           Instruction instruction) {
    json_member_integer(writer->json, "arg", instruction.argument);
    if (opcode_is_jump(instruction.opcode)) {
        write_label(writer->json, "target", label_at(labels, instruction_target(instruction)));
        return;
    }
    writer->note.length = 0;
    instruction_describe(&writer->note, code, labels, instruction);
    if (!writer->note.length) return;
    json_member_text(writer->json, "note", buffer_text(&writer->note));
}

static bool write_instructions(CodeWriter *writer, const CodeUnit *code, const Labels *labels) {
    JsonWriter *json = writer->json;
    LineCursor lines = line_cursor(code->line_table, code->first_line);
    int labels_left = labels->count - (label_at(labels, labels->word_count) != 0);
    json_member_array(json, "instructions");
    for (int word = 0; word < labels->word_count;) {
        Instruction instruction = instruction_at(code->bytecode, word);
        if (!opcode_is_valid(instruction.opcode) || instruction.opcode == OP_EXTENDED_ARG)
            return malformed(writer, code, "it has an unknown instruction");
        json_open(json, '{');
        if (labels->of_word[word]) write_label(json, "label", labels->of_word[word]);
        labels_left -= labels->of_word[word] != 0;
        json_member_string(json, "op", OPCODE_INFO[instruction.opcode].name);
        if (opcode_has_argument(instruction.opcode))
            write_argument(writer, code, labels, instruction);
        write_position(json, line_cursor_seek(&lines, instruction.offset));
        json_close(json, '}');
        word = instruction.end;
    }
    json_close(json, ']');
    return labels_left == 0 ||
           malformed(writer, code, "a jump or handler is inside an instruction");
}

static bool write_exceptions(CodeWriter *writer, const CodeUnit *code, const Labels *labels) {
    JsonWriter *json = writer->json;
    json_member_array(json, "exceptions");
    ExceptionCursor cursor = exception_cursor(code->exception_table);
    for (ExceptionEntry entry; exception_cursor_next(&cursor, &entry);) {
        json_open(json, '{');
        write_label(json, "start", label_at(labels, entry.start));
        if (entry.end != labels->word_count) write_label(json, "end", label_at(labels, entry.end));
        write_label(json, "target", label_at(labels, entry.target));
        json_member_integer(json, "depth", entry.depth);
        json_member_boolean(json, "lasti", entry.push_offset);
        json_close(json, '}');
    }
    json_close(json, ']');
    return !cursor.malformed || malformed(writer, code, "its exception table is cut short");
}

static void write_variables(JsonWriter *json, const CodeUnit *code) {
    json_member_array(json, "names");
    for (size_t index = 0; index < code->name_count; index++)
        write_name(json, NULL, code->names[index]);
    json_close(json, ']');
    json_member_array(json, "locals");
    for (size_t slot = 0; slot < code->local_count; slot++) {
        json_open(json, '{');
        write_name(json, "name", code->local_names[slot]);
        write_bits(json, "kinds", code->local_kinds[slot], LOCAL_KIND_NAMES);
        json_close(json, '}');
    }
    json_close(json, ']');
}

static bool write_fields(CodeWriter *writer, const CodeUnit *code);

static bool write_constants(CodeWriter *writer, const CodeUnit *code) {
    JsonWriter *json = writer->json;
    json_member_array(json, "consts");
    for (size_t index = 0; index < code->constant_count; index++) {
        const Constant *constant = code->constants[index];
        if (constant->kind != CONSTANT_CODE) {
            constant_write_json(json, constant);
            continue;
        }
        json_open(json, '{');
        if (!write_fields(writer, constant->code)) return false;
        json_close(json, '}');
    }
    json_close(json, ']');
    return true;
}

static bool write_fields(CodeWriter *writer, const CodeUnit *code) {
    if (stack_is_low()) return malformed(writer, code, "it nests too deeply");
    JsonWriter *json = writer->json;
    write_name(json, "name", code->name);
    write_name(json, "qualname", code->qualified_name);
    if (!text_equal(code->filename, writer->file)) write_name(json, "filename", code->filename);
    json_member_integer(json, "firstlineno", code->first_line);
    json_member_integer(json, "argcount", code->argument_count);
    json_member_integer(json, "posonlyargcount", code->positional_only_count);
    json_member_integer(json, "kwonlyargcount", code->keyword_only_count);
    json_member_integer(json, "stacksize", code->stack_size);
    write_bits(json, "flags", (uint32_t)code->flags, CODE_FLAG_NAMES);
    write_variables(json, code);
    Labels labels = code_labels(writer->diagnostics->arena, code);
    return write_instructions(writer, code, &labels) && write_exceptions(writer, code, &labels) &&
           write_constants(writer, code);
}

bool code_write_json(JsonWriter *json, const CodeUnit *code, Diagnostics *diagnostics) {
    Buffer file = {.arena = diagnostics->arena};
    utf8_append_replacing(&file, code->filename);
    CodeWriter writer = {json, diagnostics, buffer_text(&file), {.arena = diagnostics->arena}};
    json_open_document(json, CODE_FORMAT, writer.file);
    if (!write_fields(&writer, code)) return false;
    json_close(json, '}');
    return true;
}
