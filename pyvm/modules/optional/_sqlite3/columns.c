/* Describes the columns of a result, and reads its rows. */
#include "pyvm/modules/optional/_sqlite3/connection.h"

#include <stdio.h>

/* With PARSE_COLNAMES a column may be called "name [type]". */
static Value describe_column(const char *name, int detect_types) {
    if (!name) return raise_memory_error();
    size_t length = detect_types & PARSE_COLNAMES ? strcspn(name, "[") : strlen(name);
    if (name[length] && length > 0 && name[length - 1] == ' ') length--;
    OWNED Value text = str_from_utf8(name, length);
    return text ? TUPLE(text, NONE, NONE, NONE, NONE, NONE, NONE) : FAILURE;
}

static Value describe_columns(sqlite3_stmt *native, int count, int detect_types) {
    OWNED Value description = tuple_new(count);
    for (int column = 0; description && column < count; column++) {
        Value item = describe_column(sqlite3_column_name(native, column), detect_types);
        if (!item) return FAILURE;
        tuple_items(description)[column] = item;
    }
    return take(&description);
}

static Value column_converter(sqlite3_stmt *native, int column, int detect_types) {
    const char *name = detect_types & PARSE_COLNAMES ? sqlite3_column_name(native, column) : NULL;
    const char *start = name ? strchr(name, '[') : NULL, *end = start ? strchr(start, ']') : NULL;
    Value converter = end ? converter_peek(start + 1, (size_t)(end - start - 1)) : NULL;
    if (!converter && !error_pending() && (detect_types & PARSE_DECLTYPES)) {
        const char *type = sqlite3_column_decltype(native, column);
        if (type) converter = converter_peek(type, strcspn(type, " ("));
    }
    return error_pending() ? FAILURE : retain_or_none(converter);
}

static Value list_converters(sqlite3_stmt *native, int count, int detect_types) {
    OWNED Value converters = list_new(count);
    for (int column = 0; converters && column < count; column++)
        if (!list_append_steal(converters, column_converter(native, column, detect_types)))
            return FAILURE;
    return take(&converters);
}

bool cursor_describe(Cursor *cursor) {
    Statement *statement = cursor->statement;
    sqlite3_stmt *native = statement->handle.native;
    int count = sqlite3_column_count(native), detect_types = cursor->connection->detect_types;
    if (count == 0) return true;
    int preparation = sqlite3_stmt_status(native, SQLITE_STMTSTATUS_REPREPARE, false);
    if (!statement->description || statement->preparation != preparation)
        replace_steal(&statement->description, describe_columns(native, count, detect_types));
    if (!statement->description) return false;
    statement->preparation = preparation;
    replace(&cursor->description, statement->description);
    if (detect_types)
        replace_steal(&cursor->converters, list_converters(native, count, detect_types));
    return !detect_types || cursor->converters;
}

/* An empty value is None, like NULL. */
static Value convert(sqlite3_value *value, Value converter) {
    const void *data = sqlite3_value_blob(value);
    if (!data) return NONE;
    OWNED Value bytes = bytes_from(data, sqlite3_value_bytes(value));
    return bytes ? value_call(converter, ARGUMENTS(bytes)) : FAILURE;
}

static Value make_text(sqlite3_value *value, Value factory) {
    const void *text = sqlite3_value_text(value);
    if (!text) return raise_memory_error();
    OWNED Value held = retain_or_none(factory);
    OWNED Value bytes = bytes_from(text, sqlite3_value_bytes(value));
    return bytes ? value_call(held, ARGUMENTS(bytes)) : FAILURE;
}

/* Without a mutex on the database, the values of columns may be read like those of arguments. */
static Value read_column(const Cursor *cursor, sqlite3_stmt *native, int column) {
    sqlite3_value *value = sqlite3_column_value(native, column);
    if (cursor->converters && list_peek(cursor->converters, column) != NONE)
        return convert(value, list_peek(cursor->converters, column));
    Value factory = cursor->connection->text_factory;
    if (factory != as_value(&str_type) && sqlite3_value_type(value) == SQLITE_TEXT)
        return make_text(value, factory);
    Value result = sql_value_to_python(value);
    if (result || !error_matches(UnicodeDecodeError)) return result;
    char message[200];
    snprintf(message, sizeof message, "Could not decode to UTF-8 column '%s' with text '%s'",
             sqlite3_column_name(native, column), sqlite3_value_text(value));
    error_clear();
    OWNED Value text = str_decode(message, (ssize_t)strlen(message), "ascii", "replace");
    return text ? raise_with(sqlite_OperationalError, text) : FAILURE;
}

Value cursor_read_row(const Cursor *cursor) {
    sqlite3_stmt *native = cursor->statement->handle.native;
    int count = sqlite3_data_count(native);
    OWNED Value row = tuple_new(count);
    for (int column = 0; row && column < count; column++)
        if (!(tuple_items(row)[column] = read_column(cursor, native, column))) return FAILURE;
    return take(&row);
}
