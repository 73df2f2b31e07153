/* Prepared statements, their cache and their parameters. */
#include "pyvm/modules/optional/_sqlite3/connection.h"
#include "pyvm/objects/containers/sequence.h"

DEFINE_TYPE(sqlite_statement_type) = {
    TYPE_HEADER("sqlite3.Statement"), .flags = TYPE_COLLECTED,
    .size = sizeof(Statement),        .references = FIELDS(Statement, text, description),
    .traverse = handle_traverse,      .clear = handle_clear,
};

static const char *skip_blanks_and_comments(const char *sql) {
    for (;;) {
        sql += strspn(sql, " \t\f\r\n");
        if (sql[0] == '-' && sql[1] == '-') {
            sql = strchrnul(sql, '\n');
        } else if (sql[0] == '/' && sql[1] == '*') {
            const char *end = strstr(sql + 2, "*/");
            sql = end ? end + 2 : strchr(sql, '\0');
        } else {
            return sql;
        }
    }
}

static bool changes_rows(const char *sql) {
    static const char *const verbs[] = {"insert", "update", "delete", "replace", NULL};
    sql = skip_blanks_and_comments(sql);
    for (const char *const *verb = verbs; *verb; verb++)
        if (sqlite3_strnicmp(sql, *verb, (int)strlen(*verb)) == 0) return true;
    return false;
}

bool statement_check_length(const Database *database, size_t length) {
    return length <= (size_t)sqlite3_limit(database->native, SQLITE_LIMIT_SQL_LENGTH, -1) ||
           raise_error(sqlite_DataError, "query string is too large");
}

static int free_statement(void *native) {
    return sqlite3_finalize(native);
}

Statement *statement_new(Database *database, Value text) {
    size_t length;
    const char *sql = str_utf8(text, &length), *rest;
    if (!sql || !statement_check_length(database, length)) return NULL;
    if (strlen(sql) != length)
        return raise_error(sqlite_ProgrammingError, "the query contains a null character");
    OWNED Statement *self = object_new(&sqlite_statement_type);
    sqlite3_stmt *native;
    if (!self ||
        !sqlite_check(database, SQLITE_CALL(sqlite3_prepare_v2(database->native, sql,
                                                               (int)length + 1, &native, &rest))))
        return NULL;
    handle_attach(&self->handle, database, native, free_statement);
    if (*skip_blanks_and_comments(rest))
        return raise_error(sqlite_ProgrammingError,
                           "You can only execute one statement at a time.");
    self->text = retain(text);
    self->changes_rows = changes_rows(sql);
    return take(&self);
}

Statement *statement_borrow(Connection *connection, Database *database, Value text) {
    OWNED Value key = str_exact(text);
    Value cached = NULL;
    if (!key || dict_pop(connection->statements, key, &cached) < 0) return NULL;
    return cached ? (Statement *)cached : statement_new(database, key);
}

static bool cache_statement(Value cache, Statement *statement, int size) {
    if (!dict_set(cache, statement->text, as_value(statement))) return false;
    ssize_t position = 0;
    DictEntry oldest;
    if (dict_length(cache) <= size || !dict_next(cache, &position, &oldest)) return true;
    OWNED Value text = retain(oldest.key);
    return dict_delete(cache, text);
}

/* A statement that is not cached is freed, which resets it too. */
void statement_return_steal(Connection *connection, Statement *returned) {
    OWNED Statement *statement = returned;
    if (!statement || !statement->handle.native || database_is_taken(statement->handle.database))
        return;
    ENTERED Database *database = database_enter(statement->handle.database);
    sqlite3_stmt *native = statement->handle.native;
    if (sqlite3_stmt_busy(native) && !sqlite3_stmt_readonly(native))
        SQLITE_CALL(sqlite3_reset(native));
    else
        sqlite3_reset(native);
    if (!connection || connection->database != database || !connection->statements) return;
    OWNED Value cache = retain(connection->statements);
    Value pending = error_take();
    if (!cache_statement(cache, statement, connection->cache_size)) error_clear();
    error_restore_steal(pending);
}

int statement_step(const Database *database, sqlite3_stmt *native) {
    int status = native ? SQLITE_CALL(sqlite3_step(native)) : SQLITE_DONE;
    bool is_usual = status == SQLITE_ROW || status == SQLITE_DONE;
    return sqlite_check(database, is_usual ? SQLITE_OK : status) ? status == SQLITE_ROW : -1;
}

static int bind_value(sqlite3_stmt *native, int place, const SqlValue *value) {
    switch (value->type) {
    case SQLITE_INTEGER: return sqlite3_bind_int64(native, place, value->integer);
    case SQLITE_FLOAT: return sqlite3_bind_double(native, place, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(native, place, value->data, value->length, SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(native, place, value->data, value->length, SQLITE_TRANSIENT);
    default: return sqlite3_bind_null(native, place);
    }
}

static bool bind_parameter(const Handle *handle, int place, Value parameter) {
    OWNED Value adapted = adapt_parameter(parameter);
    SQL_VALUE(value);
    if (!adapted || !sql_value_read(&value, adapted)) return false;
    if (!value.type)
        return raise_error(sqlite_ProgrammingError,
                           "Error binding parameter %d: type '%s' is not supported", place,
                           type_of(adapted)->name);
    return sqlite_check(handle->database, bind_value(handle->native, place, &value));
}

static bool check_nameless(const Handle *handle, int place) {
    const char *name = sqlite3_bind_parameter_name(handle->native, place);
    return !name || *name == '?' ||
           warn(DeprecationWarning, 1,
                "Binding %d ('%s') is a named parameter, but you supplied a sequence which "
                "requires nameless (qmark) placeholders. Starting with Python 3.14 an "
                "sqlite3.ProgrammingError will be raised.",
                place, name);
}

static bool bind_by_position(const Handle *handle, int count, Value parameters) {
    ssize_t given = value_length(parameters);
    if (given < 0) return false;
    if (given != count)
        return raise_error(sqlite_ProgrammingError,
                           "Incorrect number of bindings supplied. The current statement uses %d, "
                           "and there are %zd supplied.",
                           count, given);
    for (int index = 0; index < count; index++) {
        OWNED Value item = is_exact_sequence(parameters) && index < sequence_length(parameters)
                               ? retain(sequence_items(parameters)[index])
                               : value_get_item(parameters, small_int(index));
        if (!item || !check_nameless(handle, index + 1) || !bind_parameter(handle, index + 1, item))
            return false;
    }
    return true;
}

static bool bind_by_name(const Handle *handle, int count, Value parameters) {
    for (int place = 1; place <= count; place++) {
        const char *name = sqlite3_bind_parameter_name(handle->native, place);
        if (!name)
            return raise_error(sqlite_ProgrammingError,
                               "Binding %d has no name, but you supplied a dictionary (which has "
                               "only names).",
                               place);
        OWNED Value key = str_from(name + 1);
        OWNED Value item = key ? value_get_item(parameters, key) : FAILURE;
        if (error_matches(LookupError))
            return raise_error(sqlite_ProgrammingError,
                               "You did not supply a value for binding parameter :%s.", name + 1);
        if (!item || !bind_parameter(handle, place, item)) return false;
    }
    return true;
}

bool statement_bind(Statement *statement, Value parameters) {
    int count = sqlite3_bind_parameter_count(statement->handle.native);
    if (is_dict(parameters)) return bind_by_name(&statement->handle, count, parameters);
    if (is_exact_sequence(parameters) || value_is_sequence(parameters))
        return bind_by_position(&statement->handle, count, parameters);
    return raise_error(sqlite_ProgrammingError, "parameters are of unsupported type");
}
