/* Writing CSV, with one call of the file's write() for each row. */
#include "pyvm/modules/formats/csv/csv.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/numbers/complex.h"
#include "pyvm/objects/text/builder.h"

typedef struct CsvWriter {
    Object header;
    Value write;
    Dialect *dialect;
    bool special_ascii[128];
} CsvWriter;

/* Whether a character cannot stand in a field without quotes or an escape. */
static bool is_special(const Dialect *dialect, uint32_t character) {
    if (character == dialect->delimiter || character == dialect->quote ||
        character == dialect->escape || character == '\n' || character == '\r')
        return true;
    for (ssize_t index = 0; index < str_length(dialect->line_end); index++)
        if (str_character(dialect->line_end, index) == character) return true;
    return false;
}

static bool is_plain(const CsvWriter *writer, Span text) {
    for (ssize_t index = 0; index < text.length; index++) {
        uint32_t character = span_at(text, index);
        if (character < 128 ? writer->special_ascii[character]
                            : is_special(writer->dialect, character))
            return false;
    }
    return true;
}

/* For a special character: whether it takes an escape, where others take quotes. */
static bool takes_escape(const Dialect *dialect, uint32_t character) {
    if (dialect->quoting == QUOTE_NONE || character == dialect->escape) return true;
    return character == dialect->quote && !dialect->doubles_quotes;
}

static bool needs_quotes(const Dialect *dialect, Span text) {
    for (ssize_t index = 0; index < text.length; index++)
        if (is_special(dialect, span_at(text, index)) &&
            !takes_escape(dialect, span_at(text, index)))
            return true;
    return false;
}

static bool append_escaped(Builder *out, const Dialect *dialect, Span text) {
    for (ssize_t index = 0; index < text.length; index++) {
        uint32_t character = span_at(text, index);
        if (is_special(dialect, character) && takes_escape(dialect, character)) {
            if (dialect->escape == NO_CHARACTER)
                return raise_error(csv_error, "need to escape, but no escapechar set");
            builder_append_character(out, dialect->escape);
        } else if (character == dialect->quote) {
            builder_append_character(out, character);
        }
        builder_append_character(out, character);
    }
    return true;
}

static bool is_always_quoted(const Dialect *dialect, Value field) {
    switch (dialect->quoting) {
    case QUOTE_ALL: return true;
    case QUOTE_NONNUMERIC: return !value_is_number(field);
    case QUOTE_STRINGS: return is_str(field);
    case QUOTE_NOTNULL: return field != NONE;
    default: return false;
    }
}

/* Whether writing "" for an empty field would be read back as something else. */
static bool must_stay_bare(const Dialect *dialect, Value field) {
    return dialect->quoting == QUOTE_NONE || (field == NONE && (dialect->quoting == QUOTE_STRINGS ||
                                                                dialect->quoting == QUOTE_NOTNULL));
}

static Value field_text(Value field) {
    if (field == NONE) return EMPTY_STR;
    return is_str(field) ? retain(field) : value_str(field);
}

static bool append_field(Builder *out, const CsvWriter *writer, Value field) {
    const Dialect *dialect = writer->dialect;
    OWNED Value string = field_text(field);
    if (!string) return false;
    Span text = str_span(string);
    bool is_simple = is_plain(writer, text);
    bool is_quoted =
        is_always_quoted(dialect, field) || (!is_simple && needs_quotes(dialect, text));
    if (text.length == 0 && dialect->delimiter == ' ' && dialect->skips_spaces) {
        if (must_stay_bare(dialect, field))
            return raise_error(csv_error, "empty field must be quoted if delimiter is a space and "
                                          "skipinitialspace is true");
        is_quoted = true;
    }
    if (is_quoted) builder_append_character(out, dialect->quote);
    if (is_simple)
        builder_append_str(out, string);
    else if (!append_escaped(out, dialect, text))
        return false;
    if (is_quoted) builder_append_character(out, dialect->quote);
    return true;
}

static Value write_row(const CsvWriter *writer, Value row) {
    const Dialect *dialect = writer->dialect;
    if (!value_is_iterable(row)) return raise_error(csv_error, "iterable expected, not %T", row);
    STR_BUILDER(out);
    OWNED Value last = NULL;
    FOR_EACH (each, row) {
        if (last) builder_append_character(&out, dialect->delimiter);
        if (!append_field(&out, writer, each.item)) return FAILURE;
        replace_steal(&last, take(&each.item));
    }
    if (error_pending()) return FAILURE;
    if (last && out.length == 0) {
        if (must_stay_bare(dialect, last))
            return raise_error(csv_error, "single empty field record must be quoted");
        builder_append_repeated(&out, dialect->quote, 2);
    }
    builder_append_str(&out, dialect->line_end);
    OWNED Value line = builder_finish(&out);
    return line ? value_call(writer->write, ARGUMENTS(line)) : FAILURE;
}

static Value writer_write_row(Value self, const Arg *args) {
    return write_row((CsvWriter *)self, args[0].value);
}

static Value writer_write_rows(Value self, const Arg *args) {
    FOR_EACH (each, args[0].value) {
        OWNED Value result = write_row((CsvWriter *)self, each.item);
        if (!result) return FAILURE;
    }
    return none_or_failure(!error_pending());
}

static const NativeDef writer_methods[] = {
    {"writerow(row, /)", writer_write_row, "Write an iterable of fields as one row."},
    {"writerows(rows, /)", writer_write_rows, "Write each row of an iterable."},
    {0},
};

static const MemberDef writer_members[] = {
    {"dialect", offsetof(CsvWriter, dialect)},
    {0},
};

DEFINE_TYPE(csv_writer_type) = {
    TYPE_HEADER("_csv.writer"),
    .doc = "Writes rows to a CSV file.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(CsvWriter),
    .references = FIELDS(CsvWriter, write, dialect),
    .methods = writer_methods,
    .members = writer_members,
};

Value csv_writer_new(Value file, Dialect *dialect) {
    OWNED Value write = NULL;
    if (value_find_attribute(file, NAME(write), &write) < 0) return FAILURE;
    if (!write || !value_is_callable(write))
        return raise_error(TypeError, "argument 1 must have a \"write\" method");
    CsvWriter *writer = object_new(&csv_writer_type);
    if (!writer) return FAILURE;
    writer->write = take(&write);
    writer->dialect = retain_object(dialect);
    for (uint32_t character = 0; character < COUNT_OF(writer->special_ascii); character++)
        writer->special_ascii[character] = is_special(dialect, character);
    return as_value(writer);
}
