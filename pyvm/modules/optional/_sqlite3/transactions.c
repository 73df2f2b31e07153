/* When a connection begins and ends transactions. With autocommit off, one is always open. */
#include "pyvm/modules/optional/_sqlite3/connection.h"
#include "pyvm/objects/core/native/convert.h"

static const char begin_word[] = "BEGIN ";

bool transaction_read_level(Value level, const char **begin) {
    static const char *const statements[] = {"BEGIN ", "BEGIN DEFERRED", "BEGIN IMMEDIATE",
                                             "BEGIN EXCLUSIVE", NULL};
    if (level == NONE) {
        *begin = NULL;
        return true;
    }
    if (!is_str(level)) return raise_error(TypeError, "isolation_level must be str or None");
    const char *text = str_to_c_string(level);
    if (!text) return false;
    for (const char *const *statement = statements; *statement; statement++) {
        if (sqlite3_stricmp(text, *statement + strlen(begin_word)) != 0) continue;
        *begin = *statement;
        return true;
    }
    return raise_error(
        ValueError, "isolation_level string must be '', 'DEFERRED', 'IMMEDIATE', or 'EXCLUSIVE'");
}

bool transaction_read_autocommit(Value value, Autocommit *mode) {
    if (!is_bool(value) && value != small_int(AUTOCOMMIT_LEGACY))
        return raise_error(ValueError, "autocommit must be True, False, or "
                                       "sqlite3.LEGACY_TRANSACTION_CONTROL");
    *mode = value == TRUE ? AUTOCOMMIT_ON : value == FALSE ? AUTOCOMMIT_OFF : AUTOCOMMIT_LEGACY;
    return true;
}

bool transaction_commit(Database *database) {
    return !database_in_transaction(database) || database_run(database, "COMMIT");
}

/* SQLite may have rolled back by itself, after an error. */
static bool end_transaction(Value self, const char *sql) {
    ENTERED Database *database = connection_enter(self);
    if (!database) return false;
    Autocommit mode = as_connection(self)->autocommit;
    if (mode == AUTOCOMMIT_ON) return true;
    if (database_in_transaction(database) && !database_run(database, sql)) return false;
    return mode == AUTOCOMMIT_LEGACY || database_run(database, "BEGIN");
}

Value connection_commit(Value self, const Arg *args) {
    return none_or_failure(end_transaction(self, "COMMIT"));
}

Value connection_rollback(Value self, const Arg *args) {
    return none_or_failure(end_transaction(self, "ROLLBACK"));
}

/* A commit that fails is rolled back, so that it does not keep the database locked. */
Value connection_exit(Value self, const Arg *args) {
    bool has_raised = args[0].value != NONE || args[1].value != NONE || args[2].value != NONE;
    if (!has_raised && end_transaction(self, "COMMIT")) return FALSE;
    Value failure = error_take();
    end_transaction(self, "ROLLBACK");
    if (failure) error_chain_steal(failure);
    return error_pending() ? FAILURE : FALSE;
}

Value connection_get_isolation_level(Value self) {
    const char *begin = as_connection(self)->begin;
    if (!connection_check_open(as_connection(self))) return FAILURE;
    return begin ? str_from(begin + strlen(begin_word)) : NONE;
}

bool connection_set_isolation_level(Value self, Value level) {
    if (!level) return raise_error(AttributeError, "cannot delete attribute");
    return transaction_read_level(level, &as_connection(self)->begin) &&
           (level != NONE || end_transaction(self, "COMMIT"));
}

Value connection_get_autocommit(Value self) {
    Autocommit mode = as_connection(self)->autocommit;
    if (!connection_check(as_connection(self))) return FAILURE;
    return mode == AUTOCOMMIT_LEGACY ? small_int(mode) : bool_from(mode == AUTOCOMMIT_ON);
}

bool connection_set_autocommit(Value self, Value value) {
    if (!value) return raise_error(AttributeError, "cannot delete autocommit attribute");
    if (!transaction_read_autocommit(value, &as_connection(self)->autocommit)) return false;
    ENTERED Database *database = connection_enter(self);
    if (!database) return false;
    if (value == TRUE) return transaction_commit(database);
    return value != FALSE || database_in_transaction(database) || database_run(database, "BEGIN");
}

Value connection_in_transaction(Value self) {
    if (!connection_check_open(as_connection(self))) return FAILURE;
    return bool_from(database_in_transaction(as_connection(self)->database));
}
