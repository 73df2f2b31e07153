/* Uncaught and unraisable exceptions. */
#include "pyvm/runtime/reports/report.h"

#include <stdio.h>
#include <stdlib.h>

#include "pyvm/interp/traceback.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/tuple/struct_sequence.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/runtime/program/shutdown.h"
#include "pyvm/runtime/reports/display.h"
#include "pyvm/runtime/reports/streams.h"
#include "pyvm/runtime/settings/paths.h"
#include "pyvm/runtime/state.h"

/* The library's report has carets, suggestions and colour. It always writes to sys.stderr. */
static bool display_by_library(Value exception, Value stream) {
    if (!library_is_present() || !is_exception(exception) ||
        stream != sys_attribute_peek(NAME(stderr)))
        return false;
    OWNED Value result =
        import_and_call("traceback", "_print_exception_bltin", ARGUMENTS(exception));
    error_clear();
    return result != NULL;
}

static void report_without_memory(Value exception) {
    fprintf(stderr, "%s (out of memory for its report)\n", type_of(exception)->name);
}

void exception_display(Value exception, Value chosen) {
    OWNED Value stream = retain_optional(chosen ? chosen : sys_attribute_peek(NAME(stderr)));
    if (stream == NONE) return;
    if (!stream || !display_by_library(exception, stream)) {
        OWNED Value report = exception_report(exception);
        if (!report)
            report_without_memory(exception);
        else if (!(stream && stream_printf(stream, "%U", report)))
            error_stream_printf("%Ulost sys.stderr\n", report);
    }
    error_clear();
    if (stream && !stream_flush(stream)) error_clear();
}

static void end_if_exit(void) {
    if (error_matches(SystemExit) && !runtime.stays_interactive)
        exit(runtime_finish(system_exit_status()));
}

static void keep_as_last(Value exception, Value type, Value traceback) {
    if (!dict_set(runtime.sys, NAME(last_exc), exception) ||
        !dict_set(runtime.sys, NAME(last_type), type) ||
        !dict_set(runtime.sys, NAME(last_value), exception) ||
        !dict_set(runtime.sys, NAME(last_traceback), traceback))
        error_clear();
}

static void report_failed_hook(Value original) {
    end_if_exit();
    OWNED Value failure = error_take();
    error_stream_printf("Error in sys.excepthook:\n");
    exception_display(failure, NULL);
    error_stream_printf("\nOriginal exception was:\n");
    exception_display(original, NULL);
}

void report_uncaught(void) {
    end_if_exit();
    OWNED Value exception = error_take();
    OWNED Value type = retain_object(type_of(exception));
    OWNED Value traceback = retain_or_none(as_exception(exception)->traceback);
    keep_as_last(exception, type, traceback);
    OWNED Value hook = retain_optional(sys_attribute_peek(NAME(excepthook)));
    if (!audit("sys.excepthook", "vvvv", hook, type, exception, traceback)) {
        if (error_catch(RuntimeError)) return;
        report_unraisable(NULL, "Exception ignored in audit hook");
    }
    if (!hook) {
        error_stream_printf("sys.excepthook is missing\n");
        exception_display(exception, NULL);
        return;
    }
    OWNED Value result = value_call(hook, ARGUMENTS(type, exception, traceback));
    if (!result) report_failed_hook(exception);
}

DEFINE_STRUCT_SEQUENCE(unraisable_type, "UnraisableHookArgs",
                       "What sys.unraisablehook is told about an exception.",
                       .fields = "exc_type exc_value exc_traceback err_msg object");

enum { FIELD_TYPE, FIELD_VALUE, FIELD_TRACEBACK, FIELD_MESSAGE, FIELD_CULPRIT };

static bool write_heading(Value stream, Value message, Value culprit) {
    if (culprit == NONE) return message == NONE || stream_printf(stream, "%S:\n", message);
    OWNED Value text = value_repr(culprit);
    error_clear();
    return stream_printf(stream, "%S: %U\n",
                         message != NONE ? message : LITERAL("Exception ignored in"),
                         text ? text : LITERAL("<object repr() failed>"));
}

static bool write_summary(Value stream, Value type, Value exception) {
    if (type == NONE) return true;
    OWNED Value label = exception_class_label(type);
    if (!label || exception == NONE) return label && stream_printf(stream, "%U\n", label);
    OWNED Value text = value_str(exception);
    error_clear();
    return stream_printf(stream, "%U: %U\n", label,
                         text ? text : LITERAL("<exception str() failed>"));
}

static bool write_unraisable(Value details) {
    const Value *field = tuple_items(details);
    OWNED Value stream = standard_stream(NAME(stderr));
    if (!stream) return true;
    if (!write_heading(stream, field[FIELD_MESSAGE], field[FIELD_CULPRIT])) return false;
    OWNED Value entries = traceback_report(field[FIELD_TRACEBACK]);
    return entries && stream_printf(stream, "%U", entries) &&
           write_summary(stream, field[FIELD_TYPE], field[FIELD_VALUE]) && stream_flush(stream);
}

Value unraisable_hook(Value module, const Arg *args) {
    if (!has_type(args[0].value, &unraisable_type.type))
        return raise_error(TypeError,
                           "sys.unraisablehook argument type must be UnraisableHookArgs");
    return none_or_failure(write_unraisable(args[0].value));
}

static Value describe_unraisable(Value exception, Value message, Value culprit) {
    return struct_sequence_build(&unraisable_type, "vvvvv", as_value(type_of(exception)), exception,
                                 as_exception(exception)->traceback, message, culprit);
}

/* If a hook fails, that failure is written in place of what it was given. */
static Value pass_to_hook(Value details) {
    OWNED Value hook = retain_optional(sys_attribute_peek(NAME(unraisablehook)));
    if (!hook) return retain(details);
    bool is_audited = audit("sys.unraisablehook", "vv", hook, details);
    if (is_audited && hook == NONE) return retain(details);
    OWNED Value result = is_audited ? value_call(hook, ARGUMENTS(details)) : NULL;
    if (result) return NULL;
    OWNED Value failure = error_take();
    if (!is_audited)
        return describe_unraisable(failure, LITERAL("Exception ignored in audit hook"), NULL);
    return describe_unraisable(failure, LITERAL("Exception ignored in sys.unraisablehook"), hook);
}

void report_unraisable(Value culprit, const char *format, ...) {
    if (!error_pending()) return;
    if (!as_exception(current_thread->exception)->traceback && thread_frame(current_thread))
        traceback_add(thread_frame(current_thread));
    OWNED Value exception = error_take();
    OWNED Value message = format ? FORMAT_MESSAGE(format) : NULL;
    error_clear();
    OWNED Value details = describe_unraisable(exception, message, culprit);
    OWNED Value unhandled = details ? pass_to_hook(details) : NULL;
    if (unhandled) write_unraisable(unhandled);
    if (error_matches(MemoryError)) report_without_memory(exception);
    error_clear();
}
