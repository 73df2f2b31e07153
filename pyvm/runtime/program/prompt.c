/* The prompt. On a terminal the library's _pyrepl does the editing; this is the plain loop for
 * pipes, and for when that is missing or cannot run. */
#include "pyvm/runtime/program/prompt.h"

#include <unistd.h>

#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/objects/functions/code.h"
#include "pyvm/objects/marshal/marshal.h"
#include "pyvm/runtime/compile.h"
#include "pyvm/runtime/program/program.h"
#include "pyvm/runtime/reports/report.h"
#include "pyvm/runtime/reports/sources.h"
#include "pyvm/runtime/reports/streams.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/runtime/settings/paths.h"
#include "pyvm/runtime/settings/version.h"
#include "pyvm/runtime/state.h"

/* Reports a failure and goes on, unless it is a SystemExit. */
static bool survive(bool succeeded) {
    if (succeeded || error_matches(SystemExit)) return succeeded;
    report_uncaught();
    standard_streams_flush();
    return true;
}

static Value prompt_text(Value name) {
    OWNED Value prompt = retain_optional(sys_attribute_peek(name));
    Value text = prompt ? value_str(prompt) : NULL;
    error_clear();
    return text ? text : retain(EMPTY_STR);
}

/* On a terminal, input() gives whatever line editing the program has loaded. */
static Value read_from_terminal(Value prompt) {
    OWNED Value input = retain_optional(dict_peek_name(runtime.builtins, NAME(input)));
    OWNED Value line = input ? value_call(input, ARGUMENTS(prompt)) : NULL;
    if (line) return str_printf("%S\n", line);
    return !error_pending() || error_catch(EOFError) ? retain(EMPTY_STR) : FAILURE;
}

/* A line with its end, or an empty str after the last. */
static Value read_line(Value prompt_name) {
    OWNED Value prompt = prompt_text(prompt_name);
    if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) return read_from_terminal(prompt);
    error_stream_printf("%U", prompt);
    standard_streams_flush();
    OWNED Value stream = standard_stream(NAME(__stdin__));
    OWNED Value line = stream ? value_call_method(stream, NAME(readline), NO_ARGUMENTS) : NULL;
    if (line && is_str(line)) return take(&line);
    bool is_over = !error_pending() || (!error_matches(UnicodeError) && error_catch(Exception));
    return is_over ? retain(EMPTY_STR) : FAILURE;
}

typedef struct Session {
    int future_flags, count;
    bool has_ended;
} Session;

/* Whether there is at most a comment, on one line. The compiler is left to refuse a NUL. */
static bool is_blank(Value source) {
    Text text = str_text(source);
    if (!text.data || strlen(text.data) != text.length) return false;
    const char *rest = text.data + strspn(text.data, " \t\f\r\n");
    return *rest == '\0' || (*rest == '#' && strcspn(rest, "\n") + 1 >= strlen(rest));
}

static Value parse_only(Compilation *compilation) {
    return none_or_failure(compilation_parse(compilation));
}

/* The compiler's errors look for their line in a file, and there is none. */
static bool show_source_in_error(Value text) {
    if (!error_matches(SyntaxError)) return false;
    Value pending = error_take();
    SyntaxException *error = (SyntaxException *)pending;
    if ((!error->text || error->text == NONE) && error->line && is_small_int(error->line))
        replace_steal(&error->text, source_text_line(text, (int)small_int_value(error->line)));
    error_restore_steal(pending);
    return false;
}

/* NULL with nothing raised if the statement needs more lines. The last line end is left off, so
 * that only an empty line closes a block. */
static Value compile_statement(const Session *session, Value text, Value filename) {
    int flags = session->has_ended ? 0 : COMPILE_INCOMPLETE_INPUT | COMPILE_DONT_IMPLY_DEDENT;
    CompileRequest request = {filename, .mode = PARSE_SINGLE,
                              .flags = flags | session->future_flags, .optimize = config.optimize};
    OWNED Value holder = compile_request_source(&request, text, "");
    if (!holder) return FAILURE;
    request.source.length -= !session->has_ended;
    Value code = compile_source(&request);
    if (code || !error_catch(_IncompleteInputError)) return code;
    /* With the line end, as after `1 +`, it may be wrong rather than unfinished. */
    request.source.length++;
    release(compilation_run(&request, parse_only, NULL));
    error_catch(_IncompleteInputError);
    return NULL;
}

static bool append_line(Session *session, Value *text) {
    OWNED Value line = read_line(str_length(*text) > 0 ? NAME(ps2) : NAME(ps1));
    if (error_matches(KeyboardInterrupt)) error_stream_printf("\n");
    if (!line) return false;
    session->has_ended = str_length(line) == 0;
    bool needs_end = !session->has_ended && str_character(line, str_length(line) - 1) != '\n';
    if (session->has_ended || needs_end) error_stream_printf("\n");
    Value longer = str_printf(needs_end ? "%U%U\n" : "%U%U", *text, line);
    if (longer) replace_steal(text, longer);
    return longer != NULL;
}

static bool run_statement(Session *session) {
    OWNED Value filename = str_printf("<stdin>-%d", session->count++);
    OWNED Value text = retain(EMPTY_STR);
    OWNED Value code = NULL;
    while (!code) {
        if (!filename || !append_line(session, &text)) return false;
        if (is_blank(text)) return true;
        code = compile_statement(session, text, LITERAL("<stdin>"));
        /* Inside a statement, the end of the input ends only that. */
        session->has_ended = false;
        if (error_pending()) return show_source_in_error(text);
    }
    session->future_flags |= as_code(code)->flags & COMPILE_FUTURE_FLAGS;
    code_rename_file(code, filename);
    return sources_remember(code, text, LITERAL("<stdin>")) && program_run_code_steal(take(&code));
}

static bool run_plain_loop(void) {
    OWNED Value first = dict_set_default(runtime.sys, NAME(ps1), LITERAL(">>> "));
    OWNED Value second = dict_set_default(runtime.sys, NAME(ps2), LITERAL("... "));
    error_clear();
    for (Session session = {0}; !session.has_ended;)
        if (!survive(run_statement(&session))) return false;
    return true;
}

Value prompt_run_plain(Value module, const Arg *args) {
    return none_or_failure(run_plain_loop());
}

static bool run_startup_file(void) {
    const char *path = config_variable("PYTHONSTARTUP");
    if (!path) return true;
    if (!path_is_file(path)) error_stream_printf("Could not open PYTHONSTARTUP\n");
    return audit("cpython.run_startup", "s", path) && program_run_source_file(path);
}

/* The site module supplies the hook, which sets up completion and history. */
static bool run_interactive_hook(void) {
    OWNED Value hook = retain_optional(sys_attribute_peek(NAME(__interactivehook__)));
    if (!hook) return true;
    OWNED Value result =
        audit("cpython.run_interactivehook", "v", hook) ? value_call(hook, NO_ARGUMENTS) : NULL;
    if (!result) error_stream_printf("Failed calling sys.__interactivehook__\n");
    return result != NULL;
}

/* NULL if the plain loop has to do. */
static Value find_editor(void) {
    if (!isatty(STDIN_FILENO) || config_variable("PYTHON_BASIC_REPL") || !library_is_present())
        return NULL;
    Value run = import_attribute("_prompt", "run");
    error_clear();
    return run;
}

bool prompt_run(bool is_whole_session) {
    if (is_whole_session && !config.quiet)
        error_stream_printf("Python " VERSION_LINE " on linux\n%s",
                            config.no_site ? ""
                                           : "Type \"help\", \"copyright\", \"credits\" or "
                                             "\"license\" for more information.\n");
    OWNED Value editor = find_editor();
    if ((is_whole_session && !survive(run_startup_file())) || !survive(run_interactive_hook()))
        return false;
    if (!editor) return run_plain_loop();
    OWNED Value result = value_call(editor, NO_ARGUMENTS);
    return survive(result);
}
