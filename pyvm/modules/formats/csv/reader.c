/* Reading CSV. A state machine sees each character, and a mark after each line; a field with no
 * quote or escape in it bypasses the machine, and is cut straight from its line. */
#include "pyvm/modules/formats/csv/csv.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/text/builder.h"

typedef struct CsvReader {
    Object header;
    Value lines; /* an iterator */
    Dialect *dialect;
    ssize_t line_count;
} CsvReader;

#define END_OF_LINE (UINT32_MAX - 1)

typedef enum {
    ROW_START,
    FIELD_START,
    IN_FIELD,
    AFTER_ESCAPE,
    AFTER_ESCAPED_NEWLINE,
    IN_QUOTES,
    AFTER_ESCAPE_IN_QUOTES,
    AFTER_QUOTE_IN_QUOTES,
    AFTER_NEWLINE,
    READ_FAILED,
} State;

typedef struct Row {
    const Dialect *dialect;
    uint32_t quote; /* the dialect's, unless quoting is off */
    Value fields;
    Builder *field;
    bool is_quoted;
} Row;

static bool is_newline(uint32_t character) {
    return character == '\n' || character == '\r';
}

static bool check_size(ssize_t length) {
    return length <= csv_field_limit || length == 0 ||
           raise_error(csv_error, "field larger than field limit (%ld)", csv_field_limit);
}

static bool save_steal(Row *row, Value text) {
    int quoting = row->dialect->quoting;
    OWNED Value field = text;
    bool is_bare = !row->is_quoted;
    row->is_quoted = false;
    if (field && is_bare && str_length(field) == 0) {
        if (quoting == QUOTE_NOTNULL || quoting == QUOTE_STRINGS) replace(&field, NONE);
    } else if (field && is_bare && (quoting == QUOTE_NONNUMERIC || quoting == QUOTE_STRINGS)) {
        replace_steal(&field, value_to_float(field));
    }
    return list_append_steal(row->fields, take(&field));
}

static State add(Row *row, uint32_t character, State next) {
    builder_append_character(row->field, character == END_OF_LINE ? '\n' : character);
    return check_size(row->field->length) ? next : READ_FAILED;
}

static bool ends_field(const Row *row, uint32_t character) {
    return character == row->dialect->delimiter || is_newline(character) ||
           character == END_OF_LINE;
}

static State state_after_field(uint32_t character) {
    if (character == END_OF_LINE) return ROW_START;
    return is_newline(character) ? AFTER_NEWLINE : FIELD_START;
}

static State end_field(Row *row, uint32_t character) {
    return save_steal(row, builder_finish(row->field)) ? state_after_field(character) : READ_FAILED;
}

static State in_field(Row *row, uint32_t character, State state) {
    if (character == row->dialect->escape) return AFTER_ESCAPE;
    return ends_field(row, character) ? end_field(row, character) : add(row, character, state);
}

static State at_field_start(Row *row, uint32_t character) {
    if (character == row->quote) {
        row->is_quoted = true;
        return IN_QUOTES;
    }
    if (character == ' ' && row->dialect->skips_spaces) return FIELD_START;
    return in_field(row, character, IN_FIELD);
}

static State in_quotes(Row *row, uint32_t character) {
    if (character == END_OF_LINE) return IN_QUOTES;
    if (character == row->dialect->escape) return AFTER_ESCAPE_IN_QUOTES;
    if (character != row->quote) return add(row, character, IN_QUOTES);
    return row->dialect->doubles_quotes ? AFTER_QUOTE_IN_QUOTES : IN_FIELD;
}

static State after_quote(Row *row, uint32_t character) {
    if (character == row->quote) return add(row, character, IN_QUOTES);
    if (ends_field(row, character)) return end_field(row, character);
    if (!row->dialect->strict) return add(row, character, IN_FIELD);
    raise_error(csv_error, "'%c' expected after '%c'", row->dialect->delimiter, row->quote);
    return READ_FAILED;
}

static State after_newline(uint32_t character) {
    if (is_newline(character) || character == END_OF_LINE) return state_after_field(character);
    raise_error(csv_error, "new-line character seen in unquoted field - do you need to open the "
                           "file with newline=''?");
    return READ_FAILED;
}

static State advance(Row *row, State state, uint32_t character) {
    switch (state) {
    case ROW_START:
        if (is_newline(character) || character == END_OF_LINE) return state_after_field(character);
        return at_field_start(row, character);
    case FIELD_START: return at_field_start(row, character);
    case IN_FIELD: return in_field(row, character, state);
    case AFTER_ESCAPE:
        return add(row, character, is_newline(character) ? AFTER_ESCAPED_NEWLINE : IN_FIELD);
    case AFTER_ESCAPED_NEWLINE:
        return character == END_OF_LINE ? state : in_field(row, character, state);
    case IN_QUOTES: return in_quotes(row, character);
    case AFTER_ESCAPE_IN_QUOTES: return add(row, character, IN_QUOTES);
    case AFTER_QUOTE_IN_QUOTES: return after_quote(row, character);
    case AFTER_NEWLINE: return after_newline(character);
    default: return READ_FAILED;
    }
}

/* The index of the first character that is one of two marks or a newline, or the length. */
static ALWAYS_INLINE ssize_t skip_ordinary(Span line, ssize_t index, uint32_t mark,
                                           uint32_t escape) {
    for (; index < line.length; index++) {
        uint32_t character = span_at(line, index);
        if (character == mark || character == escape ||
            (character <= '\r' && is_newline(character)))
            break;
    }
    return index;
}

static uint32_t character_at(Span line, ssize_t index) {
    return index < line.length ? span_at(line, index) : END_OF_LINE;
}

/* Takes a whole field at once if it has nothing special in it, or else one character. */
static State start_field(Row *row, State state, Span line, ssize_t *index) {
    const Dialect *dialect = row->dialect;
    ssize_t start = *index;
    uint32_t first = character_at(line, start);
    if (first == row->quote || first == ' ') return advance(row, state, first);
    ssize_t end = skip_ordinary(line, start, dialect->delimiter, dialect->escape);
    uint32_t last = character_at(line, end);
    if (end == start || last == dialect->escape) return advance(row, state, first);
    *index = end;
    if (!check_size(end - start) || !save_steal(row, span_value(span_slice(line, start, end))))
        return READ_FAILED;
    return state_after_field(last);
}

static State read_line(Row *row, State state, Span line) {
    for (ssize_t index = 0; index <= line.length && state != READ_FAILED; index++) {
        if (state == ROW_START || state == FIELD_START) {
            state = start_field(row, state, line, &index);
            continue;
        }
        if (state == IN_QUOTES) {
            ssize_t start = index;
            index = skip_ordinary(line, start, row->quote, row->dialect->escape);
            builder_append_span(row->field, span_slice(line, start, index));
            if (!check_size(row->field->length)) return READ_FAILED;
        }
        state = advance(row, state, character_at(line, index));
    }
    return state;
}

static bool finish_at_end_of_data(Row *row, State state) {
    if (error_pending() || (row->field->length == 0 && state != IN_QUOTES)) return false;
    if (row->dialect->strict) return raise_error(csv_error, "unexpected end of data");
    return save_steal(row, builder_finish(row->field));
}

static Value reader_next(Value self) {
    CsvReader *reader = (CsvReader *)self;
    const Dialect *dialect = reader->dialect;
    OWNED Value fields = list_new(8);
    if (!fields || !stack_has_room(" while reading CSV")) return FAILURE;
    STR_BUILDER(field);
    Row row = {dialect, dialect->quoting == QUOTE_NONE ? NO_CHARACTER : dialect->quote, fields,
               &field};
    State state = ROW_START;
    do {
        OWNED Value line = iterator_next(reader->lines);
        if (!line) return finish_at_end_of_data(&row, state) ? take(&fields) : NULL;
        if (!is_str(line))
            return raise_error(csv_error,
                               "iterator should return strings, not %T (the file should be opened "
                               "in text mode)",
                               line);
        reader->line_count++;
        state = read_line(&row, state, str_span(line));
        if (state == READ_FAILED) return FAILURE;
    } while (state != ROW_START);
    return take(&fields);
}

static const MemberDef reader_members[] = {
    {"dialect", offsetof(CsvReader, dialect)},
    {"line_num", offsetof(CsvReader, line_count), MEMBER_INDEX},
    {0},
};

DEFINE_TYPE(csv_reader_type) = {
    TYPE_HEADER("_csv.reader"),
    ITERATOR_LAYOUT(CsvReader, lines, dialect),
    .doc = "An iterator over the rows of a CSV file.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .next = reader_next,
    .members = reader_members,
};

Value csv_reader_new(Value iterable, Dialect *dialect) {
    OWNED Value lines = value_iter(iterable);
    CsvReader *reader = lines ? object_new(&csv_reader_type) : NULL;
    if (!reader) return FAILURE;
    reader->lines = take(&lines);
    reader->dialect = retain_object(dialect);
    return as_value(reader);
}
