/* _warnings: the native side of the warnings module. */
#include "pyvm/runtime/reports/warnings.h"

#include "pyvm/objects/api.h"
#include "pyvm/runtime/import/machinery.h"

static Value category_of(Value message, Value given) {
    int is_warning = value_is_instance(message, as_value(Warning));
    if (is_warning < 0) return FAILURE;
    Value category = is_warning      ? as_value(type_of(message))
                     : given == NONE ? as_value(UserWarning)
                                     : given;
    if (value_is_subclass(category, as_value(Warning)) > 0) return retain(category);
    return raise_error(TypeError, "category must be a Warning subclass, not '%T'", category);
}

static Value warnings_warn(Value module, const Arg *args) {
    Value prefixes = tuple_length(args[4].value) > 0 ? args[4].value : NULL;
    for (ssize_t index = 0; prefixes && index < tuple_length(prefixes); index++)
        if (!is_str(tuple_peek(prefixes, index)))
            return raise_error(TypeError, "Found non-str '%T' in skip_file_prefixes.",
                               tuple_peek(prefixes, index));
    ssize_t level = prefixes && args[2].integer < 2 ? 2 : args[2].integer;
    OWNED Value category = category_of(args[0].value, args[1].value);
    return none_or_failure(
        category && warn_from_stack(category, args[0].value, level, args[3].value, prefixes));
}

/* The line as the module's loader gives it, or NULL. */
static Value line_from_loader(Value globals, int line) {
    if (!is_dict(globals))
        return raise_error(TypeError, "module_globals must be a dict, not '%T'", globals);
    OWNED Value find_loader = importlib_external_attribute(NAME(_bless_my_loader));
    OWNED Value loader = find_loader ? value_call(find_loader, ARGUMENTS(globals)) : NULL;
    OWNED Value name = retain_optional(dict_peek_name(globals, NAME(__name__)));
    OWNED Value get_source = NULL;
    if (!loader || !name || value_find_attribute(loader, NAME(get_source), &get_source) <= 0)
        return NULL;
    OWNED Value source = value_call(get_source, ARGUMENTS(name));
    if (!source || source == NONE) return NULL;
    OWNED Value lines = value_call_method(as_value(&str_type), NAME(splitlines), ARGUMENTS(source));
    return lines ? value_get_item(lines, small_int(line - 1)) : FAILURE;
}

static Value warnings_warn_explicit(Value module, const Arg *args) {
    WarningEvent event = {.message = args[0].value,
                          .category = args[1].value,
                          .filename = args[2].value,
                          .line = (int)args[3].integer,
                          .module = args[4].value,
                          .registry = args[5].value,
                          .source = args[7].value};
    OWNED Value line = event.source_line =
        args[6].value ? line_from_loader(args[6].value, event.line) : NULL;
    return none_or_failure(!error_pending() && warning_issue(&event));
}

static Value warnings_filters_mutated(Value module, const Arg *args) {
    warning_filters_changed();
    return NONE;
}

static const NativeDef functions[] = {
    {"warn(message, category=None, stacklevel: index = 1, source: ? = None, *, "
     "skip_file_prefixes: tuple = ())",
     warnings_warn, "Issue a warning, which the filters may show, ignore or raise."},
    {"warn_explicit(message, category, filename: str, lineno: int32, module=?, registry=?, "
     "module_globals: ? = None, source: ? = None)",
     warnings_warn_explicit, "Issue a warning about a given place."},
    {"_filters_mutated()", warnings_filters_mutated, "Forget which warnings have been shown."},
    {0},
};

static bool initialize(Value module) {
    return module_add_steal(module, "filters", retain_optional(warning_filters_peek())) &&
           module_add_steal(module, "_onceregistry",
                            retain_optional(warning_once_registry_peek())) &&
           module_add_steal(module, "_defaultaction", retain(warning_default_action_peek()));
}

DEFINE_MODULE(_warnings) = {
    .name = "_warnings",
    .doc = "Filtering warnings.",
    .functions = functions,
    .initialize = initialize,
};
