/* Runs the front end for the VM, and turns its diagnostics into exceptions and warnings. */
#include "pyvm/runtime/compile.h"

#include <sys/stat.h>

#include "lib/base/file.h"
#include "lib/marshal/marshal.h"
#include "pycomp/compile.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/marshal/marshal.h"
#include "pyvm/runtime/reports/warnings.h"
#include "pyvm/runtime/settings/paths.h"

static Type *class_of(const Diagnostic *diagnostic) {
    static Type *const classes[] = {
#define X(constant, name) name,
        DIAGNOSTIC_TYPES(X)
#undef X
    };
    return classes[diagnostic->type];
}

static Value lenient_str(Text text) {
    return str_decode(text.data, (ssize_t)text.length, NULL, "replace");
}

void *raise_diagnostic(const Diagnostic *error, Value filename) {
    Type *type = class_of(error);
    OWNED Value message = lenient_str(error->message);
    if (!message) return NULL;
    Span span = error->span;
    if (!type_is_subtype(type, SyntaxError) ||
        (span.line == 0 && span.column == 0 && !error->source_line.data))
        return raise_with(type, message);
    OWNED Value text = error->source_line.data ? lenient_str(error->source_line)
                                               : source_file_line(filename, span.line);
    bool has_end = span.end_line > 0 || (span.line == 0 && span.column == 0);
    OWNED Value place = error_pending()
                            ? NULL
                            : value_build(has_end ? "viivii" : "viiv", filename, span.line,
                                          span.column, text, span.end_line, span.end_column);
    return place ? raise_exception_steal(value_call(as_value(type), ARGUMENTS(message, place)))
                 : NULL;
}

/* A warning that the filters make an error is reported as a SyntaxError, for its better place. */
static bool pass_on_warning(void *context, const Diagnostic *warning) {
    const CompileRequest *request = context;
    if (error_pending()) return false;
    OWNED Value message = lenient_str(warning->message);
    if (message && warn_at(class_of(warning), message, request->filename, warning->span.line))
        return true;
    error_catch(class_of(warning));
    return false;
}

/* A SourceDecoder, so that source can be in any encoding that Python has a codec for. */
static bool decode_with_codec(void *context, Arena *arena, Text encoding, Text bytes,
                              Text *result) {
    Value decoded = str_decode(bytes.data, (ssize_t)bytes.length, encoding.data, NULL);
    bool succeeded = decoded && str_utf8(decoded, NULL);
    if (!succeeded && error_catch(MemoryError)) {
        release(decoded);
        arena_exhausted(arena);
    }
    if (!succeeded) {
        OWNED Value error = error_take();
        replace_steal(&decoded, value_str(error));
    }
    Text text = decoded ? str_text(decoded) : (Text){0};
    *result = text_copy(arena, text.data ? text : TEXT("cannot decode the source"));
    release(decoded);
    return succeeded;
}

AstNode *compilation_parse(Compilation *compilation) {
    const CompileRequest *request = compilation->request;
    ParseOptions options = {
        .decode = {.is_text = request->is_text,
                   .file_name = request->is_file ? str_text(request->filename).data : NULL,
                   .decoder = library_is_present() ? decode_with_codec : NULL},
        .grammar = {.mode = request->mode,
                    .barry_as_flufl = request->flags & CO_FUTURE_BARRY_AS_BDFL,
                    .allow_incomplete_input = request->flags & COMPILE_INCOMPLETE_INPUT,
                    .dont_imply_dedent = request->flags & COMPILE_DONT_IMPLY_DEDENT},
        .type_comments = request->flags & COMPILE_TYPE_COMMENTS,
        .feature_version = request->feature_version,
        .max_integer_digits = int_digit_limit ? int_digit_limit : -1,
    };
    if (!audit("compile", "yv", request->source.data, (ssize_t)request->source.length,
               request->filename))
        return NULL;
    return parse_source(&compilation->diagnostics, request->source, &options);
}

static bool generate_marshal(Compilation *compilation, AstNode *tree, Buffer *out) {
    const CompileRequest *request = compilation->request;
    Diagnostics *diagnostics = &compilation->diagnostics;
    CompileOptions options = {.file_name = str_text(request->filename),
                              .optimize = request->optimize,
                              .future_flags = request->flags & COMPILE_FUTURE_FLAGS,
                              .allow_top_level_await = request->flags & COMPILE_TOP_LEVEL_AWAIT};
    const CodeUnit *unit =
        tree && options.file_name.data ? compile_tree(tree, &options, diagnostics) : NULL;
    *out = (Buffer){.arena = diagnostics->arena};
    return unit &&
           marshal_write_constant(out, constant_code(diagnostics->arena, unit), diagnostics);
}

Value compilation_generate(Compilation *compilation, AstNode *tree) {
    Buffer data;
    if (!generate_marshal(compilation, tree, &data)) return FAILURE;
    Value filename = compilation->request->filename;
    return marshal_load(buffer_text(&data),
                        &(MarshalOptions){.filename = is_exact_str(filename) ? filename : NULL});
}

typedef struct Run {
    Compilation compilation;
    Value (*job)(Compilation *);
    Value result;
} Run;

static void run_job(void *context) {
    Run *run = context;
    run->result = run->job(&run->compilation);
}

Value compilation_run(const CompileRequest *request, Value (*job)(Compilation *), void *context) {
    /* A program that calls eval() in a loop reuses one block. A nested job finds none. */
    static Arena spare;
    Arena arena = spare;
    spare = (Arena){0};
    Diagnostics diagnostics = {&arena, .on_warning = pass_on_warning, .context = (void *)request};
    Run run = {{request, diagnostics, context}, job};
    if (!arena_try(&arena, run_job, &run))
        raise_memory_error();
    else if (error_pending())
        release(take(&run.result));
    else if (!run.result)
        raise_diagnostic(run.compilation.diagnostics.error, request->filename);
    arena_reset(&arena);
    arena_free(&spare);
    spare = arena;
    return run.result;
}

static Value make_code(Compilation *compilation) {
    return compilation_generate(compilation, compilation_parse(compilation));
}

Value compile_source(const CompileRequest *request) {
    return compilation_run(request, make_code, NULL);
}

static Value make_marshal(Compilation *compilation) {
    Buffer data;
    if (!generate_marshal(compilation, compilation_parse(compilation), &data)) return FAILURE;
    return bytes_from(data.data, (ssize_t)data.length);
}

Value compile_to_marshal(const CompileRequest *request) {
    return compilation_run(request, make_marshal, NULL);
}

Value compile_request_source(CompileRequest *request, Value source, const char *complaint) {
    OWNED Value holder = NULL;
    request->is_text = is_str(source);
    if (request->is_text) {
        holder = retain(source);
        if (!(request->source.data = str_utf8(source, &request->source.length))) return FAILURE;
    } else {
        if (!value_has_buffer(source)) return raise_error(TypeError, "%s", complaint);
        holder = is_bytes(source) ? retain(source) : bytes_from_object(source);
        if (!holder) return FAILURE;
        request->source = bytes_text(holder);
    }
    if (memchr(request->source.data, 0, request->source.length))
        return raise_error(SyntaxError, "source code string cannot contain null bytes");
    return take(&holder);
}

typedef struct LineQuery {
    Text bytes;
    uint32_t line;
} LineQuery;

static Value find_line(Compilation *compilation) {
    const LineQuery *query = compilation->context;
    Source source = {0};
    if (!source_decode(&compilation->diagnostics, query->bytes, &(DecodeOptions){0}, &source))
        source = (Source){.text = query->bytes};
    source_index_lines(compilation->diagnostics.arena, &source);
    if (query->line > source.line_starts.count) return NONE;
    Text text = source_line(&source, query->line);
    return text.length > 0 ? lenient_str(text) : NONE;
}

Value source_file_line(Value filename, int line) {
    OWNED Value path = line > 0 && is_str(filename) ? str_to_path(filename) : NULL;
    SCOPED_BUFFER bytes = {0};
    struct stat status;
    Value text = NULL;
    /* Reading a pipe or a terminal would take the program's input, or block. */
    if (path && stat(bytes_text(path).data, &status) == 0 && S_ISREG(status.st_mode) &&
        file_read(bytes_text(path).data, &bytes))
        text = compilation_run(&(CompileRequest){filename}, find_line,
                               &(LineQuery){buffer_text(&bytes), (uint32_t)line});
    error_clear();
    return text == NONE ? NULL : text;
}
