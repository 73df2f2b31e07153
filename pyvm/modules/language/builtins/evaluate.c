/* compile(), eval(), exec(), __import__() and breakpoint(). */

#include "pyvm/interp/interpreter.h"
#include "pyvm/modules/compiler/ast/ast.h"
#include "pyvm/modules/language/builtins/builtins.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/compile.h"
#include "pyvm/runtime/import/import.h"
#include "pyvm/runtime/settings/config.h"

static int inherited_flags(void) {
    Frame *frame = thread_frame(current_thread);
    return frame ? frame_code(frame)->flags & COMPILE_FUTURE_FLAGS : 0;
}

static bool read_mode(const char *name, CompileRequest *request) {
    static const char *const names[] = {[PARSE_EXEC] = "exec",
                                        [PARSE_EVAL] = "eval",
                                        [PARSE_SINGLE] = "single",
                                        [PARSE_FUNC_TYPE] = "func_type"};
    bool wants_tree = request->flags & COMPILE_ONLY_AST;
    for (request->mode = 0; request->mode < COUNT_OF(names); request->mode++) {
        if (strcmp(name, names[request->mode]) != 0) continue;
        return request->mode != PARSE_FUNC_TYPE || wants_tree ||
               raise_error(ValueError, "compile() mode 'func_type' requires flag PyCF_ONLY_AST");
    }
    return raise_error(ValueError, "compile() mode must be 'exec', 'eval'%s",
                       wants_tree ? ", 'single' or 'func_type'" : " or 'single'");
}

static bool read_compile_options(const Arg *args, CompileRequest *request) {
    const int known = COMPILE_FUTURE_FLAGS | CO_NESTED | COMPILE_DONT_IMPLY_DEDENT |
                      COMPILE_OPTIMIZED_AST | COMPILE_TYPE_COMMENTS | COMPILE_TOP_LEVEL_AWAIT |
                      COMPILE_INCOMPLETE_INPUT;
    int flags = (int)args[3].integer, optimize = (int)args[5].integer;
    if (flags & ~known) return raise_error(ValueError, "compile(): unrecognised flags");
    if (optimize < -1 || optimize > 2)
        return raise_error(ValueError, "compile(): invalid optimize value");
    request->flags = flags | (args[4].truth ? 0 : inherited_flags());
    request->optimize = optimize < 0 ? config.optimize : optimize;
    if (flags & COMPILE_ONLY_AST && args[6].integer >= 0)
        request->feature_version = (int)args[6].integer;
    return read_mode(args[2].text, request);
}

static Value builtin_compile(Value module, const Arg *args) {
    OWNED Value filename = str_from_path(args[1].text, strlen(args[1].text));
    CompileRequest request = {filename};
    if (!filename || !read_compile_options(args, &request)) return FAILURE;
    int is_tree = is_syntax_tree(args[0].value);
    if (is_tree) return is_tree < 0 ? FAILURE : compile_with_trees(&request, args[0].value);
    OWNED Value holder = compile_request_source(
        &request, args[0].value, "compile() arg 1 must be a string, bytes or AST object");
    if (!holder) return FAILURE;
    return request.flags & COMPILE_ONLY_AST ? compile_with_trees(&request, NULL)
                                            : compile_source(&request);
}

/* The namespaces of eval() or exec(). */
typedef struct Scope {
    Value globals, locals;
} Scope;

static void scope_release(const Scope *scope) {
    release(scope->globals);
    release(scope->locals);
}

#define SCOPE __attribute__((cleanup(scope_release))) Scope

/* Each of the two is None, or has been checked. */
static bool scope_open(Scope *scope, Value globals, Value locals) {
    Frame *frame = thread_frame(current_thread);
    if (globals == NONE && !frame)
        return raise_error(SystemError, "globals and locals cannot be NULL");
    scope->globals = retain(globals != NONE ? globals : frame->function->globals);
    scope->locals = locals != NONE    ? retain(locals)
                    : globals != NONE ? retain(globals)
                                      : frame_locals(frame);
    return scope->locals && (dict_peek_name(scope->globals, NAME(__builtins__)) ||
                             dict_set(scope->globals, NAME(__builtins__), current_builtins_peek()));
}

static Value run_in_scope(Value code, const Scope *scope, Value closure) {
    if (!audit("exec", "v", code)) return FAILURE;
    return interpreter_run_code(code, scope->globals, scope->locals, closure);
}

static Value run_source(Value source, ParseMode mode, const Scope *scope, const char *complaint) {
    CompileRequest request = {LITERAL("<string>"), .mode = mode, .flags = inherited_flags(),
                              .optimize = config.optimize};
    OWNED Value holder = compile_request_source(&request, source, complaint);
    if (!holder) return FAILURE;
    if (mode == PARSE_EVAL)
        request.source =
            text_slice(request.source, strspn(request.source.data, " \t"), request.source.length);
    OWNED Value code = compile_source(&request);
    return code ? run_in_scope(code, scope, NULL) : FAILURE;
}

static Value builtin_eval(Value module, const Arg *args) {
    Value source = args[0].value, globals = args[1].value, locals = args[2].value;
    if (locals != NONE && !value_is_mapping(locals))
        return raise_error(TypeError, "locals must be a mapping");
    if (globals != NONE && !is_dict(globals))
        return raise_error(TypeError,
                           value_is_mapping(globals)
                               ? "globals must be a real dict; try eval(expr, {}, mapping)"
                               : "globals must be a dict");
    SCOPE scope = {0};
    if (!scope_open(&scope, globals, locals)) return FAILURE;
    if (!is_code(source))
        return run_source(source, PARSE_EVAL, &scope,
                          "eval() arg 1 must be a string, bytes or code object");
    if (!code_load(as_code(source))) return FAILURE;
    if (as_code(source)->free_count > 0)
        return raise_error(TypeError,
                           "code object passed to eval() may not contain free variables");
    return run_in_scope(source, &scope, NULL);
}

static bool check_closure(Code *code, Value closure) {
    if (!code_load(code)) return false;
    if (code->free_count == 0)
        return !closure || raise_error(TypeError, "cannot use a closure with this code object");
    bool fits =
        closure && has_type(closure, &tuple_type) && tuple_length(closure) == code->free_count;
    for (int index = 0; fits && index < code->free_count; index++)
        fits = has_type(tuple_peek(closure, index), &cell_type);
    return fits || raise_error(TypeError, "code object requires a closure of exactly length %d",
                               code->free_count);
}

static Value builtin_exec(Value module, const Arg *args) {
    Value source = args[0].value, globals = args[1].value, locals = args[2].value;
    Value closure = args[3].value == NONE ? NULL : args[3].value;
    if (globals != NONE && !is_dict(globals))
        return raise_error(TypeError, "exec() globals must be a dict, not %T", globals);
    if (locals != NONE && !value_is_mapping(locals))
        return raise_error(TypeError, "locals must be a mapping or None, not %T", locals);
    if (closure && !is_code(source))
        return raise_error(TypeError, "closure can only be used when source is a code object");
    SCOPE scope = {0};
    if (!scope_open(&scope, globals, locals)) return FAILURE;
    if (is_code(source) && !check_closure(as_code(source), closure)) return FAILURE;
    OWNED Value result = is_code(source)
                             ? run_in_scope(source, &scope, closure)
                             : run_source(source, PARSE_EXEC, &scope,
                                          "exec() arg 1 must be a string, bytes or code object");
    return none_or_failure(result);
}

static Value builtin_breakpoint(Value module, const Arg *args) {
    OWNED Value hook = retain_optional(sys_attribute_peek(NAME(breakpointhook)));
    if (!hook) return raise_error(RuntimeError, "lost sys.breakpointhook");
    return audit("builtins.breakpoint", "v", hook) ? value_call(hook, args[0].rest) : FAILURE;
}

const NativeDef builtin_evaluation_functions[] = {
    {"compile(source, filename: path, mode: text, flags: int32 = 0, dont_inherit: bool = False, "
     "optimize: int32 = -1, *, _feature_version: int32 = -1)",
     builtin_compile, "Turn source or a syntax tree into a code object, or source into a tree."},
    {"eval(source, /, globals=None, locals=None)", builtin_eval,
     "Return the value of an expression, given as source or as code."},
    {"exec(source, /, globals=None, locals=None, *, closure=None)", builtin_exec,
     "Run statements, given as source or as code."},
    {"__import__(name, globals=None -> ?, locals=None, fromlist=(), level: int32 = 0)",
     builtin_import, "Do the work of an import statement."},
    {"breakpoint(... *args, **kws)", builtin_breakpoint,
     "Call sys.breakpointhook, which starts the debugger."},
    {0},
};
