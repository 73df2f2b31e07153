/* Finds the main program and runs it as __main__. */
#include "pyvm/runtime/program/program.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/driver/program.h"
#include "pycomp/stage.h"
#include "pyvm/interp/interpreter.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/exceptions/details.h"
#include "pyvm/objects/marshal/marshal.h"
#include "pyvm/runtime/compile.h"
#include "pyvm/runtime/import/import.h"
#include "pyvm/runtime/program/prompt.h"
#include "pyvm/runtime/program/shutdown.h"
#include "pyvm/runtime/reports/report.h"
#include "pyvm/runtime/reports/sources.h"
#include "pyvm/runtime/reports/streams.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/runtime/settings/paths.h"
#include "pyvm/runtime/state.h"

enum { STATUS_CANNOT_OPEN = 2 };

bool program_was_interrupted;

static Value main_globals(void) {
    Value module = imported_module_peek(NAME(__main__));
    if (module && is_module(module)) return retain(module_dict_peek(module));
    return raise_error(RuntimeError, "lost the module __main__");
}

bool program_run_code_steal(Value code) {
    OWNED Value held = code;
    OWNED Value globals = code ? main_globals() : NULL;
    OWNED Value result = globals && audit("exec", "v", code)
                             ? interpreter_run_code(code, globals, globals, NULL)
                             : NULL;
    standard_streams_flush();
    return result != NULL;
}

/* Reports the pending exception if the program failed. */
static int status_after(bool succeeded) {
    if (succeeded) return EXIT_SUCCESS;
    if (error_matches(SystemExit) && !runtime.stays_interactive) return system_exit_status();
    program_was_interrupted = type_of(current_thread->exception) == KeyboardInterrupt;
    report_uncaught();
    return EXIT_FAILURE;
}

static bool put_first_in_path(Value folder) {
    Value path = sys_attribute_peek(NAME(path));
    if (!path || !is_list(path)) return raise_error(RuntimeError, "unable to get sys.path");
    return list_insert(path, 0, folder);
}

static bool set_program_folder(Text folder) {
    if (config.safe_path) return true;
    SCOPED_BUFFER absolute = {0};
    path_append_absolute(&absolute, folder);
    module_script_folder = str_from_c_path(buffer_string(&absolute));
    OWNED Value entry = module_script_folder ? str_from_path(folder.data, folder.length) : NULL;
    return entry && put_first_in_path(entry);
}

static bool run_command(void) {
    OWNED Value text = str_from_c_path(config.command);
    if (!text || !set_program_folder(TEXT("")) || !audit("cpython.run_command", "v", text))
        return false;
    CompileRequest request = {LITERAL("<string>"), .optimize = config.optimize};
    OWNED Value source = str_concat(text, LITERAL("\n"));
    OWNED Value holder = source ? compile_request_source(&request, source, "") : NULL;
    if (error_matches(UnicodeError))
        error_stream_printf("Unable to decode the command from the command line:\n");
    /* A name of its own tells this source from that of any later exec(). */
    OWNED Value filename = request.filename = holder ? str_from("<string>") : NULL;
    OWNED Value code = filename ? compile_source(&request) : NULL;
    return code && sources_remember(code, source, filename) && program_run_code_steal(take(&code));
}

static bool run_as_main(Value name, bool sets_argument) {
    return audit("cpython.run_module", "v", name) &&
           discard_steal(import_and_call("runpy", "_run_module_as_main",
                                         ARGUMENTS(name, bool_from(sets_argument))));
}

static bool run_module(void) {
    char working[PATH_MAX];
    if (getcwd(working, sizeof working) && !set_program_folder(text_from_string(working)))
        return false;
    OWNED Value name = str_from_c_path(config.module);
    return name && run_as_main(name, true);
}

/* The working folder is joined on, and nothing is tidied. */
static Value full_name(const char *path) {
    char working[PATH_MAX];
    OWNED Value name = str_from_c_path(path);
    if (!name || *path == '/' || *path == '<' || !getcwd(working, sizeof working))
        return take(&name);
    OWNED Value folder = str_from_c_path(working);
    if (!folder || !*path || strcmp(path, ".") == 0) return take(&folder);
    return str_printf(working[1] ? "%U/%U" : "%U%U", folder, name);
}

/* Makes __main__ and sys.path say that the program is this file. */
static bool adopt_file(const char *path, Value filename, Value loader_class) {
    char real[PATH_MAX];
    bool is_named = *path != '<';
    Text folder = path_folder(text_from_string(is_named && realpath(path, real) ? real : path));
    OWNED Value globals = main_globals();
    return globals && set_program_folder(folder) && dict_set(globals, NAME(__file__), filename) &&
           dict_set(globals, NAME(__cached__), NONE) &&
           (!is_named || dict_set_steal(globals, NAME(__loader__),
                                        file_loader_new(loader_class, NAME(__main__), filename)));
}

static Value compile_file(Value filename, Text source) {
    return compile_source(
        &(CompileRequest){filename, source, .is_file = true, .optimize = config.optimize});
}

static bool run_source(const char *path, Text source) {
    OWNED Value filename = full_name(path);
    return filename && adopt_file(path, filename, NAME(SourceFileLoader)) &&
           program_run_code_steal(compile_file(filename, source));
}

bool program_run_source_file(const char *path) {
    SCOPED_BUFFER source = {0};
    if (!file_read(path, &source)) return raise_os_error_for_path(path);
    OWNED Value filename = str_from_c_path(path);
    return filename && program_run_code_steal(compile_file(filename, buffer_text(&source)));
}

static bool set_first_argument(const char *name) {
    Value arguments = sys_attribute_peek(NAME(argv));
    OWNED Value first = str_from_c_path(name);
    return first && (!arguments || value_set_item(arguments, small_int(0), first));
}

/* A .pyc file named on the command line is the program itself, as it is for python. What comes
 * through a pipe stands for the source file that it records. */
static bool run_compiled(const char *input, const Program *program) {
    bool is_itself = program->is_foreign && config.script && path_is_file(input);
    const char *path = is_itself ? input : program->file;
    OWNED Value filename = full_name(path);
    if (!filename) return false;
    OWNED Value code =
        marshal_load(program->code, &(MarshalOptions){.filename = is_itself ? NULL : filename});
    if (code && !is_code(code)) raise_error(RuntimeError, "Bad code object in .pyc file");
    if (error_pending() || (program->is_foreign && !interpreter_verify(code))) return false;
    return adopt_file(path, filename,
                      is_itself ? NAME(SourcelessFileLoader) : NAME(SourceFileLoader)) &&
           (is_itself || *path == '<' || set_first_argument(path)) &&
           program_run_code_steal(take(&code));
}

static int run_input(const char *name, Text contents) {
    __attribute__((cleanup(arena_free))) Arena arena = {0};
    Program program;
    switch (program_load(&PYCOMP_STAGE, config.optimize, name, contents, &arena, &program)) {
    case PROGRAM_IS_SOURCE: return status_after(run_source(name, contents));
    case PROGRAM_READY: return status_after(run_compiled(name, &program));
    default: return EXIT_FAILURE;
    }
}

static bool may_be_archive(Text contents) {
    enum { LONGEST_TRAILER = 22 + UINT16_MAX };
    size_t start = contents.length > LONGEST_TRAILER ? contents.length - LONGEST_TRAILER : 0;
    return memmem(contents.data + start, contents.length - start, "PK\5\6", 4) != NULL;
}

/* 1 if the path is a folder or an archive, whose __main__ module has then been run. */
static int run_container(void) {
    OWNED Value path = full_name(config.script);
    OWNED Value finder = path ? importlib_finder_for(path) : NULL;
    if (!finder || finder == NONE) return finder ? 0 : -1;
    return put_first_in_path(path) && run_as_main(NAME(__main__), false) ? 1 : -1;
}

static int refuse_script(int number) {
    OWNED Value path = full_name(config.script);
    if (!path) return status_after(false);
    error_stream_printf("%s: can't open file %R: [Errno %d] %s\n",
                        config.original_arguments.items[0], path, number, strerror(number));
    return STATUS_CANNOT_OPEN;
}

static int run_script(void) {
    SCOPED_BUFFER data = {0};
    int failure = file_read(config.script, &data) ? 0 : errno;
    Text contents = buffer_text(&data);
    if (failure ? failure == EISDIR || failure == ENOTDIR : may_be_archive(contents)) {
        int outcome = run_container();
        if (outcome != 0) return status_after(outcome > 0);
    }
    if (failure) return refuse_script(failure);
    if (!audit("cpython.run_file", "V", full_name(config.script))) return status_after(false);
    /* The line end stays, so that lines keep their numbers. */
    if (config.skip_first_line)
        contents = text_slice(contents, strcspn(contents.data, "\n"), contents.length);
    return run_input(config.script, contents);
}

static int run_standard_input(void) {
    SCOPED_BUFFER data = {0};
    if (!audit("cpython.run_stdin", "")) return status_after(false);
    if (!file_read_descriptor(STDIN_FILENO, &data) && errno != EBADF)
        return status_after(raise_os_error(LITERAL("<stdin>"), NULL));
    return run_input("<stdin>", buffer_text(&data));
}

static bool input_is_interactive(void) {
    return config.interactive || isatty(STDIN_FILENO);
}

static int run_named_program(void) {
    if (config.command) return status_after(run_command());
    return config.module ? status_after(run_module()) : run_script();
}

int program_run(void) {
    if (!config.command && !config.module && !config.script) {
        if (!input_is_interactive()) return run_standard_input();
        return status_after(set_program_folder(TEXT("")) && prompt_run(true));
    }
    runtime.stays_interactive = config.inspect;
    int status = run_named_program();
    /* The program may have asked for the prompt itself. */
    bool wants_prompt = config.inspect || config_variable("PYTHONINSPECT");
    runtime.stays_interactive = false;
    if (!wants_prompt || !input_is_interactive()) return status;
    program_was_interrupted = false;
    return status_after(prompt_run(false));
}
