/* Connections, statements and cursors, for the files of the _sqlite3 module. */
#pragma once

#include "pyvm/modules/optional/_sqlite3/database.h"

enum { PARSE_DECLTYPES = 1, PARSE_COLNAMES = 2 };

typedef enum { AUTOCOMMIT_LEGACY = -1, AUTOCOMMIT_OFF, AUTOCOMMIT_ON } Autocommit;

typedef struct Connection {
    Object header;
    Database *database; /* NULL until __init__ has succeeded */
    Value statements;   /* a dict of those not in use, by their text, the oldest first */
    Value row_factory, text_factory;
    const char *begin; /* the statement that legacy control starts a transaction with, or NULL */
    Autocommit autocommit;
    int detect_types, cache_size;
    uint64_t thread; /* the only one that may use it, or 0 */
} Connection;

/* Its native part is NULL also for a text that holds no statement. */
typedef struct Statement {
    Handle handle;
    Value text;
    Value description; /* as of `preparation`, or NULL */
    int preparation;   /* how often SQLite has prepared it anew */
    bool changes_rows;
} Statement;

typedef struct Cursor {
    Object header;
    Connection *connection;
    Statement *statement; /* while it stands at a row; nobody else is using it */
    Value description, last_row_id, row_factory;
    Value converters; /* a list with a function or None for each column, or NULL */
    ssize_t row_count;
    int array_size;
    bool is_closed, is_busy;
} Cursor;

extern Type sqlite_connection_type, sqlite_cursor_type, sqlite_row_type, sqlite_blob_type,
    sqlite_protocol_type;

static inline Connection *as_connection(Value value) {
    return (Connection *)value;
}

/* connection.c */
MUST_USE bool connection_check_open(const Connection *connection);
MUST_USE bool connection_check_thread(const Connection *connection);
/* Both. */
MUST_USE bool connection_check(const Connection *connection);
/* Checks, and takes the turn; see ENTERED. */
Database *connection_enter(Value connection);
/* Warns if a call gives more than the database by position. */
MUST_USE bool connection_warn_of_positions(const Call *call, const char *callee);

/* transactions.c */
MUST_USE bool transaction_read_level(Value level, const char **begin);
MUST_USE bool transaction_read_autocommit(Value value, Autocommit *mode);
/* Commits if there is anything to commit. */
MUST_USE bool transaction_commit(Database *database);
Value connection_commit(Value self, const Arg *args);
Value connection_rollback(Value self, const Arg *args);
Value connection_exit(Value self, const Arg *args);
Value connection_get_isolation_level(Value self);
bool connection_set_isolation_level(Value self, Value level);
Value connection_get_autocommit(Value self);
bool connection_set_autocommit(Value self, Value value);
Value connection_in_transaction(Value self);

/* statement.c. The caller holds the turn. */
MUST_USE bool statement_check_length(const Database *database, size_t length);
Statement *statement_new(Database *database, Value text);
/* From the connection's cache, if it is there. */
Statement *statement_borrow(Connection *connection, Database *database, Value text);
/* Resets a statement and puts it in the cache. Takes the turn itself, and never raises. */
void statement_return_steal(Connection *connection, Statement *statement);
MUST_USE bool statement_bind(Statement *statement, Value parameters);
/* 1 at a row, 0 at the end, or -1 on failure. */
int statement_step(const Database *database, sqlite3_stmt *native);

/* values.c */
typedef struct SqlValue {
    int type; /* such as SQLITE_INTEGER; 0 for a Python value that SQLite has no type for */
    int64_t integer;
    double real;
    const void *data; /* never NULL for a text or a blob */
    size_t length;
    BufferView view;
} SqlValue;

static inline void sql_value_release(SqlValue *value) {
    if (value->view.owner) view_release(&value->view);
}

/* Declares one. Zeroing all of it would cost as much as binding it. */
#define SQL_VALUE(name)                                                                            \
    __attribute__((cleanup(sql_value_release))) SqlValue name;                                     \
    (name).type = 0;                                                                               \
    (name).view.owner = NULL

/* It lasts as long as the Python value. */
MUST_USE bool sql_value_read(SqlValue *result, Value value);
Value sql_value_to_python(sqlite3_value *value);

extern Value sqlite_adapters, sqlite_converters;
/* What the value's adapter makes of it, or the value itself. */
Value adapt_parameter(Value value);
/* The converter for a type's name, or NULL, maybe with nothing raised. */
Value converter_peek(const char *name, size_t length);
extern const NativeDef sqlite_adaptation_functions[];

/* columns.c. The caller holds the turn. */
/* Sets a cursor's description and converters from its statement. */
MUST_USE bool cursor_describe(Cursor *cursor);
/* The row that the statement stands at, as a tuple. */
Value cursor_read_row(const Cursor *cursor);

/* cursor.c */
Value cursor_execute(Value self, const Arg *args);
Value cursor_execute_many(Value self, const Arg *args);
Value cursor_execute_script(Value self, const Arg *args);
Value cursor_new(Value connection);

/* row.c */
Value row_new(Type *type, Value description, Value values);

/* callbacks.c */
extern bool sqlite_reports_callbacks;
Value connection_create_function(Value self, const Arg *args);
Value connection_create_aggregate(Value self, const Arg *args);
Value connection_create_window_function(Value self, const Arg *args);
Value connection_create_collation(Value self, const Arg *args);
Value connection_set_authorizer(Value self, const Arg *args);
Value connection_set_progress_handler(Value self, const Arg *args);
Value connection_set_trace_callback(Value self, const Arg *args);

/* administration.c */
extern const IntConstant sqlite_options[];
Value connection_backup(Value self, const Arg *args);
Value connection_serialize(Value self, const Arg *args);
Value connection_deserialize(Value self, const Arg *args);
Value connection_dump(Value self, const Arg *args);
Value connection_get_limit(Value self, const Arg *args);
Value connection_set_limit(Value self, const Arg *args);
Value connection_get_option(Value self, const Arg *args);
Value connection_set_option(Value self, const Arg *args);
Value connection_enable_extensions(Value self, const Arg *args);
Value connection_load_extension(Value self, const Arg *args);

/* blob.c */
Value connection_open_blob(Value self, const Arg *args);
