/* Opening, sharing and closing a database. */
#include "pyvm/modules/optional/_sqlite3/database.h"
#include "pyvm/runtime/state.h"

#include <limits.h>

__thread Thread *thread_in_sqlite;

static void database_finalize(Value self) {
    database_close((Database *)self);
}

DEFINE_TYPE(sqlite_database_type) = {
    TYPE_HEADER("sqlite3.Database"), .flags = TYPE_COLLECTED,
    .size = sizeof(Database),        .references = FIELDS(Database, functions, on_trace),
    .finalize = database_finalize,
};

Database *database_open(const char *path, bool is_uri, double timeout) {
    OWNED Database *self = object_new(&sqlite_database_type);
    if (!self || !(self->functions = dict_new())) return NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX |
                (is_uri ? SQLITE_OPEN_URI : 0);
    if (!sqlite_check(self, SQLITE_CALL(sqlite3_open_v2(path, &self->native, flags, NULL))))
        return NULL;
    sqlite3_busy_timeout(self->native, (int)fmin(fmax(timeout * 1000, 0), INT_MAX));
    return take(&self);
}

bool database_is_taken(const Database *database) {
    return database->holder && database->holder != current_thread;
}

Database *database_enter(Database *database) {
    if (!retain_object(database)) return NULL;
    if (database->holder != current_thread) latch_hold(&database->turn);
    database->holder = current_thread;
    database->depth++;
    return database;
}

static void handle_detach(Handle *handle) {
    *handle->place = handle->next;
    if (handle->next) handle->next->place = handle->place;
}

/* Freeing an unfinished statement calls its aggregates, so Python code may run. */
static int handle_free(Handle *handle) {
    handle_detach(handle);
    void *native = take(&handle->native);
    int (*free_native)(void *) = handle->free;
    return SQLITE_CALL(free_native(native));
}

static void finish_closing(Database *self) {
    while (self->handles)
        handle_free(self->handles);
    sqlite3 *native = take(&self->native);
    SQLITE_CALL(sqlite3_close_v2(native));
}

void database_leave_variable(Database *const *variable) {
    OWNED Database *self = *variable;
    if (!self) return;
    if (self->depth == 1 && self->is_closed && self->native) finish_closing(self);
    if (--self->depth > 0) return;
    self->holder = NULL;
    latch_release(&self->turn);
}

bool database_check_open(const Database *database) {
    return !database->is_closed ||
           raise_error(sqlite_ProgrammingError, "Cannot operate on a closed database.");
}

Database *database_enter_open(Database *database) {
    ENTERED Database *entered = database_enter(database);
    return database_check_open(entered) ? take(&entered) : NULL;
}

/* A daemon thread that is stopped at exit keeps its turn for good. */
static bool is_out_of_reach(const Database *database) {
    return runtime.is_finalizing && database_is_taken(database);
}

void database_close(Database *database) {
    database->is_closed = true;
    if (is_out_of_reach(database)) return;
    ENTERED Database *entered = database_enter(database);
}

bool database_run(Database *database, const char *sql) {
    return sqlite_check(database,
                        SQLITE_CALL(sqlite3_exec(database->native, sql, NULL, NULL, NULL)));
}

void handle_attach(Handle *handle, Database *database, void *native, int (*free)(void *)) {
    handle->database = retain_object(database);
    if (!native) return;
    handle->native = native;
    handle->free = free;
    handle->place = &database->handles;
    handle->next = database->handles;
    if (handle->next) handle->next->place = &handle->next;
    database->handles = handle;
}

int handle_close(Handle *handle) {
    if (!handle->native) return SQLITE_OK;
    if (is_out_of_reach(handle->database)) {
        handle_detach(handle);
        handle->native = NULL;
        return SQLITE_OK;
    }
    ENTERED Database *database = database_enter(handle->database);
    return handle->native ? handle_free(handle) : SQLITE_OK;
}

void handle_clear(Value self) {
    handle_close((Handle *)self);
    release_object(take(&((Handle *)self)->database));
}

void handle_traverse(Value self, Visit visit, void *context) {
    if (((Handle *)self)->database) visit(as_value(((Handle *)self)->database), context);
}
