/* The listing. Each word that is not a cache gets a row, so EXTENDED_ARG is shown too. */
#include "pydis/listing.h"

#include "lib/code/exception_table.h"
#include "lib/code/line_table.h"

enum { NAME_WIDTH = 20, ARGUMENT_WIDTH = 5, NO_LINE_YET = -2 };

typedef struct Listing {
    Output *output;
    Buffer *out;
    const ListingOptions *options;
    const CodeUnit *code;
    Labels labels;
    LineCursor lines;
    int line;
    int line_width, position_width, label_width, offset_width;
} Listing;

static int width_of(int64_t number) {
    int width = 1;
    for (; number >= 10; number /= 10)
        width++;
    return width;
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static void pad(Buffer *out, int width) {
    if (width > 0) buffer_append_repeated(out, ' ', (size_t)width);
}

static void append_number(Buffer *out, int64_t number, int width) {
    pad(out, width - width_of(number));
    buffer_append_integer(out, number);
}

static void append_position(Buffer *out, CodePosition at) {
    if (at.line < 0)
        buffer_append_string(out, "--");
    else if (at.column < 0 || at.end_column < 0)
        buffer_format(out, "%d:?-%d:?", at.line, at.end_line);
    else
        buffer_format(out, "%d:%d-%d:%d", at.line, at.column, at.end_line, at.end_column);
}

static void measure_columns(Listing *listing) {
    int last_line = 0;
    bool has_no_line = false;
    for (LineCursor cursor = listing->lines; line_cursor_next(&cursor);) {
        last_line = larger(last_line, cursor.position.line);
        has_no_line |= cursor.position.line < 0;
        if (!listing->options->positions) continue;
        size_t start = listing->out->length;
        append_position(listing->out, cursor.position);
        listing->position_width =
            larger(listing->position_width, (int)(listing->out->length - start));
        listing->out->length = start;
    }
    listing->line_width = last_line ? larger(width_of(last_line), has_no_line ? 4 : 3) : 0;
    listing->label_width = 4 + width_of(listing->labels.count);
    listing->offset_width = larger(4, width_of((int64_t)listing->code->bytecode.length - 2));
}

static void write_line_number(Listing *listing, int word, bool is_cache) {
    int line = larger(line_cursor_seek(&listing->lines, word).line, -1);
    if (line == listing->line || is_cache) {
        pad(listing->out, listing->line_width + 1);
        return;
    }
    listing->line = line;
    if (word > 0) buffer_append_byte(listing->out, '\n');
    output_style(listing->output, STYLE_FAINT);
    if (line < 0)
        buffer_format(listing->out, "%*s", listing->line_width, "--");
    else
        append_number(listing->out, line, listing->line_width);
    output_style(listing->output, STYLE_PLAIN);
    buffer_append_byte(listing->out, ' ');
}

static void write_position(Listing *listing, int word) {
    output_style(listing->output, STYLE_FAINT);
    size_t start = listing->out->length;
    append_position(listing->out, line_cursor_seek(&listing->lines, word));
    pad(listing->out, listing->position_width + 1 - (int)(listing->out->length - start));
    output_style(listing->output, STYLE_PLAIN);
}

static void write_label(Listing *listing, int label) {
    pad(listing->out, listing->label_width - (label ? width_of(label) + 2 : 0));
    if (!label) return;
    output_style(listing->output, STYLE_LABEL);
    buffer_append_byte(listing->out, 'L');
    buffer_append_integer(listing->out, label);
    buffer_append_byte(listing->out, ':');
    output_style(listing->output, STYLE_PLAIN);
}

/* Everything to the left of the instruction's name. */
static void write_margin(Listing *listing, int word, bool is_cache) {
    Buffer *out = listing->out;
    if (listing->line_width) write_line_number(listing, word, is_cache);
    if (listing->options->positions) write_position(listing, word);
    write_label(listing, is_cache ? 0 : listing->labels.of_word[word]);
    if (listing->options->offsets) {
        append_number(out, 2 * (int64_t)word, listing->offset_width + 1);
        pad(out, 2);
    }
    if (listing->options->bytes) {
        const uint8_t *bytes = (const uint8_t *)listing->code->bytecode.data + 2 * (size_t)word;
        buffer_format(out, " %02x %02x", bytes[0], bytes[1]);
    }
    pad(out, listing->options->bytes ? 3 : 5);
}

static void write_meaning(Listing *listing, Instruction instruction) {
    Buffer *out = listing->out;
    OperandKind operand = OPCODE_INFO[instruction.opcode].operand;
    size_t before = out->length;
    buffer_append(out, " (", 2);
    output_style(listing->output, operand == OPERAND_CONSTANT          ? STYLE_LITERAL
                                  : opcode_is_jump(instruction.opcode) ? STYLE_LABEL
                                                                       : STYLE_NAME);
    size_t start = out->length;
    instruction_describe(out, listing->code, &listing->labels, instruction);
    if (out->length == start) {
        out->length = before;
        return;
    }
    output_style(listing->output, STYLE_PLAIN);
    buffer_append_byte(out, ')');
}

static void write_row(Listing *listing, Instruction instruction) {
    Buffer *out = listing->out;
    write_margin(listing, instruction.offset, false);
    Text name = text_from_string(OPCODE_INFO[instruction.opcode].name);
    if (name.length)
        output_styled(listing->output, STYLE_KIND, name);
    else
        buffer_format(out, "<%d>", instruction.opcode);
    if (opcode_has_argument(instruction.opcode)) {
        buffer_append_byte(out, ' ');
        append_number(out, instruction.argument, NAME_WIDTH + ARGUMENT_WIDTH - (int)name.length);
        write_meaning(listing, instruction);
    }
    buffer_append_byte(out, '\n');
}

/* What Python calls the field that starts at this cache word, or NULL if none does. */
static const char *cache_field(Opcode opcode, int index) {
    static const struct {
        Opcode opcode;
        const char *fields[9];
    } layouts[] = {
        {OP_LOAD_GLOBAL, {[1] = "index", "module_keys_version", "builtin_keys_version"}},
        {OP_LOAD_ATTR, {[1] = "version", [3] = "keys_version", [5] = "descr"}},
        {OP_STORE_ATTR, {[1] = "version", [3] = "index"}},
        {OP_CALL, {[1] = "func_version"}},
        {OP_TO_BOOL, {[1] = "version"}},
    };
    for (size_t at = 0; at < COUNT_OF(layouts) && index > 0; at++)
        if (layouts[at].opcode == opcode) return layouts[at].fields[index];
    return "counter";
}

static void write_caches(Listing *listing, Instruction instruction) {
    for (int word = instruction.offset + 1;
         word < instruction.end && word < listing->labels.word_count; word++) {
        write_margin(listing, word, true);
        output_style(listing->output, STYLE_FAINT);
        buffer_format(listing->out, "%-*s %*d", NAME_WIDTH, "CACHE", ARGUMENT_WIDTH, 0);
        const char *field = cache_field(instruction.opcode, word - instruction.offset - 1);
        if (field) buffer_format(listing->out, " (%s: 0)", field);
        output_style(listing->output, STYLE_PLAIN);
        buffer_append_byte(listing->out, '\n');
    }
}

static void write_instructions(Listing *listing) {
    for (int word = 0; word < listing->labels.word_count;) {
        Instruction instruction = instruction_at(listing->code->bytecode, word);
        for (; word < instruction.offset; word++) {
            uint32_t so_far = instruction.argument >> 8 * (instruction.offset - word);
            write_row(listing, (Instruction){OP_EXTENDED_ARG, so_far, word, word, word + 1});
        }
        write_row(listing, instruction);
        if (listing->options->caches) write_caches(listing, instruction);
        output_flush_if_large(listing->output);
        word = instruction.end;
    }
}

static void write_exception_table(Listing *listing) {
    const Labels *labels = &listing->labels;
    if (!listing->code->exception_table.length) return;
    output_styled(listing->output, STYLE_HEADING, TEXT("ExceptionTable:"));
    buffer_append_byte(listing->out, '\n');
    ExceptionCursor cursor = exception_cursor(listing->code->exception_table);
    for (ExceptionEntry entry; exception_cursor_next(&cursor, &entry);)
        buffer_format(listing->out, "  L%d to L%d -> L%d [%d]%s\n", label_at(labels, entry.start),
                      label_at(labels, entry.end), label_at(labels, entry.target), entry.depth,
                      entry.push_offset ? " lasti" : "");
}

void listing_write(Output *output, Arena *arena, const CodeUnit *code,
                   const ListingOptions *options) {
    Listing listing = {
        output,     &output->buffer,          options,
        code,       code_labels(arena, code), line_cursor(code->line_table, code->first_line),
        NO_LINE_YET};
    measure_columns(&listing);
    write_instructions(&listing);
    write_exception_table(&listing);
    for (size_t index = 0; index < code->constant_count; index++) {
        const Constant *constant = code->constants[index];
        if (constant->kind != CONSTANT_CODE) continue;
        buffer_append_byte(listing.out, '\n');
        output_style(output, STYLE_HEADING);
        buffer_append_string(listing.out, "Disassembly of ");
        constant_repr(listing.out, constant);
        buffer_append_byte(listing.out, ':');
        output_style(output, STYLE_PLAIN);
        buffer_append_byte(listing.out, '\n');
        listing_write(output, arena, constant->code, options);
    }
}
