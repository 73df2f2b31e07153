/* Filters warnings and shows them. An ignored warning imports nothing. */
#include "pyvm/runtime/reports/warnings.h"

#include "pyvm/interp/frame.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/runtime/compile.h"
#include "pyvm/runtime/import/import.h"
#include "pyvm/runtime/reports/streams.h"
#include "pyvm/runtime/settings/paths.h"
#include "pyvm/runtime/state.h"

static Value filters, once_registry, default_action;
static int64_t filters_version;

void warning_filters_changed(void) {
    filters_version++;
}

/* 1 and the attribute if the warnings module has been imported and has it. */
static int find_library_attribute(Value name, Value *result) {
    OWNED Value module = retain_optional(imported_module_peek(NAME(warnings)));
    *result = NULL;
    return module ? value_find_attribute(module, name, result) : 0;
}

/* The module's attribute replaces ours, and stays in use if the module goes. */
static bool follow_library(Value *setting, Value name, TypeFlag type, const char *complaint) {
    OWNED Value current = NULL;
    if (find_library_attribute(name, &current) <= 0) return !error_pending();
    if (!has_type_flag(current, type))
        return raise_error(type == TYPE_IS_LIST ? ValueError : TypeError, complaint, current);
    replace(setting, current);
    return true;
}

static Value default_filters(void) {
    OWNED Value list = value_build("[(vvvvi)]", NAME(default), NONE, as_value(DeprecationWarning),
                                   NAME(__main__), 0);
    Type *ignored[] = {DeprecationWarning, PendingDeprecationWarning, ImportWarning,
                       ResourceWarning};
    for (size_t index = 0; list && index < COUNT_OF(ignored); index++)
        if (!list_append_steal(
                list, TUPLE(NAME(ignore), NONE, as_value(ignored[index]), NONE, small_int(0))))
            return FAILURE;
    return take(&list);
}

Value warning_filters_peek(void) {
    return filters ? filters : (filters = default_filters());
}

Value warning_once_registry_peek(void) {
    return once_registry ? once_registry : (once_registry = dict_new());
}

Value warning_default_action_peek(void) {
    return default_action ? default_action : (default_action = NAME(default));
}

/* A pattern is None, a str that must be equal, or a compiled regular expression. */
static int pattern_matches(Value pattern, Value text) {
    if (pattern == NONE) return 1;
    if (is_exact_str(pattern)) return value_equal(pattern, text);
    return value_truth_steal(value_call_method(pattern, NAME(match), ARGUMENTS(text)));
}

enum { FILTER_ACTION, FILTER_MESSAGE, FILTER_CATEGORY, FILTER_MODULE, FILTER_LINE, FILTER_SIZE };

static int filter_matches(Value filter, const WarningEvent *event, Value text) {
    const Value *part = tuple_items(filter);
    ssize_t line;
    if (!is_str(part[FILTER_ACTION])) {
        raise_error(TypeError, "action must be a string, not '%T'", part[FILTER_ACTION]);
        return -1;
    }
    int message = pattern_matches(part[FILTER_MESSAGE], text);
    int module = message < 0 ? -1 : pattern_matches(part[FILTER_MODULE], event->module);
    int category = module < 0 ? -1 : value_is_subclass(event->category, part[FILTER_CATEGORY]);
    if (category < 0 || !value_to_ssize(part[FILTER_LINE], OverflowError, &line)) return -1;
    return message && module && category && (line == 0 || line == event->line);
}

/* The action, with the filter that chose it, if one did, in `*chosen`. */
static Value choose_action(const WarningEvent *event, Value text, Value *chosen) {
    if (!follow_library(&filters, NAME(filters), TYPE_IS_LIST, "_warnings.filters must be a list"))
        return FAILURE;
    OWNED Value list = retain_optional(warning_filters_peek());
    for (ssize_t index = 0; list && index < list_length(list); index++) {
        replace(chosen, list_peek(list, index));
        if (!is_tuple(*chosen) || tuple_length(*chosen) != FILTER_SIZE)
            return raise_error(ValueError, "_warnings.filters item %zd isn't a 5-tuple", index);
        int matches = filter_matches(*chosen, event, text);
        if (matches) return matches < 0 ? FAILURE : retain(tuple_peek(*chosen, FILTER_ACTION));
    }
    replace(chosen, NULL);
    return list && follow_library(&default_action, NAME(defaultaction), TYPE_IS_STR,
                                  "_warnings.defaultaction must be a string, not '%T'")
               ? retain(warning_default_action_peek())
               : FAILURE;
}

/* 1 if the registry has seen this key since the filters last changed. */
static int has_seen(Value registry, Value key) {
    Value version = small_int(filters_version);
    if (dict_peek_name(registry, NAME(version)) != version) {
        dict_clear(registry);
        return dict_set(registry, NAME(version), version) ? 0 : -1;
    }
    OWNED Value mark = retain_optional(dict_peek(registry, key));
    return mark ? value_truth(mark) : -error_pending();
}

/* The same, and it is seen from now on. A NULL key means that making it failed. */
static int see_steal(Value registry, Value key) {
    OWNED Value held = key;
    int seen = key ? has_seen(registry, key) : -1;
    return seen == 0 && !dict_set(registry, key, TRUE) ? -1 : seen;
}

/* 1 if an action other than "error", "ignore" and "always" holds the warning back. */
static int is_repeat(const WarningEvent *event, Value action, Value text, Value filter) {
    if (str_equal_ascii(action, "default")) return 0;
    if (str_equal_ascii(action, "module"))
        return event->registry
                   ? see_steal(event->registry, TUPLE(text, event->category, small_int(0)))
                   : 0;
    if (!str_equal_ascii(action, "once")) {
        raise_error(RuntimeError, "Unrecognized action (%R) in warnings.filters:\n %R", action,
                    filter ? filter : NONE);
        return -1;
    }
    if (!event->registry && !follow_library(&once_registry, NAME(onceregistry), TYPE_IS_DICT,
                                            "_warnings.onceregistry must be a dict, not '%T'"))
        return -1;
    OWNED Value registry =
        retain_optional(event->registry ? event->registry : warning_once_registry_peek());
    return registry ? see_steal(registry, TUPLE(text, event->category)) : -1;
}

static bool show_natively(const WarningEvent *event, Value text) {
    OWNED Value stream = standard_stream(NAME(stderr));
    OWNED Value name = value_get_attribute(event->category, NAME(__name__));
    if (stream && name &&
        stream_printf(stream, "%U:%d: %S: %S\n", event->filename, event->line, name, text)) {
        OWNED Value line = event->source_line ? retain(event->source_line)
                                              : source_file_line(event->filename, event->line);
        OWNED Value bare = line ? value_call_method(line, NAME(strip), NO_ARGUMENTS) : NULL;
        if (bare && stream_printf(stream, "  %S\n", bare)) return true;
    }
    error_clear();
    return true;
}

static bool show(const WarningEvent *event, Value text) {
    /* Only the library can say where the source of a ResourceWarning was allocated. */
    if (event->source && library_is_present() && !runtime.is_finalizing) {
        release(import_module("warnings"));
        if (error_pending() && !error_catch(ImportError)) return false;
    }
    OWNED Value function = NULL;
    OWNED Value class = NULL;
    int found = find_library_attribute(NAME(_showwarnmsg), &function);
    if (found <= 0) return found == 0 && show_natively(event, text);
    if (!value_is_callable(function))
        return raise_error(TypeError, "warnings._showwarnmsg() must be set to a callable");
    if (find_library_attribute(NAME(WarningMessage), &class) == 0)
        raise_error(RuntimeError, "unable to get warnings.WarningMessage");
    OWNED Value record =
        class ? value_call(class, ARGUMENTS(event->message, event->category, event->filename,
                                            small_int(event->line), NONE, NONE,
                                            event->source ? event->source : NONE))
              : NULL;
    return record && discard_steal(value_call(function, ARGUMENTS(record)));
}

static bool raise_warning(Value warning) {
    if (is_exception(warning)) return raise_exception_steal(retain(warning));
    return raise_error(TypeError, "exceptions must derive from BaseException");
}

/* The event's message is now a warning object, and its module is known. */
static bool apply_filters(const WarningEvent *event, Value text) {
    OWNED Value key = TUPLE(text, event->category, small_int(event->line));
    int seen = !key ? -1 : event->registry ? has_seen(event->registry, key) : 0;
    if (seen) return seen > 0;
    OWNED Value filter = NULL;
    OWNED Value action = choose_action(event, text, &filter);
    if (!action) return false;
    if (str_equal_ascii(action, "error")) return raise_warning(event->message);
    if (str_equal_ascii(action, "ignore")) return true;
    if (!str_equal_ascii(action, "always") && !str_equal_ascii(action, "all")) {
        if (event->registry && !dict_set(event->registry, key, TRUE)) return false;
        int held_back = is_repeat(event, action, text, filter);
        if (held_back) return held_back > 0;
    }
    return show(event, text);
}

static Value module_from_filename(Value filename) {
    if (str_length(filename) == 0) return LITERAL("<unknown>");
    return value_call_method(filename, NAME(removesuffix), ARGUMENTS(LITERAL(".py")));
}

bool warning_issue(const WarningEvent *given) {
    WarningEvent event = *given;
    /* Late in the shutdown a module's name is None, and so may its filters be. */
    if (event.module == NONE) return true;
    if (event.registry == NONE) event.registry = NULL;
    if (event.registry && !is_dict(event.registry))
        return raise_error(TypeError, "'registry' must be a dict or None");
    OWNED Value module = event.module =
        given->module ? retain(given->module) : module_from_filename(event.filename);
    int is_warning = module ? value_is_instance(event.message, as_value(Warning)) : -1;
    if (is_warning < 0) return false;
    if (is_warning) event.category = as_value(type_of(event.message));
    OWNED Value text = is_warning ? value_str(given->message) : retain(given->message);
    OWNED Value warning = event.message =
        is_warning ? retain(given->message) : value_call(event.category, ARGUMENTS(text));
    return text && warning && apply_filters(&event, text);
}

bool warn_at(Type *category, Value message, Value filename, int line) {
    return warning_issue(&(WarningEvent){as_value(category), message, filename, line});
}

static bool contains(Value text, Value part) {
    return str_find(text, part, 0, str_length(text)) >= 0;
}

static bool is_import_machinery(const Frame *frame) {
    Value filename = frame_code(frame)->filename;
    return contains(filename, NAME(importlib)) && contains(filename, NAME(_bootstrap));
}

static bool is_skipped(const Frame *frame, Value prefixes) {
    Value filename = frame_code(frame)->filename;
    for (ssize_t index = 0; prefixes && index < tuple_length(prefixes); index++) {
        Value prefix = tuple_peek(prefixes, index);
        if (str_length(prefix) <= str_length(filename) &&
            str_find(filename, prefix, 0, str_length(prefix)) == 0)
            return true;
    }
    return is_import_machinery(frame);
}

static const Frame *blamed_frame(ssize_t level, Value prefixes) {
    Frame *frame = thread_frame(current_thread);
    bool skips = frame && !is_import_machinery(frame);
    while (--level > 0 && frame)
        do
            frame = frame_caller(frame);
        while (skips && frame && is_skipped(frame, prefixes));
    return frame;
}

bool warn_from_stack(Value category, Value message, ssize_t level, Value source, Value prefixes) {
    const Frame *frame = blamed_frame(level, prefixes);
    OWNED Value globals = retain(frame ? frame->function->globals : runtime.sys);
    OWNED Value filename = retain(frame ? frame_code(frame)->filename : LITERAL("<sys>"));
    int line = frame ? frame_line(frame) : 0;
    if (!dict_peek_name(globals, NAME(__warningregistry__)) &&
        !dict_set_steal(globals, NAME(__warningregistry__), dict_new()))
        return false;
    OWNED Value registry = retain_optional(dict_peek_name(globals, NAME(__warningregistry__)));
    Value name = dict_peek_name(globals, NAME(__name__));
    OWNED Value module =
        retain(name && (name == NONE || is_str(name)) ? name : LITERAL("<string>"));
    return warning_issue(
        &(WarningEvent){category, message, filename, line, module, registry, source});
}

bool warn(Type *category, int stack_level, const char *format, ...) {
    OWNED Value message = FORMAT_MESSAGE(format);
    return message && warn_from_stack(as_value(category), message, stack_level, NULL, NULL);
}
