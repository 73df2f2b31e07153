/* The native report of an exception: file, line and source, with no carets or suggestions. It runs
 * when things have already gone wrong, so it drops whatever fails and goes on. */
#include "pyvm/runtime/reports/display.h"

#include <stdio.h>

#include "pyvm/interp/traceback.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/objects/text/builder.h"
#include "pyvm/runtime/reports/sources.h"

enum { MOST_ENTRIES = 1000, MOST_REPEATS = 3, WIDEST_GROUP = 15, DEEPEST_GROUP = 10 };

typedef struct Report {
    Builder *out;
    Value seen; /* a set of the addresses of the exceptions shown */
    int depth;  /* of groups */
} Report;

static void add_margin(const Report *report, const char *mark) {
    builder_append_repeated(report->out, ' ', 2 * (ssize_t)report->depth);
    if (report->depth > 0) builder_append_ascii(report->out, mark);
}

/* Adds text and a line end, with the margin before each of its lines. */
static void add_line(const Report *report, const char *format, ...) {
    OWNED Value text = FORMAT_MESSAGE(format);
    report->out->failed |= !text && error_matches(MemoryError);
    error_clear();
    if (!text) return;
    add_margin(report, "| ");
    for (ssize_t index = 0; index < str_length(text); index++) {
        builder_append_character(report->out, str_character(text, index));
        if (str_character(text, index) == '\n') add_margin(report, "| ");
    }
    builder_append_character(report->out, '\n');
}

static Value stripped(Value text, Value method) {
    Value result = value_call_method(text, method, NO_ARGUMENTS);
    error_clear();
    return result;
}

static void add_entry(const Report *report, const Code *code, int line) {
    add_line(report, "  File \"%U\", line %d, in %U", code->filename, line, code->name);
    OWNED Value source = sources_line(as_value(code), line);
    OWNED Value text = source ? stripped(source, NAME(strip)) : NULL;
    if (text && str_length(text) > 0) add_line(report, "    %U", text);
}

static void add_repeats(const Report *report, int count) {
    count -= MOST_REPEATS;
    if (count > 0)
        add_line(report, "  [Previous line repeated %d more time%s]", count, plural(count));
}

static int64_t entry_limit(void) {
    Value limit = sys_attribute_peek(NAME(tracebacklimit));
    int64_t number;
    if (!limit || !is_int(limit)) return MOST_ENTRIES;
    return int_fits_int64(limit, &number) ? number : int_sign(limit) > 0 ? INT64_MAX : 0;
}

static void add_entries(const Report *report, Value traceback) {
    int64_t surplus = -entry_limit();
    for (Value entry = traceback; entry; entry = ((Traceback *)entry)->next)
        surplus++;
    OWNED Value entry = retain(traceback);
    OWNED Value last_code = NULL;
    int last_line = 0, repeats = 0;
    for (; entry; replace(&entry, ((Traceback *)entry)->next)) {
        if (surplus-- > 0) continue;
        Code *code = frame_code(frame_of_object(((Traceback *)entry)->frame));
        int line = traceback_line((Traceback *)entry);
        if (as_value(code) != last_code || line != last_line) {
            add_repeats(report, repeats);
            repeats = 0;
        }
        replace(&last_code, as_value(code));
        last_line = line;
        if (++repeats <= MOST_REPEATS) add_entry(report, code, line);
    }
    add_repeats(report, repeats);
}

static void add_traceback(const Report *report, Value traceback, bool is_group) {
    if (!traceback || !has_type(traceback, &traceback_type) || entry_limit() <= 0) return;
    add_margin(report, is_group && report->depth == 1 ? "+ " : "| ");
    builder_append_ascii(report->out, is_group ? "Exception Group " : "");
    builder_append_ascii(report->out, "Traceback (most recent call last):\n");
    add_entries(report, traceback);
}

static ssize_t number_or(Value number, ssize_t fallback) {
    return number && is_small_int(number) ? small_int_value(number) : fallback;
}

static void add_marked_source(const Report *report, const SyntaxException *error) {
    OWNED Value line = stripped(error->text, NAME(rstrip));
    OWNED Value text = line ? stripped(line, NAME(lstrip)) : NULL;
    if (!text) return;
    add_line(report, "    %U", text);
    ssize_t indent = str_length(line) - str_length(text), limit = str_length(line) + 1;
    ssize_t start = number_or(error->offset, 0), end = number_or(error->end_offset, 0);
    if (number_or(error->end_line, 0) > number_or(error->line, 0) || end > limit) end = limit;
    if (start > limit) start = limit;
    if (start <= indent) return;
    add_margin(report, "| ");
    builder_append_repeated(report->out, ' ', 4 + start - 1 - indent);
    builder_append_repeated(report->out, '^', end > start ? end - start : 1);
    builder_append_character(report->out, '\n');
}

/* Returns the message that is left to show. */
static Value add_syntax_place(const Report *report, Value exception) {
    const SyntaxException *error = (SyntaxException *)exception;
    if (number_or(error->line, -1) < 0) return retain(exception);
    OWNED Value file = retain_or_none(error->filename);
    add_line(report, "  File \"%S\", line %S", file == NONE ? LITERAL("<string>") : file,
             error->line);
    if (error->text && is_exact_str(error->text)) add_marked_source(report, error);
    return retain_or_none(error->message);
}

Value exception_class_label(Value type) {
    OWNED Value module = value_get_attribute(type, NAME(__module__));
    error_clear();
    OWNED Value name = is_type(type) ? type_qualified_name(as_type(type)) : LITERAL("<unknown>");
    if (!name) return FAILURE;
    if (!module || !is_str(module)) return str_printf("<unknown>.%U", name);
    if (str_equal_ascii(module, "builtins") || str_equal_ascii(module, "__main__"))
        return take(&name);
    return str_printf("%U.%U", module, name);
}

static Value text_or(Value text, Value fallback) {
    error_clear();
    return text ? text : fallback;
}

static void add_notes(const Report *report, Value exception) {
    OWNED Value notes = NULL;
    if (value_find_attribute(exception, NAME(__notes__), &notes) <= 0 || notes == NONE) return;
    bool is_many = value_is_sequence(notes) && !is_str(notes) && !is_bytes(notes);
    OWNED Value items = is_many ? tuple_from_iterable(notes) : NULL;
    error_clear();
    if (!items) {
        OWNED Value text = text_or(value_repr(notes), LITERAL("<__notes__ repr() failed>"));
        add_line(report, "%U", text);
    }
    for (ssize_t index = 0; items && index < tuple_length(items); index++) {
        OWNED Value text =
            text_or(value_str(tuple_peek(items, index)), LITERAL("<note str() failed>"));
        add_line(report, "%U", text);
    }
}

static void add_summary(const Report *report, Value exception) {
    OWNED Value subject = is_instance(exception, SyntaxError) ? add_syntax_place(report, exception)
                                                              : retain(exception);
    OWNED Value label = text_or(exception_class_label(as_value(type_of(exception))), LITERAL("?"));
    OWNED Value message = text_or(value_str(subject), LITERAL("<exception str() failed>"));
    add_line(report, str_length(message) > 0 ? "%U: %U" : "%U", label, message);
    add_notes(report, exception);
    error_clear();
}

static bool add_chain(Report report, Value exception);

static void add_rule(const Report *report, const char *start, const char *title) {
    builder_append_repeated(report->out, ' ', 2 * (ssize_t)report->depth);
    builder_printf(report->out, "%s+----------------%s----------------\n", start, title);
}

static void add_members(const Report *report, Value members) {
    Report inner = {report->out, report->seen, report->depth + 1};
    ssize_t count = tuple_length(members), hidden = count - WIDEST_GROUP;
    bool is_closed = false;
    for (ssize_t index = 0; index < count && index < WIDEST_GROUP; index++) {
        char title[32];
        snprintf(title, sizeof title, " %zd ", index + 1);
        add_rule(report, index == 0 ? "+-" : "  ", title);
        is_closed = add_chain(inner, tuple_peek(members, index));
    }
    if (hidden > 0) {
        add_rule(report, "  ", " ... ");
        add_line(&inner, "and %zd more exception%s", hidden, plural(hidden));
    }
    if (is_closed && hidden <= 0) return;
    builder_append_repeated(report->out, ' ', 2 * (ssize_t)inner.depth);
    builder_append_ascii(report->out, "+------------------------------------\n");
}

/* True if it ended with the rule that closes a group. */
static bool add_exception(Report report, Value exception) {
    bool is_group = is_instance(exception, BaseExceptionGroup);
    if (is_group && report.depth > DEEPEST_GROUP) {
        add_line(&report, "... (max_group_depth is %d)", DEEPEST_GROUP);
        return false;
    }
    if (is_group && report.depth == 0) report.depth = 1;
    OWNED Value traceback = retain_optional(as_exception(exception)->traceback);
    add_traceback(&report, traceback, is_group);
    add_summary(&report, exception);
    if (is_group) add_members(&report, ((ExceptionGroupObject *)exception)->exceptions);
    return is_group;
}

static Value earlier_peek(Value exception) {
    const ExceptionObject *later = as_exception(exception);
    return later->cause ? later->cause : later->suppress_context ? NULL : later->context;
}

static bool is_new(const Report *report, Value exception) {
    Value address = small_int((int64_t)value_bits(exception));
    return !set_contains(report->seen, address) && set_add(report->seen, address);
}

static bool add_chain(Report report, Value exception) {
    OWNED Value chain = list_new(1);
    is_new(&report, exception);
    while (chain && list_append(chain, exception) && (exception = earlier_peek(exception)) &&
           is_new(&report, exception))
        continue;
    error_clear();
    bool is_closed = false;
    for (ssize_t index = chain ? list_length(chain) : 0; index-- > 0;) {
        is_closed = add_exception(report, list_peek(chain, index));
        if (index == 0) break;
        add_line(&report, as_exception(list_peek(chain, index - 1))->cause
                              ? "\nThe above exception was the direct cause of the following "
                                "exception:\n"
                              : "\nDuring handling of the above exception, another exception "
                                "occurred:\n");
    }
    return is_closed;
}

Value exception_report(Value exception) {
    if (!is_exception(exception))
        return str_printf("TypeError: print_exception(): Exception expected for value, %T found\n",
                          exception);
    OWNED Value seen = set_new(NULL);
    if (!seen) return FAILURE;
    STR_BUILDER(out);
    add_chain((Report){&out, seen}, exception);
    return builder_finish(&out);
}

Value traceback_report(Value traceback) {
    STR_BUILDER(out);
    add_traceback(&(Report){&out}, traceback, false);
    return builder_finish(&out);
}
