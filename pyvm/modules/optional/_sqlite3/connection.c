/* Connection: opening and closing, making cursors, and the table of its methods. */
#include "pyvm/modules/optional/_sqlite3/connection.h"
#include "pyvm/objects/core/native/convert.h"
#include "pyvm/objects/text/bytes.h"
#include "pyvm/objects/text/str.h"
#include "pyvm/runtime/reports/warnings.h"

bool connection_check_open(const Connection *self) {
    if (!self->database)
        return raise_error(sqlite_ProgrammingError, "Base Connection.__init__ not called.");
    return database_check_open(self->database);
}

bool connection_check_thread(const Connection *self) {
    return !self->thread || self->thread == current_thread->identifier ||
           raise_error(sqlite_ProgrammingError,
                       "SQLite objects created in a thread can only be used in that same thread. "
                       "The object was created in thread id %lu and this is thread id %lu.",
                       self->thread, current_thread->identifier);
}

bool connection_check(const Connection *self) {
    return connection_check_thread(self) && connection_check_open(self);
}

Database *connection_enter(Value self) {
    if (!connection_check(as_connection(self))) return NULL;
    return database_enter_open(as_connection(self)->database);
}

static bool is_open(const Connection *self) {
    return self->database && !self->database->is_closed;
}

/* Closing rolls back in any case; doing it aloud lets a trace show it. */
static bool close_database(Connection *self) {
    if (!is_open(self)) return true;
    ENTERED Database *database = database_enter(self->database);
    if (database->is_closed) return true;
    database->is_closed = true;
    return self->autocommit != AUTOCOMMIT_OFF || !database_in_transaction(database) ||
           database_run(database, "ROLLBACK");
}

enum { PATH, TIMEOUT, DETECT_TYPES, LEVEL, SAME_THREAD, FACTORY, CACHE_SIZE, IS_URI, AUTOCOMMIT };

static Value open_database(Value self, const Arg *args) {
    Connection *connection = as_connection(self);
    const char *begin;
    Autocommit autocommit;
    if (!transaction_read_level(args[LEVEL].value, &begin) ||
        !transaction_read_autocommit(args[AUTOCOMMIT].value, &autocommit) ||
        !audit("sqlite3.connect", "v", args[PATH].value))
        return FAILURE;
    OWNED Value path = value_to_path_bytes(args[PATH].value);
    OWNED Value statements = path ? dict_new() : FAILURE;
    if (!statements) return FAILURE;
    /* An earlier database stays open only for the cursors that are still reading it. */
    release_object(take(&connection->database));
    replace(&connection->statements, statements);
    OWNED Database *database =
        database_open(bytes_text(path).data, args[IS_URI].truth, args[TIMEOUT].real);
    if (!database || (autocommit == AUTOCOMMIT_OFF && !database_run(database, "BEGIN")))
        return FAILURE;
    connection->begin = begin;
    connection->autocommit = autocommit;
    connection->detect_types = (int)args[DETECT_TYPES].integer;
    connection->cache_size = (int)args[CACHE_SIZE].integer;
    connection->thread = args[SAME_THREAD].truth ? current_thread->identifier : 0;
    replace(&connection->row_factory, NONE);
    replace(&connection->text_factory, as_value(&str_type));
    replace((Value *)&connection->database, as_value(database));
    return none_or_failure(audit("sqlite3.connect/handle", "v", self));
}

bool connection_warn_of_positions(const Call *call, const char *callee) {
    return call->count <= 1 ||
           warn(DeprecationWarning, 1,
                "Passing more than 1 positional argument to %s() is deprecated. Parameters "
                "'timeout', 'detect_types', 'isolation_level', 'check_same_thread', 'factory', "
                "'cached_statements' and 'uri' will become keyword-only parameters in Python 3.15.",
                callee);
}

static Value connection_initialize(Value self, const Arg *args) {
    static const NativeDef definition = {
        "Connection(database, timeout: float = 5.0, detect_types: int32 = 0, isolation_level='', "
        "check_same_thread: bool = True, factory=?, cached_statements: int32 = 128, "
        "uri: bool = False, *, autocommit=-1)",
        open_database};
    if (!connection_warn_of_positions(args[0].rest, "_sqlite3.Connection")) return FAILURE;
    OWNED Value function = native_function_new(&definition, self);
    return function ? value_call(function, args[0].rest) : FAILURE;
}

static Value connection_close(Value self, const Arg *args) {
    Connection *connection = as_connection(self);
    if (!connection_check_thread(connection)) return FAILURE;
    if (!connection->database && !connection_check_open(connection)) return FAILURE;
    return none_or_failure(close_database(connection));
}

static void connection_finalize(Value self) {
    if (!is_open(as_connection(self))) return;
    OWNED Value message = str_printf("unclosed database in %R", self);
    if (!message || !warn_from_stack(as_value(ResourceWarning), message, 1, self, NULL))
        report_unraisable(self, NULL);
    if (is_open(as_connection(self))) database_close(as_connection(self)->database);
}

static Value connection_cursor(Value self, const Arg *args) {
    if (!connection_check(as_connection(self))) return FAILURE;
    OWNED Value cursor =
        args[0].value ? value_call(args[0].value, ARGUMENTS(self)) : cursor_new(self);
    if (!cursor) return FAILURE;
    if (!is_instance(cursor, &sqlite_cursor_type))
        return raise_error(TypeError, "factory must return a cursor, not %T", cursor);
    Value factory = as_connection(self)->row_factory;
    if (factory && factory != NONE) replace(&((Cursor *)cursor)->row_factory, factory);
    return take(&cursor);
}

static Value with_new_cursor(Value self, NativeBody method, const Arg *args) {
    OWNED Value cursor = connection_cursor(self, &(Arg){NULL});
    return cursor ? method(cursor, args) : FAILURE;
}

static Value connection_execute(Value self, const Arg *args) {
    return with_new_cursor(self, cursor_execute, args);
}

static Value connection_execute_many(Value self, const Arg *args) {
    return with_new_cursor(self, cursor_execute_many, args);
}

static Value connection_execute_script(Value self, const Arg *args) {
    return with_new_cursor(self, cursor_execute_script, args);
}

static Value connection_call(Value self, const Call *call) {
    ENTERED Database *database = connection_enter(self);
    if (!database) return FAILURE;
    if (call->count != 1 || call->keywords || !is_str(call->items[0]))
        return raise_error(TypeError, "a Connection is called with one str");
    return as_value(statement_new(database, call->items[0]));
}

/* This alone is meant for a database whose turn another thread holds. */
static Value connection_interrupt(Value self, const Arg *args) {
    if (!connection_check_open(as_connection(self))) return FAILURE;
    sqlite3_interrupt(as_connection(self)->database->native);
    return NONE;
}

static Value connection_enter_block(Value self, const Arg *args) {
    return connection_check_open(as_connection(self)) ? retain(self) : FAILURE;
}

static Value connection_total_changes(Value self) {
    if (!connection_check_open(as_connection(self))) return FAILURE;
    return small_int(sqlite3_total_changes(as_connection(self)->database->native));
}

static Value connection_signature(Value self) {
    return str_from("(sql, /)");
}

static const NativeDef connection_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(...)", connection_initialize},
    {"close()", connection_close, "Close the database, dropping what has not been committed."},
    {"cursor(factory=?)", connection_cursor, "Return a new cursor."},
    {"execute(sql: str, parameters=(), /)", connection_execute,
     "Run one statement on a new cursor, and return that."},
    {"executemany(sql: str, parameters, /)", connection_execute_many,
     "Run one statement for each set of parameters, on a new cursor."},
    {"executescript(sql_script: text, /)", connection_execute_script,
     "Run several statements on a new cursor."},
    {"commit()", connection_commit, "Keep the changes of the open transaction."},
    {"rollback()", connection_rollback, "Undo the changes of the open transaction."},
    {"__enter__()", connection_enter_block, "Return the connection."},
    {"__exit__(type, value, traceback, /)", connection_exit,
     "Commit, or roll back if the block raised."},
    {"interrupt()", connection_interrupt, "Stop the statements that are running."},
    {"create_function(...)", connection_create_function,
     "create_function(name, narg, func, *, deterministic=False): let SQL call a function."},
    {"create_aggregate(...)", connection_create_aggregate,
     "create_aggregate(name, n_arg, aggregate_class): let SQL sum rows up with a class."},
    {"create_window_function(name: text, num_params: int32, aggregate_class, /)",
     connection_create_window_function, "Let SQL sum a moving window of rows up with a class."},
    {"create_collation(name: text, callback, /)", connection_create_collation,
     "Let SQL order texts with a function."},
    {"set_authorizer(...)", connection_set_authorizer,
     "set_authorizer(callback): have a function allow or deny each access."},
    {"set_progress_handler(...)", connection_set_progress_handler,
     "set_progress_handler(callback, n): call a function every n instructions."},
    {"set_trace_callback(...)", connection_set_trace_callback,
     "set_trace_callback(callback): give a function each statement that runs."},
    {"blobopen(table: text, column: text, rowid, /, *, readonly: bool = False, name: text = "
     "'main')",
     connection_open_blob, "Return a Blob for one stored value."},
    {"backup(target, *, pages: int32 = -1, progress: ? = None, name: text = 'main', "
     "sleep: float = 0.25)",
     connection_backup, "Copy the database into that of another connection."},
    {"serialize(*, name: text = 'main')", connection_serialize, "Return the database as bytes."},
    {"deserialize(data: buffer, /, *, name: text = 'main')", connection_deserialize,
     "Switch to a database in memory that starts as these bytes."},
    {"iterdump(*, filter=None)", connection_dump, "Yield the SQL that would rebuild the database."},
    {"getlimit(category: int32, /)", connection_get_limit, "Return one of SQLite's limits."},
    {"setlimit(category: int32, limit: int32, /)", connection_set_limit,
     "Set one of SQLite's limits, and return what it was."},
    {"getconfig(op: int32, /)", connection_get_option, "Say whether an option is on."},
    {"setconfig(op: int32, enable: bool = True, /)", connection_set_option,
     "Turn an option on or off."},
    {"enable_load_extension(enable: bool, /)", connection_enable_extensions,
     "Allow or forbid the loading of SQLite extensions."},
    {"load_extension(name: text, /, *, entrypoint: text? = None)", connection_load_extension,
     "Load an SQLite extension from a shared library."},
    {0},
};

static const PropertyDef connection_properties[] = {
    {"isolation_level", connection_get_isolation_level, connection_set_isolation_level},
    {"autocommit", connection_get_autocommit, connection_set_autocommit},
    {"in_transaction", connection_in_transaction},
    {"total_changes", connection_total_changes},
    {"__text_signature__", connection_signature},
    {0},
};

static const MemberDef connection_members[] = {
    {"row_factory", offsetof(Connection, row_factory), MEMBER_VALUE, true},
    {"text_factory", offsetof(Connection, text_factory), MEMBER_VALUE, true},
    {0},
};

DEFINE_TYPE(sqlite_connection_type) = {
    TYPE_HEADER("sqlite3.Connection"),
    .doc = "An open SQLite database.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(Connection),
    .references = FIELDS(Connection, database, text_factory),
    .finalize = connection_finalize,
    .call = connection_call,
    .methods = connection_methods,
    .properties = connection_properties,
    .members = connection_members,
    .add_constants = sqlite_add_errors,
};
