/* _sqlite3: connect(), and the module's constants. */
#include "pyvm/modules/optional/_sqlite3/connection.h"

enum { FACTORY_POSITION = 5 };

/* The factory gets all the arguments, itself among them. */
static Value sqlite_connect(Value module, const Arg *args) {
    const Call *call = args[0].rest;
    if (!connection_warn_of_positions(call, "sqlite3.connect")) return FAILURE;
    OWNED Value keywords = call_keyword_dict(call);
    if (!keywords) return FAILURE;
    Value factory = call->count > FACTORY_POSITION ? call->items[FACTORY_POSITION]
                                                   : dict_peek_name(keywords, NAME(factory));
    return value_call(factory ? factory : as_value(&sqlite_connection_type), call);
}

static Value is_complete_statement(Value module, const Arg *args) {
    return bool_from(sqlite3_complete(args[0].text));
}

static Value enable_callback_tracebacks(Value module, const Arg *args) {
    sqlite_reports_callbacks = args[0].integer != 0;
    return NONE;
}

static const NativeDef functions[] = {
    {"connect(...)", sqlite_connect,
     "connect(database, *, timeout=5.0, detect_types=0, isolation_level='', "
     "check_same_thread=True, factory=Connection, cached_statements=128, uri=False, "
     "autocommit=LEGACY_TRANSACTION_CONTROL): open a database."},
    {"complete_statement(statement: text)", is_complete_statement,
     "Say whether a text ends with a whole statement."},
    {"enable_callback_tracebacks(enable: int32, /)", enable_callback_tracebacks,
     "Choose whether the exceptions of callbacks are shown."},
    {0},
};

static const IntConstant constants[] = {
    {"LEGACY_TRANSACTION_CONTROL", AUTOCOMMIT_LEGACY},
    INT_CONSTANT(PARSE_DECLTYPES),
    INT_CONSTANT(PARSE_COLNAMES),
    INT_CONSTANT(SQLITE_DENY),
    INT_CONSTANT(SQLITE_IGNORE),
    INT_CONSTANT(SQLITE_CREATE_INDEX),
    INT_CONSTANT(SQLITE_CREATE_TABLE),
    INT_CONSTANT(SQLITE_CREATE_TEMP_INDEX),
    INT_CONSTANT(SQLITE_CREATE_TEMP_TABLE),
    INT_CONSTANT(SQLITE_CREATE_TEMP_TRIGGER),
    INT_CONSTANT(SQLITE_CREATE_TEMP_VIEW),
    INT_CONSTANT(SQLITE_CREATE_TRIGGER),
    INT_CONSTANT(SQLITE_CREATE_VIEW),
    INT_CONSTANT(SQLITE_DELETE),
    INT_CONSTANT(SQLITE_DROP_INDEX),
    INT_CONSTANT(SQLITE_DROP_TABLE),
    INT_CONSTANT(SQLITE_DROP_TEMP_INDEX),
    INT_CONSTANT(SQLITE_DROP_TEMP_TABLE),
    INT_CONSTANT(SQLITE_DROP_TEMP_TRIGGER),
    INT_CONSTANT(SQLITE_DROP_TEMP_VIEW),
    INT_CONSTANT(SQLITE_DROP_TRIGGER),
    INT_CONSTANT(SQLITE_DROP_VIEW),
    INT_CONSTANT(SQLITE_INSERT),
    INT_CONSTANT(SQLITE_PRAGMA),
    INT_CONSTANT(SQLITE_READ),
    INT_CONSTANT(SQLITE_SELECT),
    INT_CONSTANT(SQLITE_TRANSACTION),
    INT_CONSTANT(SQLITE_UPDATE),
    INT_CONSTANT(SQLITE_ATTACH),
    INT_CONSTANT(SQLITE_DETACH),
    INT_CONSTANT(SQLITE_ALTER_TABLE),
    INT_CONSTANT(SQLITE_REINDEX),
    INT_CONSTANT(SQLITE_ANALYZE),
    INT_CONSTANT(SQLITE_CREATE_VTABLE),
    INT_CONSTANT(SQLITE_DROP_VTABLE),
    INT_CONSTANT(SQLITE_FUNCTION),
    INT_CONSTANT(SQLITE_SAVEPOINT),
    INT_CONSTANT(SQLITE_RECURSIVE),
    INT_CONSTANT(SQLITE_LIMIT_LENGTH),
    INT_CONSTANT(SQLITE_LIMIT_SQL_LENGTH),
    INT_CONSTANT(SQLITE_LIMIT_COLUMN),
    INT_CONSTANT(SQLITE_LIMIT_EXPR_DEPTH),
    INT_CONSTANT(SQLITE_LIMIT_COMPOUND_SELECT),
    INT_CONSTANT(SQLITE_LIMIT_VDBE_OP),
    INT_CONSTANT(SQLITE_LIMIT_FUNCTION_ARG),
    INT_CONSTANT(SQLITE_LIMIT_ATTACHED),
    INT_CONSTANT(SQLITE_LIMIT_LIKE_PATTERN_LENGTH),
    INT_CONSTANT(SQLITE_LIMIT_VARIABLE_NUMBER),
    INT_CONSTANT(SQLITE_LIMIT_TRIGGER_DEPTH),
    INT_CONSTANT(SQLITE_LIMIT_WORKER_THREADS),
    {0},
};

/* As the DB-API counts: threads may share everything, or nothing. */
static int thread_safety(void) {
    return sqlite3_threadsafe() ? 3 : 0;
}

static bool initialize(Value module) {
    int status = sqlite3_initialize();
    if (status != SQLITE_OK) return raise_error(ImportError, "%s", sqlite3_errstr(status));
    replace_steal(&sqlite_adapters, dict_new());
    replace_steal(&sqlite_converters, dict_new());
    return module_add_steal(module, "adapters", retain_optional(sqlite_adapters)) &&
           module_add_steal(module, "converters", retain_optional(sqlite_converters)) &&
           sqlite_add_errors(module_dict_peek(module)) &&
           module_add_functions(module, sqlite_adaptation_functions) &&
           module_add_constants(module, sqlite_result_codes) &&
           module_add_constants(module, sqlite_options) &&
           module_add_steal(module, "threadsafety", small_int(thread_safety())) &&
           module_add_steal(module, "sqlite_version", str_from(sqlite3_libversion())) &&
           module_add_steal(module, "_deprecated_version", str_from("2.6.0"));
}

static Type *const types[] = {&sqlite_connection_type, &sqlite_cursor_type,   &sqlite_row_type,
                              &sqlite_blob_type,       &sqlite_protocol_type, NULL};

DEFINE_MODULE(_sqlite3) = {
    .name = "_sqlite3",
    .doc = "The native part of the sqlite3 module.",
    .functions = functions,
    .types = types,
    .constants = constants,
    .initialize = initialize,
};
