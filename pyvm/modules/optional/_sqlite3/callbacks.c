/* Python functions that SQLite calls. An exception cannot pass through the library: it becomes the
 * statement's error, and is shown only after enable_callback_tracebacks(). */
#include "pyvm/modules/optional/_sqlite3/connection.h"

bool sqlite_reports_callbacks;
__thread Value collation_error;

typedef struct Interruption {
    Thread *unlocked; /* if the lock had to be taken */
    Value pending;
} Interruption;

static Interruption callback_start(void) {
    Thread *unlocked = take(&thread_in_sqlite);
    if (unlocked) interpreter_lock(unlocked);
    return (Interruption){unlocked, error_take()};
}

static void callback_end(const Interruption *interruption) {
    error_restore_steal(interruption->pending);
    if (interruption->unlocked) thread_in_sqlite = interpreter_unlock();
}

/* The first statement of a callback. */
#define RESUME_PYTHON                                                                              \
    __attribute__((cleanup(callback_end), unused)) Interruption interruption = callback_start()

static void dismiss_error(Value callback) {
    if (sqlite_reports_callbacks) report_unraisable(callback, NULL);
    error_clear();
}

static void fail(sqlite3_context *context, const char *message) {
    if (error_matches(MemoryError))
        sqlite3_result_error_nomem(context);
    else if (error_matches(OverflowError))
        sqlite3_result_error_toobig(context);
    else
        sqlite3_result_error(context, message, -1);
    dismiss_error(sqlite3_user_data(context));
}

static Value call_with_values(Value callable, int count, sqlite3_value **values) {
    OWNED Value arguments = tuple_new(count);
    for (int index = 0; arguments && index < count; index++)
        if (!(tuple_items(arguments)[index] = sql_value_to_python(values[index]))) return FAILURE;
    return arguments ? value_call(callable, &(Call){tuple_items(arguments), count}) : FAILURE;
}

static bool give_result(sqlite3_context *context, Value result) {
    SQL_VALUE(value);
    if (!sql_value_read(&value, result)) return false;
    switch (value.type) {
    case SQLITE_NULL: sqlite3_result_null(context); break;
    case SQLITE_INTEGER: sqlite3_result_int64(context, value.integer); break;
    case SQLITE_FLOAT: sqlite3_result_double(context, value.real); break;
    case SQLITE_TEXT:
        sqlite3_result_text64(context, value.data, value.length, SQLITE_TRANSIENT, SQLITE_UTF8);
        break;
    case SQLITE_BLOB:
        sqlite3_result_blob64(context, value.data, value.length, SQLITE_TRANSIENT);
        break;
    default:
        return raise_error(sqlite_ProgrammingError,
                           "User-defined functions cannot return '%T' values to SQLite", result);
    }
    return true;
}

static void on_function(sqlite3_context *context, int count, sqlite3_value **values) {
    RESUME_PYTHON;
    OWNED Value result = call_with_values(sqlite3_user_data(context), count, values);
    if (!result || !give_result(context, result))
        fail(context, "user-defined function raised exception");
}

static void fail_method(sqlite3_context *context, const char *name, bool is_defined) {
    char message[80];
    sqlite3_snprintf(sizeof message, message, "user-defined aggregate's '%s' method %s", name,
                     is_defined ? "raised error" : "not defined");
    fail(context, message);
}

/* The instance for this group of rows, made if need be. */
static Value aggregate_peek(sqlite3_context *context) {
    Value *slot = sqlite3_aggregate_context(context, sizeof(Value));
    if (slot && !*slot) *slot = value_call(sqlite3_user_data(context), NO_ARGUMENTS);
    if (!slot) raise_memory_error();
    if (slot && *slot) return *slot;
    fail_method(context, "__init__", true);
    return NULL;
}

/* In place of a count, for a method that takes nothing and gives the result. */
enum { FOR_RESULT = -1 };

static void call_aggregate(sqlite3_context *context, Value instance, Value name, int count,
                           sqlite3_value **values) {
    if (!instance) return;
    OWNED Value method = value_get_attribute(instance, name);
    OWNED Value result = method ? call_with_values(method, values ? count : 0, values) : FAILURE;
    if (!result || (count == FOR_RESULT && !give_result(context, result)))
        fail_method(context, (const char *)as_str(name)->data, method != NULL);
}

static void on_step(sqlite3_context *context, int count, sqlite3_value **values) {
    RESUME_PYTHON;
    call_aggregate(context, aggregate_peek(context), NAME(step), count, values);
}

static void on_inverse(sqlite3_context *context, int count, sqlite3_value **values) {
    RESUME_PYTHON;
    call_aggregate(context, aggregate_peek(context), NAME(inverse), count, values);
}

static void on_value(sqlite3_context *context) {
    RESUME_PYTHON;
    call_aggregate(context, aggregate_peek(context), NAME(value), FOR_RESULT, NULL);
}

/* Without any row there is no instance, and the result is NULL. */
static void on_final(sqlite3_context *context) {
    RESUME_PYTHON;
    Value *slot = sqlite3_aggregate_context(context, 0);
    OWNED Value instance = slot ? take(slot) : NULL;
    call_aggregate(context, instance, NAME(finalize), FOR_RESULT, NULL);
}

/* A collation has no way to fail, so its exception waits until SQLite returns. */
static int on_collation(void *callable, int left_length, const void *left, int right_length,
                        const void *right) {
    if (collation_error) return 0;
    RESUME_PYTHON;
    OWNED Value first = str_from_utf8(left, (size_t)left_length);
    OWNED Value second = first ? str_from_utf8(right, (size_t)right_length) : FAILURE;
    OWNED Value order = second ? value_call(callable, ARGUMENTS(first, second)) : FAILURE;
    if (!order) collation_error = error_take();
    OWNED Value number = order ? value_to_index(order) : NULL;
    error_clear();
    return number ? int_sign(number) : 0;
}

typedef enum { KIND_FUNCTION, KIND_AGGREGATE, KIND_WINDOW, KIND_COLLATION } CallbackKind;

static int declare(sqlite3 *native, CallbackKind kind, const char *name, int count, int flags,
                   Value callable) {
    flags |= SQLITE_UTF8;
    if (kind == KIND_COLLATION)
        return sqlite3_create_collation(native, name, flags, callable,
                                        callable ? on_collation : NULL);
    if (kind == KIND_FUNCTION || !callable)
        return sqlite3_create_function(native, name, count, flags, callable,
                                       callable ? on_function : NULL, NULL, NULL);
    bool slides = kind == KIND_WINDOW;
    return sqlite3_create_window_function(native, name, count, flags, callable, on_step, on_final,
                                          slides ? on_value : NULL, slides ? on_inverse : NULL,
                                          NULL);
}

/* SQLite refuses to replace a function while statements are running, so the old one can go. Its
 * place in the dict is made beforehand, since nothing may fail once SQLite has the new one. */
static Value define(Value self, CallbackKind kind, const char *name, int count, int flags,
                    Value callable) {
    ENTERED Database *database = connection_enter(self);
    OWNED Value key = database ? value_build("sib", name, count, kind == KIND_COLLATION) : FAILURE;
    OWNED Value previous = key ? dict_set_default(database->functions, key, NONE) : FAILURE;
    if (!previous) return FAILURE;
    int status = declare(database->native, kind, name, count, flags, callable);
    if (status == SQLITE_OK)
        return none_or_failure(dict_set(database->functions, key, callable ? callable : NONE));
    if (kind == KIND_COLLATION) return raise_sqlite_error(database, status);
    if (kind == KIND_WINDOW)
        return raise_error(sqlite_ProgrammingError, "%s", sqlite3_errstr(status));
    return raise_error(sqlite_OperationalError, "Error creating %s",
                       kind == KIND_FUNCTION ? "function" : "aggregate");
}

static Value create_function(Value self, const Arg *args) {
    return define(self, KIND_FUNCTION, args[0].text, (int)args[1].integer,
                  args[3].truth ? SQLITE_DETERMINISTIC : 0, args[2].value);
}

static Value create_aggregate(Value self, const Arg *args) {
    return define(self, KIND_AGGREGATE, args[0].text, (int)args[1].integer, 0, args[2].value);
}

Value connection_create_window_function(Value self, const Arg *args) {
    return define(self, KIND_WINDOW, args[0].text, (int)args[1].integer, 0,
                  args[2].value == NONE ? NULL : args[2].value);
}

Value connection_create_collation(Value self, const Arg *args) {
    Value callable = args[1].value == NONE ? NULL : args[1].value;
    if (callable && !value_is_callable(callable))
        return raise_error(TypeError, "parameter must be callable");
    return define(self, KIND_COLLATION, args[0].text, 0, 0, callable);
}

static int on_authorization(void *database, int action, const char *first, const char *second,
                            const char *schema, const char *trigger) {
    RESUME_PYTHON;
    OWNED Value callback = retain_or_none(((Database *)database)->authorizer);
    OWNED Value arguments = value_build("issss", action, first, second, schema, trigger);
    OWNED Value result = arguments ? value_call_unpacked(callback, arguments, NULL) : FAILURE;
    int verdict = SQLITE_DENY;
    if (result && (!is_int(result) || value_to_int32(result, &verdict))) return verdict;
    dismiss_error(callback);
    return SQLITE_DENY;
}

static int on_progress(void *database) {
    RESUME_PYTHON;
    OWNED Value callback = retain_or_none(((Database *)database)->on_progress);
    OWNED Value result = value_call(callback, NO_ARGUMENTS);
    int stops = result ? value_truth(result) : -1;
    if (stops < 0) dismiss_error(callback);
    return stops;
}

/* The statement is shown with its parameters filled in, unless that would be too long. */
static int on_trace(unsigned event, void *database, void *statement, void *sql) {
    RESUME_PYTHON;
    OWNED Value callback = retain_or_none(((Database *)database)->on_trace);
    char *expanded = sqlite3_expanded_sql(statement);
    if (!expanded) {
        raise_error(sqlite_DataError, "Expanded SQL string exceeds the maximum string length");
        dismiss_error(callback);
    }
    OWNED Value text = str_from(expanded ? expanded : sql);
    sqlite3_free(expanded);
    OWNED Value result = text ? value_call(callback, ARGUMENTS(text)) : FAILURE;
    if (!result) dismiss_error(callback);
    return 0;
}

static Value set_authorizer(Value self, const Arg *args) {
    ENTERED Database *database = connection_enter(self);
    if (!database) return FAILURE;
    sqlite3_set_authorizer(database->native, args[0].value == NONE ? NULL : on_authorization,
                           database);
    replace(&database->authorizer, args[0].value);
    return NONE;
}

static Value set_progress_handler(Value self, const Arg *args) {
    ENTERED Database *database = connection_enter(self);
    if (!database) return FAILURE;
    sqlite3_progress_handler(database->native, args[0].value == NONE ? 0 : (int)args[1].integer,
                             on_progress, database);
    replace(&database->on_progress, args[0].value);
    return NONE;
}

static Value set_trace_callback(Value self, const Arg *args) {
    ENTERED Database *database = connection_enter(self);
    if (!database) return FAILURE;
    sqlite3_trace_v2(database->native, args[0].value == NONE ? 0 : SQLITE_TRACE_STMT, on_trace,
                     database);
    replace(&database->on_trace, args[0].value);
    return NONE;
}

static Value call_warning_of_keywords(const NativeDef *method, Value self, const Call *call,
                                      const char *name, int count, const char *parameters) {
    const char *plural = count > 1 ? "s" : "";
    if (call->count < count && call->keywords &&
        !warn(DeprecationWarning, 1,
              "Passing keyword argument%s %s to _sqlite3.Connection.%s() is deprecated. "
              "Parameter%s %s will become positional-only in Python 3.15.",
              plural, parameters, name, plural, parameters))
        return FAILURE;
    OWNED Value function = native_function_new(method, self);
    return function ? value_call(function, call) : FAILURE;
}

/* Defines `connection_NAME`, which warns if one of the first `count` arguments is a keyword. */
#define DEFINE_POSITIONAL(name, signature, count, parameters)                                      \
    Value connection_##name(Value self, const Arg *args) {                                         \
        static const NativeDef method = {#name signature, name};                                   \
        return call_warning_of_keywords(&method, self, args[0].rest, #name, count, parameters);    \
    }

DEFINE_POSITIONAL(create_function,
                  "(name: text, narg: int32, func, *, deterministic: bool = False)", 3,
                  "'name', 'narg' and 'func'")
DEFINE_POSITIONAL(create_aggregate, "(name: text, n_arg: int32, aggregate_class)", 3,
                  "'name', 'n_arg' and 'aggregate_class'")
DEFINE_POSITIONAL(set_authorizer, "(authorizer_callback)", 1, "'authorizer_callback'")
DEFINE_POSITIONAL(set_progress_handler, "(progress_handler, n: int32)", 1, "'progress_handler'")
DEFINE_POSITIONAL(set_trace_callback, "(trace_callback)", 1, "'trace_callback'")
