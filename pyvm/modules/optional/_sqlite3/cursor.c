/* Cursor. Its statement stands one row ahead, so that a database is let go with the last row.
 *
 * Iterators of parameters and row factories run outside the database's turn: they may wait for
 * another thread that uses the same connection. */
#include "pyvm/modules/optional/_sqlite3/connection.h"
#include "pyvm/objects/containers/walk.h"

#include <limits.h>

static Cursor *as_cursor(Value value) {
    return (Cursor *)value;
}

static bool check_idle(const Cursor *self) {
    return !self->is_busy ||
           raise_error(sqlite_ProgrammingError, "Recursive use of cursors not allowed.");
}

static bool check_initialized(const Cursor *self) {
    return self->connection ||
           raise_error(sqlite_ProgrammingError, "Base Cursor.__init__ not called.");
}

static bool check_usable(const Cursor *self) {
    if (self->is_closed)
        return raise_error(sqlite_ProgrammingError, "Cannot operate on a closed cursor.");
    return check_initialized(self) && check_idle(self) && connection_check(self->connection);
}

static Cursor *cursor_occupy(Value self) {
    if (!check_usable(as_cursor(self))) return NULL;
    as_cursor(self)->is_busy = true;
    return as_cursor(self);
}

static void cursor_vacate(Cursor *const *variable) {
    if (*variable) (*variable)->is_busy = false;
}

/* `OCCUPIED Cursor *cursor = cursor_occupy(self);` keeps others from it until the scope ends. */
#define OCCUPIED __attribute__((cleanup(cursor_vacate)))

static void drop_statement(Cursor *self) {
    statement_return_steal(self->connection, take(&self->statement));
}

/* The statement's database may have been closed, or replaced, since the last turn. */
static Database *enter_statement(const Cursor *self) {
    return database_enter_open(self->statement->handle.database);
}

/* 1 at a row, 0 at the end, or -1 on failure. */
static int advance(Cursor *self, const Database *database) {
    int outcome = statement_step(database, self->statement->handle.native);
    if (outcome == 0 && self->statement->changes_rows)
        self->row_count += sqlite3_changes(database->native);
    return outcome;
}

static bool prepare(Cursor *self, Value sql, bool is_repeated) {
    Connection *connection = self->connection;
    ENTERED Database *database = connection_enter(as_value(connection));
    if (!database) return false;
    drop_statement(self);
    release(take(&self->description));
    release(take(&self->converters));
    if (!(self->statement = statement_borrow(connection, database, sql))) return false;
    if (is_repeated && sqlite3_stmt_readonly(self->statement->handle.native))
        return raise_error(sqlite_ProgrammingError,
                           "executemany() can only execute DML statements.");
    self->row_count = self->statement->changes_rows ? 0 : -1;
    if (connection->autocommit != AUTOCOMMIT_LEGACY || !connection->begin ||
        !self->statement->changes_rows || database_in_transaction(database))
        return true;
    return database_run(database, connection->begin);
}

static bool run_to_first_row(Cursor *self, Value parameters) {
    ENTERED Database *database = enter_statement(self);
    if (!database || !statement_bind(self->statement, parameters)) return false;
    int outcome = advance(self, database);
    if (outcome < 0 || !cursor_describe(self)) return false;
    if (outcome == 0) drop_statement(self);
    replace_steal(&self->last_row_id, int_from(sqlite3_last_insert_rowid(database->native)));
    return self->last_row_id != NULL;
}

static bool run_to_end(Cursor *self, Value parameters) {
    ENTERED Database *database = enter_statement(self);
    if (!database || !statement_bind(self->statement, parameters)) return false;
    int outcome;
    do
        outcome = advance(self, database);
    while (outcome > 0);
    sqlite3_reset(self->statement->handle.native);
    return outcome == 0 && (self->description || cursor_describe(self));
}

static Value finish_execution(Cursor *self, bool succeeded) {
    if (succeeded) return retain_object(self);
    drop_statement(self);
    self->row_count = -1;
    return FAILURE;
}

Value cursor_execute(Value self, const Arg *args) {
    OCCUPIED Cursor *cursor = cursor_occupy(self);
    if (!cursor) return FAILURE;
    return finish_execution(cursor, prepare(cursor, args[0].value, false) &&
                                        run_to_first_row(cursor, args[1].value));
}

Value cursor_execute_many(Value self, const Arg *args) {
    OCCUPIED Cursor *cursor = cursor_occupy(self);
    OWNED Value rows = cursor ? value_iter(args[1].value) : FAILURE;
    if (!rows) return FAILURE;
    if (!prepare(cursor, args[0].value, true)) return finish_execution(cursor, false);
    FOR_EACH (each, rows)
        if (!run_to_end(cursor, each.item)) break;
    drop_statement(cursor);
    return finish_execution(cursor, !error_pending());
}

Value cursor_execute_script(Value self, const Arg *args) {
    if (!check_usable(as_cursor(self))) return FAILURE;
    OWNED Connection *connection = retain_object(as_cursor(self)->connection);
    ENTERED Database *database = connection_enter(as_value(connection));
    if (!database || !statement_check_length(database, strlen(args[0].text))) return FAILURE;
    if (connection->autocommit == AUTOCOMMIT_LEGACY && !transaction_commit(database))
        return FAILURE;
    return database_run(database, args[0].text) ? retain(self) : FAILURE;
}

static Value next_values(Value self) {
    OCCUPIED Cursor *cursor = cursor_occupy(self);
    if (!cursor || !cursor->statement) return NULL;
    ENTERED Database *database = enter_statement(cursor);
    OWNED Value values = database ? cursor_read_row(cursor) : FAILURE;
    if (!values) return FAILURE;
    int outcome = advance(cursor, database);
    if (outcome == 0) drop_statement(cursor);
    return outcome < 0 ? finish_execution(cursor, false) : take(&values);
}

static Value cursor_next(Value self) {
    OWNED Value values = next_values(self);
    OWNED Value factory = retain_or_none(as_cursor(self)->row_factory);
    if (!values || factory == NONE) return take(&values);
    if (factory == as_value(&sqlite_row_type))
        return row_new(&sqlite_row_type, as_cursor(self)->description, values);
    return value_call(factory, ARGUMENTS(self, values));
}

static Value cursor_fetch_one(Value self, const Arg *args) {
    Value row = cursor_next(self);
    return row || error_pending() ? row : NONE;
}

static Value fetch_rows(Value self, ssize_t limit) {
    OWNED Value rows = list_new(0);
    while (rows && list_length(rows) < limit && list_append_steal(rows, cursor_next(self)))
        continue;
    return error_pending() ? FAILURE : take(&rows);
}

static bool read_row_count(Value value, int *count) {
    int number;
    if (!value_to_int32(value, &number)) return false;
    if (number < 0) return raise_error(ValueError, "value must be positive");
    *count = number;
    return true;
}

static Value cursor_fetch_many(Value self, const Arg *args) {
    int count = as_cursor(self)->array_size;
    if (args[0].value && !read_row_count(args[0].value, &count)) return FAILURE;
    return check_usable(as_cursor(self)) ? fetch_rows(self, count) : FAILURE;
}

static Value cursor_fetch_all(Value self, const Arg *args) {
    return fetch_rows(self, SSIZE_MAX);
}

static Value cursor_close(Value self, const Arg *args) {
    Cursor *cursor = as_cursor(self);
    if (!check_idle(cursor) || !check_initialized(cursor) || !connection_check(cursor->connection))
        return FAILURE;
    cursor->is_closed = true;
    drop_statement(cursor);
    return NONE;
}

static Value ignore_hint(Value self, const Arg *args) {
    return NONE;
}

static Value cursor_initialize(Value self, const Arg *args) {
    Cursor *cursor = as_cursor(self);
    if (!is_instance(args[0].value, &sqlite_connection_type))
        return raise_error(TypeError, "Cursor() argument 1 must be sqlite3.Connection, not %T",
                           args[0].value);
    if (!check_idle(cursor)) return FAILURE;
    OWNED Statement *statement = take(&cursor->statement);
    OWNED Connection *previous = cursor->connection;
    cursor->connection = retain_object(args[0].value);
    cursor->row_count = -1;
    cursor->array_size = 1;
    release(take(&cursor->description));
    release(take(&cursor->last_row_id));
    release(take(&cursor->row_factory));
    return none_or_failure(connection_check_thread(as_connection(args[0].value)));
}

Value cursor_new(Value connection) {
    OWNED Value self = object_new(&sqlite_cursor_type);
    return self && cursor_initialize(self, &(Arg){connection}) ? take(&self) : FAILURE;
}

/* A program can call `__del__` at any time. */
static void cursor_finalize(Value self) {
    if (!as_cursor(self)->is_busy) drop_statement(as_cursor(self));
}

static Value get_array_size(Value self) {
    return small_int(as_cursor(self)->array_size);
}

static bool set_array_size(Value self, Value size) {
    if (!size) return raise_error(TypeError, "can't delete numeric/char attribute");
    return read_row_count(size, &as_cursor(self)->array_size);
}

static const NativeDef cursor_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(connection, /)", cursor_initialize},
    {"execute(sql: str, parameters=(), /)", cursor_execute, "Run one statement."},
    {"executemany(sql: str, seq_of_parameters, /)", cursor_execute_many,
     "Run one statement for each set of parameters."},
    {"executescript(sql_script: text, /)", cursor_execute_script, "Run several statements."},
    {"fetchone()", cursor_fetch_one, "Return the next row, or None."},
    {"fetchmany(size=?)", cursor_fetch_many,
     "Return a list of rows, by default arraysize of them."},
    {"fetchall()", cursor_fetch_all, "Return a list of the rows that are left."},
    {"close()", cursor_close, "Give up the rows that are left, and refuse further use."},
    {"setinputsizes(sizes, /)", ignore_hint, "Accept a hint that SQLite has no use for."},
    {"setoutputsize(size, column=None, /)", ignore_hint,
     "Accept a hint that SQLite has no use for."},
    {0},
};

static const MemberDef cursor_members[] = {
    {"connection", offsetof(Cursor, connection), MEMBER_VALUE},
    {"description", offsetof(Cursor, description), MEMBER_VALUE},
    {"lastrowid", offsetof(Cursor, last_row_id), MEMBER_VALUE},
    {"rowcount", offsetof(Cursor, row_count), MEMBER_INDEX},
    {"row_factory", offsetof(Cursor, row_factory), MEMBER_VALUE, true},
    {0},
};

static const PropertyDef cursor_properties[] = {{"arraysize", get_array_size, set_array_size}, {0}};

DEFINE_TYPE(sqlite_cursor_type) = {
    TYPE_HEADER("sqlite3.Cursor"),
    .doc = "Runs statements, and gives their rows.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS,
    .size = sizeof(Cursor),
    .references = FIELDS(Cursor, connection, converters),
    .finalize = cursor_finalize,
    .iter = iterator_self,
    .next = cursor_next,
    .methods = cursor_methods,
    .members = cursor_members,
    .properties = cursor_properties,
};
