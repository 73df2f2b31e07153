/* The functions of sys that a program may replace, and audit hooks. */
#include "pyvm/modules/language/sys/sys.h"
#include "pyvm/runtime/audit.h"
#include "pyvm/runtime/import/import.h"
#include "pyvm/runtime/reports/report.h"
#include "pyvm/runtime/reports/streams.h"
#include "pyvm/runtime/settings/config.h"

/* For text that the stream's encoding cannot carry. */
static bool write_escaped(Value stream, Value text) {
    OWNED Value name = value_get_attribute(stream, NAME(encoding));
    if (name && !is_str(name)) return raise_error(TypeError, "encoding must be a str");
    const char *encoding = name ? str_utf8(name, NULL) : NULL;
    OWNED Value bytes = encoding ? str_encode(text, encoding, "backslashreplace") : NULL;
    OWNED Value escaped =
        bytes ? str_decode(as_bytes(bytes)->data, as_bytes(bytes)->length, encoding, NULL) : NULL;
    return escaped && stream_printf(stream, "%U", escaped);
}

static Value display_hook(Value module, const Arg *args) {
    if (args[0].value == NONE) return NONE;
    OWNED Value builtins = retain_optional(imported_module_peek(NAME(builtins)));
    if (!builtins) return raise_error(RuntimeError, "lost builtins module");
    if (!value_set_attribute(builtins, NAME(_), NONE)) return FAILURE;
    OWNED Value stream = standard_stream(NAME(stdout));
    if (!stream) return raise_error(RuntimeError, "lost sys.stdout");
    OWNED Value text = value_repr(args[0].value);
    if (!text) return FAILURE;
    bool is_written = stream_printf(stream, "%U", text) ||
                      (error_catch(UnicodeEncodeError) && write_escaped(stream, text));
    return none_or_failure(is_written && stream_printf(stream, "\n") &&
                           value_set_attribute(builtins, NAME(_), args[0].value));
}

static Value except_hook(Value module, const Arg *args) {
    Value exception = args[1].value, traceback = args[2].value;
    if (is_exception(exception) && !as_exception(exception)->traceback &&
        !value_set_attribute(exception, NAME(__traceback__), traceback))
        error_clear();
    exception_display(exception, NULL);
    return NONE;
}

static Value find_debugger(const char *dotted_name) {
    const char *dot = strrchr(dotted_name, '.');
    if (dot == dotted_name) return raise_error(ImportError, "no module is named");
    OWNED Value module =
        dot ? str_from_path(dotted_name, (size_t)(dot - dotted_name)) : NAME(builtins);
    const char *module_name = module ? str_utf8(module, NULL) : NULL;
    return module_name ? import_attribute(module_name, dot ? dot + 1 : dotted_name) : FAILURE;
}

static Value breakpoint_hook(Value module, const Arg *args) {
    const char *wish = config_variable("PYTHONBREAKPOINT");
    if (wish && strcmp(wish, "0") == 0) return NONE;
    /* Importing may change the environment under the variable's text. */
    OWNED Value name = wish ? bytes_from(wish, (ssize_t)strlen(wish)) : NULL;
    if (wish && !name) return FAILURE;
    const char *dotted_name = name ? bytes_text(name).data : "pdb.set_trace";
    OWNED Value debugger = find_debugger(dotted_name);
    if (debugger) return value_call(debugger, args[0].rest);
    return none_or_failure(
        (error_catch(ImportError) || error_catch(AttributeError)) &&
        warn(RuntimeWarning, 0, "Ignoring unimportable $PYTHONBREAKPOINT: \"%s\"", dotted_name));
}

/* A hook refuses a newcomer by raising. */
static Value add_audit_hook(Value module, const Arg *args) {
    if (!audit("sys.addaudithook", "")) return none_or_failure(error_catch(Exception));
    return none_or_failure(audit_add_hook(args[0].value));
}

static Value raise_audit_event(Value module, const Arg *args) {
    if (!is_str(args[0].value))
        return raise_error(TypeError, "expected str for argument 1, not '%T'", args[0].value);
    if (!audit_is_active()) return NONE;
    OWNED Value arguments = call_positional_tuple(args[1].rest);
    return none_or_failure(arguments && audit_raise(args[0].value, arguments));
}

const NativeDef sys_hook_functions[] = {
    {"displayhook(object, /)", display_hook, "Print a value as the prompt does, and keep it in _."},
    {"excepthook(exctype, value, traceback, /)", except_hook,
     "Print an exception and its traceback to sys.stderr."},
    {"unraisablehook(unraisable, /)", unraisable_hook,
     "Print an exception that there was no way to raise."},
    {"breakpointhook(... *args, **kwargs)", breakpoint_hook,
     "Start the debugger that PYTHONBREAKPOINT names."},
    {"addaudithook(hook)", add_audit_hook, "Have a function called for each audit event."},
    {"audit(event, /, *args)", raise_audit_event, "Pass an event to the audit hooks."},
    {0},
};
