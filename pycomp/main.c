/* pycomp: a syntax tree to bytecode. */
#include <errno.h>
#include <sys/stat.h>

#include "lib/driver/tool.h"
#include "lib/marshal/pyc.h"
#include "pyast/stage.h"
#include "pycomp/scopes/json.h"
#include "pycomp/stage.h"

static bool write_pyc(Job *job, Output *output) {
    return pyc_write(&output->buffer, pyc_header(0, 0), job->data, job->diagnostics);
}

static bool write_scopes(Job *job, Output *output) {
    CompileOptions options = compile_options_for(job);
    const Scope *module = compile_scopes_only(job->data, &options, job->diagnostics);
    if (module)
        scopes_write_json(&(JsonWriter){&output->buffer, .indented = output->is_terminal},
                          job->file, module);
    return module;
}

static bool write_cache(Job *job, Output *output) {
    struct stat source;
    if (job->input_form != FORM_SOURCE || strcmp(job->settings->mode, "exec") != 0 ||
        stat(job->file, &source) != 0 || !S_ISREG(source.st_mode))
        return diagnostics_error(job->diagnostics, DIAGNOSTIC_VALUE_ERROR, NO_SPAN,
                                 "only the source file of a module has a cache");
    Buffer pyc = {.arena = job->arena}, path = {.arena = job->arena};
    PycHeader header = pyc_header((uint32_t)source.st_mtime, (uint32_t)job->bytes.length);
    if (!pyc_write(&pyc, header, job->data, job->diagnostics)) return false;
    pyc_append_cache_path(&path, text_from_string(job->file), job->settings->optimize);
    return pyc_store_cache(buffer_string(&path), &pyc, source.st_mode) ||
           diagnostics_error(job->diagnostics, DIAGNOSTIC_OS_ERROR, NO_SPAN, "cannot write %s: %s",
                             buffer_string(&path), strerror(errno));
}

static const View VIEWS[] = {
    {"pyc", "a .pyc file of Python 3.13 (the default)", VIEW_BINARY, write_pyc},
    {"scopes", "each scope's names and how they are bound, as JSON", VIEW_JSON, write_scopes,
     .stage = &PYAST_STAGE},
    {"cache", "write the import caches of files and folders", VIEW_TEXT, write_cache,
     .takes_folders = true},
    {0},
};

static const Tool PYCOMP = {
    .name = "pycomp",
    .summary = "compile Python to bytecode",
    .examples = "pycomp t.py > t.pyc\n"
                "pyast t.py | jq '(.. | select(.op? == \"Add\").op) = \"Sub\"' | pycomp | pyvm\n"
                "pycomp --scopes t.py | jq '.. | select(.binding? == \"cell\").name'\n"
                "pycomp --cache src/\n",
    .stage = &PYCOMP_STAGE,
    .views = VIEWS,
};

int main(int argc, char **argv) {
    return tool_main(&PYCOMP, argc, argv);
}
