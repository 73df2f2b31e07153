/* An open SQLite database, and the rules for calling the library.
 *
 * A thread takes the database's turn before it calls SQLite, which therefore needs no mutex of its
 * own. The turn can be taken again from a callback. Closing waits until the outermost turn ends, so
 * whatever Python code does, the database and its handles last while a turn is held. */
#pragma once

#include <sqlite3.h>

#include "pyvm/modules/concurrency/thread/latch.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/threads/lock.h"

typedef struct Database {
    Object header;
    Value functions; /* a dict that owns the functions and collations lent to SQLite */
    Value authorizer, on_progress, on_trace;
    sqlite3 *native;
    struct Handle *handles;
    Latch turn;
    Thread *holder;
    int depth;
    bool is_closed; /* or to be closed when the turn ends */
} Database;

/* The first field of a statement or a blob. Closing the database frees it too. */
typedef struct Handle {
    Object header;
    Database *database;
    void *native; /* NULL once freed */
    int (*free)(void *native);
    struct Handle *next, **place;
} Handle;

Database *database_open(const char *path, bool is_uri, double timeout);
void database_close(Database *database);
MUST_USE bool database_check_open(const Database *database);

/* Waits for the turn, and takes a reference. Passes NULL on. */
Database *database_enter(Database *database);
/* The same, but raises if the database has been closed by then. */
Database *database_enter_open(Database *database);
void database_leave_variable(Database *const *variable);
/* `ENTERED Database *database = database_enter(...);` */
#define ENTERED __attribute__((cleanup(database_leave_variable), unused))
/* Whether taking the turn means waiting for another thread. */
bool database_is_taken(const Database *database);

/* Runs a statement that gives no rows. */
MUST_USE bool database_run(Database *database, const char *sql);

static inline bool database_in_transaction(const Database *database) {
    return !sqlite3_get_autocommit(database->native);
}

void handle_attach(Handle *handle, Database *database, void *native, int (*free)(void *));
/* May be called twice. Returns SQLite's status, since closing may commit. */
int handle_close(Handle *handle);
/* The slots of a handle. */
void handle_traverse(Value self, Visit visit, void *context);
void handle_clear(Value self);

/* Set while this thread is in SQLite without the interpreter lock, which a callback must take. */
extern __thread Thread *thread_in_sqlite;

/* What a collation has raised during the call that this thread is making. */
extern __thread Value collation_error;

/* The result of a call that may take long, made while other threads run. */
#define SQLITE_CALL(call)                                                                          \
    ({                                                                                             \
        thread_in_sqlite = interpreter_unlock();                                                   \
        __auto_type sqlite_result = (call);                                                        \
        interpreter_lock(take(&thread_in_sqlite));                                                 \
        sqlite_result;                                                                             \
    })

/*   name              base */
#define SQLITE_ERRORS(X)                                                                           \
    X(Warning, Exception)                                                                          \
    X(Error, Exception)                                                                            \
    X(InterfaceError, sqlite_Error)                                                                \
    X(DatabaseError, sqlite_Error)                                                                 \
    X(InternalError, sqlite_DatabaseError)                                                         \
    X(OperationalError, sqlite_DatabaseError)                                                      \
    X(ProgrammingError, sqlite_DatabaseError)                                                      \
    X(IntegrityError, sqlite_DatabaseError)                                                        \
    X(DataError, sqlite_DatabaseError)                                                             \
    X(NotSupportedError, sqlite_DatabaseError)

#define DECLARE_ERROR(name, base) extern Type *sqlite_##name;
SQLITE_ERRORS(DECLARE_ERROR)

/* Adds the exception classes to a dict. */
MUST_USE bool sqlite_add_errors(Value dict);
extern const IntConstant sqlite_result_codes[];

/* For a call that gave `status`, with the database's own account if that is about the same error.
 */
COLD void *raise_sqlite_error(const Database *database, int status);

MUST_USE static inline bool sqlite_check(const Database *database, int status) {
    if (collation_error) {
        error_restore_steal(take(&collation_error));
        return false;
    }
    return status == SQLITE_OK || raise_sqlite_error(database, status);
}
