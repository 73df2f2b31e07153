/* Methods of a connection that act on the database as a whole. */
#include "pyvm/modules/optional/_sqlite3/connection.h"

#include <limits.h>

static bool is_contention(int status) {
    return status == SQLITE_BUSY || status == SQLITE_LOCKED;
}

static bool report_progress(Value callback, int status, sqlite3_backup *backup) {
    if (!callback) return true;
    return discard_steal(value_call(
        callback, ARGUMENTS(small_int(status), small_int(sqlite3_backup_remaining(backup)),
                            small_int(sqlite3_backup_pagecount(backup)))));
}

static bool copy_pages(sqlite3_backup *backup, int pages, Value callback, double pause) {
    for (;;) {
        int status = SQLITE_CALL(sqlite3_backup_step(backup, pages ? pages : -1));
        if (!report_progress(callback, status, backup) || !signals_check()) return false;
        if (is_contention(status))
            SQLITE_CALL(sqlite3_sleep((int)fmin(fmax(pause * 1000, 0), INT_MAX / 1000.0)));
        else if (status != SQLITE_OK)
            return true;
    }
}

Value connection_backup(Value self, const Arg *args) {
    if (!is_instance(args[0].value, &sqlite_connection_type))
        return raise_error(TypeError,
                           "backup() argument 'target' must be sqlite3.Connection, not %T",
                           args[0].value);
    ENTERED Database *source = connection_enter(self);
    ENTERED Database *target = source ? connection_enter(args[0].value) : NULL;
    if (!target) return FAILURE;
    if (target == source)
        return raise_error(ValueError, "target cannot be the same connection instance");
    if (args[2].value && !value_is_callable(args[2].value))
        return raise_error(TypeError, "progress argument must be a callable");
    sqlite3_backup *backup =
        SQLITE_CALL(sqlite3_backup_init(target->native, "main", source->native, args[3].text));
    if (!backup) return raise_sqlite_error(target, sqlite3_errcode(target->native));
    bool succeeded = copy_pages(backup, (int)args[1].integer, args[2].value, args[4].real);
    int status = SQLITE_CALL(sqlite3_backup_finish(backup));
    return none_or_failure(succeeded && sqlite_check(target, status));
}

Value connection_serialize(Value self, const Arg *args) {
    ENTERED Database *database = connection_enter(self);
    if (!database) return FAILURE;
    sqlite3_int64 size;
    uint8_t *data = SQLITE_CALL(sqlite3_serialize(database->native, args[0].text, &size, 0));
    if (!data)
        return raise_error(sqlite_OperationalError, "unable to serialize '%s'", args[0].text);
    Value bytes = bytes_from(data, size);
    sqlite3_free(data);
    return bytes;
}

/* SQLite would pull the pages from under a statement or a backup that is under way. */
Value connection_deserialize(Value self, const Arg *args) {
    ENTERED Database *database = connection_enter(self);
    if (!database) return FAILURE;
    bool is_in_use = database->depth > 1;
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(database->native, each));)
        is_in_use |= sqlite3_stmt_busy(each);
    if (is_in_use) return raise_sqlite_error(database, SQLITE_BUSY);
    ssize_t size = args[0].view->length;
    uint8_t *copy = sqlite3_malloc64((sqlite3_uint64)size);
    if (!copy) return raise_memory_error();
    memcpy(copy, args[0].view->data, (size_t)size);
    unsigned flags = SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE;
    return none_or_failure(sqlite_check(
        database,
        SQLITE_CALL(sqlite3_deserialize(database->native, args[1].text, copy, size, size, flags))));
}

Value connection_dump(Value self, const Arg *args) {
    if (!connection_check_open(as_connection(self))) return FAILURE;
    OWNED Value dump = import_attribute("sqlite3.dump", "_iterdump");
    OWNED Value keywords = dump ? value_build("{sv}", "filter", args[0].value) : FAILURE;
    return keywords ? value_call_with_keywords(dump, ARGUMENTS(self), keywords) : FAILURE;
}

Value connection_set_limit(Value self, const Arg *args) {
    ENTERED Database *database = connection_enter(self);
    if (!database) return FAILURE;
    int previous = sqlite3_limit(database->native, (int)args[0].integer, (int)args[1].integer);
    if (previous < 0) return raise_error(sqlite_ProgrammingError, "'category' is out of bounds");
    return small_int(previous);
}

Value connection_get_limit(Value self, const Arg *args) {
    return connection_set_limit(self, (Arg[]){args[0], {.integer = -1}});
}

/* Those that take a truth value. Any other would misread its arguments. */
const IntConstant sqlite_options[] = {
    INT_CONSTANT(SQLITE_DBCONFIG_ENABLE_FKEY),
    INT_CONSTANT(SQLITE_DBCONFIG_ENABLE_TRIGGER),
    INT_CONSTANT(SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER),
    INT_CONSTANT(SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION),
    INT_CONSTANT(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE),
    INT_CONSTANT(SQLITE_DBCONFIG_ENABLE_QPSG),
    INT_CONSTANT(SQLITE_DBCONFIG_TRIGGER_EQP),
    INT_CONSTANT(SQLITE_DBCONFIG_RESET_DATABASE),
    INT_CONSTANT(SQLITE_DBCONFIG_DEFENSIVE),
    INT_CONSTANT(SQLITE_DBCONFIG_WRITABLE_SCHEMA),
    INT_CONSTANT(SQLITE_DBCONFIG_DQS_DDL),
    INT_CONSTANT(SQLITE_DBCONFIG_DQS_DML),
    INT_CONSTANT(SQLITE_DBCONFIG_LEGACY_ALTER_TABLE),
    INT_CONSTANT(SQLITE_DBCONFIG_ENABLE_VIEW),
    INT_CONSTANT(SQLITE_DBCONFIG_LEGACY_FILE_FORMAT),
    INT_CONSTANT(SQLITE_DBCONFIG_TRUSTED_SCHEMA),
    {0},
};

/* The option's state afterwards, or -1 on failure. A negative setting changes nothing. */
static int configure(Value self, int option, int setting) {
    ENTERED Database *database = connection_enter(self);
    if (!database) return -1;
    const IntConstant *known = sqlite_options;
    while (known->name && known->number != option)
        known++;
    int state = -1;
    if (!known->name)
        raise_error(ValueError, "unknown config 'op': %d", option);
    else if (!sqlite_check(database, sqlite3_db_config(database->native, option, setting, &state)))
        return -1;
    return state;
}

Value connection_get_option(Value self, const Arg *args) {
    return bool_or_failure(configure(self, (int)args[0].integer, -1));
}

Value connection_set_option(Value self, const Arg *args) {
    int state = configure(self, (int)args[0].integer, args[1].truth);
    if (state < 0) return FAILURE;
    return state == args[1].truth ? NONE
                                  : raise_error(sqlite_OperationalError, "Unable to set config");
}

Value connection_enable_extensions(Value self, const Arg *args) {
    if (!audit("sqlite3.enable_load_extension", "vb", self, args[0].truth)) return FAILURE;
    ENTERED Database *database = connection_enter(self);
    return none_or_failure(
        database &&
        sqlite_check(database, sqlite3_enable_load_extension(database->native, args[0].truth)));
}

Value connection_load_extension(Value self, const Arg *args) {
    if (!audit("sqlite3.load_extension", "vs", self, args[0].text)) return FAILURE;
    ENTERED Database *database = connection_enter(self);
    if (!database) return FAILURE;
    char *message = NULL;
    int status = sqlite3_load_extension(database->native, args[0].text, args[1].text, &message);
    if (status != SQLITE_OK)
        raise_error(sqlite_OperationalError, "%s", message ? message : sqlite3_errstr(status));
    sqlite3_free(message);
    return none_or_failure(status == SQLITE_OK);
}
