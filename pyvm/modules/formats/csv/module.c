/* _csv: the module, and its register of dialects. */
#include "pyvm/modules/formats/csv/csv.h"

Type *csv_error;
int64_t csv_field_limit = 128 * 1024;
static Value dialects;

static Value raise_unknown_dialect(void) {
    return error_pending() ? FAILURE : raise_error(csv_error, "unknown dialect");
}

Value dialect_named(Value name) {
    Value dialect = dict_peek(dialects, name);
    return dialect ? retain(dialect) : raise_unknown_dialect();
}

/* The dialect that all but the first argument describe. */
static Dialect *dialect_of_rest(const Call *call, const char *function) {
    if (call->count < 1 || call->count > 2)
        return raise_error(TypeError, "%s expected at %s, got %zd", function,
                           call->count ? "most 2 arguments" : "least 1 argument", call->count);
    return dialect_from_call(ARGUMENTS_AFTER_FIRST(call));
}

static Value csv_reader(Value module, const Arg *args) {
    OWNED Dialect *dialect = dialect_of_rest(args[0].rest, "reader");
    return dialect ? csv_reader_new(args[0].rest->items[0], dialect) : FAILURE;
}

static Value csv_writer(Value module, const Arg *args) {
    OWNED Dialect *dialect = dialect_of_rest(args[0].rest, "writer");
    return dialect ? csv_writer_new(args[0].rest->items[0], dialect) : FAILURE;
}

static Value csv_register(Value module, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count > 0 && !is_str(call->items[0]))
        return raise_error(TypeError, "dialect name must be a string");
    OWNED Dialect *dialect = dialect_of_rest(call, "register_dialect");
    return none_or_failure(dialect && dict_set(dialects, call->items[0], as_value(dialect)));
}

static Value csv_unregister(Value module, const Arg *args) {
    return dict_pop(dialects, args[0].value, NULL) > 0 ? NONE : raise_unknown_dialect();
}

static Value csv_get_dialect(Value module, const Arg *args) {
    return dialect_named(args[0].value);
}

static Value csv_list_dialects(Value module, const Arg *args) {
    return dict_keys(dialects);
}

static Value csv_field_size_limit(Value module, const Arg *args) {
    int64_t old = csv_field_limit, limit = old;
    Value given = args[0].value;
    if (given && !is_exact_int(given)) return raise_error(TypeError, "limit must be an integer");
    if (given && !value_to_int64(given, &limit)) return FAILURE;
    csv_field_limit = limit;
    return int_from(old);
}

static const NativeDef functions[] = {
    {"reader(... iterable, /, dialect='excel', **fmtparams)", csv_reader,
     "Return an iterator over the rows in an iterable of lines."},
    {"writer(... fileobj, /, dialect='excel', **fmtparams)", csv_writer,
     "Return an object that writes rows to a file."},
    {"register_dialect(... name, /, dialect='excel', **fmtparams)", csv_register,
     "Give a name to a dialect."},
    {"unregister_dialect(name)", csv_unregister, "Forget the dialect with a name."},
    {"get_dialect(name)", csv_get_dialect, "Return the dialect with a name."},
    {"list_dialects()", csv_list_dialects, "Return the names of the dialects."},
    {"field_size_limit(new_limit=?)", csv_field_size_limit,
     "Return the most characters that a field may have, and set it if one is given."},
    {0},
};

static const IntConstant constants[] = {
    INT_CONSTANT(QUOTE_MINIMAL),
    INT_CONSTANT(QUOTE_ALL),
    INT_CONSTANT(QUOTE_NONNUMERIC),
    INT_CONSTANT(QUOTE_NONE),
    INT_CONSTANT(QUOTE_STRINGS),
    INT_CONSTANT(QUOTE_NOTNULL),
    {0},
};

static bool initialize(Value module) {
    if (!dialects) dialects = dict_new();
    return dialects && module_add_exception(module, &csv_error, "_csv.Error", Exception, NULL) &&
           module_add_steal(module, "_dialects", retain(dialects)) &&
           module_add_steal(module, "Reader", retain_object(&csv_reader_type)) &&
           module_add_steal(module, "Writer", retain_object(&csv_writer_type));
}

static Type *const types[] = {&csv_dialect_type, NULL};

DEFINE_MODULE(csv) = {
    .name = "_csv",
    .doc = "Reading and writing tables of delimited text.",
    .functions = functions,
    .types = types,
    .constants = constants,
    .initialize = initialize,
};
