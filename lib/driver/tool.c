/* A tool's run: each input in turn, each of its documents through the stages and the view. One bad
 * file does not stop the rest, but a failed write does. */
#include "lib/driver/tool.h"

#include <dirent.h>
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/driver/command.h"
#include "lib/driver/input.h"
#include "lib/driver/report.h"

typedef struct Run {
    Command command;
    const Stage *stage;
    Output output;
    Arena arena;
    Buffer contents;
    Diagnostics diagnostics;
    Job job;
    Input input;
    InputResult result;
    bool any_written, any_failed;
} Run;

static void start_job(Run *run, const char *name) {
    arena_reset(&run->arena);
    run->diagnostics =
        (Diagnostics){&run->arena, .on_warning = report_warning, .context = &run->job};
    run->job = (Job){&run->arena, &run->diagnostics, &run->command.settings, name};
    run->result = INPUT_FAILED;
}

static void finish_job(Run *run) {
    Job *job = &run->job;
    bool wants_record = run->command.view->kind != VIEW_TEXT && !run->output.is_terminal &&
                        !run->command.output_path;
    run->any_written |= run->result == INPUT_READ;
    run->any_failed |= run->result != INPUT_READ || job->diagnostics->error;
    if (run->result != INPUT_READ) run->output.buffer.length = 0;
    if (wants_record && run->result == INPUT_RELAYED)
        buffer_append_text(&run->output.buffer, job->bytes);
    if (wants_record && run->result == INPUT_FAILED) report_append_record(&run->output.buffer, job);
    /* The report comes first, since the next stage may exit and close the pipe once it has read. */
    if (job->diagnostics->error) report_errors(run->command.tool->name, job);
    output_flush(&run->output);
}

static void process_document(void *context) {
    Run *run = context;
    InputResult result = input_read(&run->input, run->stage, &run->job);
    bool failed = result == INPUT_READ && !(job_advance(&run->job, run->stage) &&
                                            run->command.view->write(&run->job, &run->output));
    run->result = failed ? INPUT_FAILED : result;
}

static void refuse_input(Run *run, const char *name, DiagnosticType type, const char *message) {
    start_job(run, name);
    diagnostics_error(&run->diagnostics, type, NO_SPAN, "%s", message);
    finish_job(run);
}

static void process_input(Run *run, Input input) {
    run->input = input;
    while (input_has_more(&run->input) && !run->output.error) {
        start_job(run, input.name);
        if (!arena_try(&run->arena, process_document, run)) {
            refuse_input(run, input.name, DIAGNOSTIC_MEMORY_ERROR, "out of memory");
            break;
        }
        finish_job(run);
    }
    input_free(&run->input);
}

static void process_standard_input(Run *run) {
    const char *name = "<stdin>";
    run->contents.length = 0;
    if (!file_read_descriptor(STDIN_FILENO, &run->contents))
        refuse_input(run, name, DIAGNOSTIC_OS_ERROR, strerror(errno));
    else if (run->contents.length == 0 && run->command.tool->stage->form > FORM_TOKENS)
        refuse_input(run, name, DIAGNOSTIC_VALUE_ERROR,
                     "standard input is empty; did the command before this one fail?");
    else
        process_input(run, input_from(name, buffer_text(&run->contents)));
}

static void process_file(Run *run, const char *path) {
    run->contents.length = 0;
    if (file_read(path, &run->contents))
        process_input(run, input_from(path, buffer_text(&run->contents)));
    else
        refuse_input(run, path, DIAGNOSTIC_OS_ERROR, strerror(errno));
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.' && strcmp(entry->d_name, "__pycache__") != 0;
}

/* Links to folders are not followed, so the walk ends. */
static void process_folder(Run *run, const char *folder) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, alphasort);
    if (count < 0) {
        refuse_input(run, folder, DIAGNOSTIC_OS_ERROR, strerror(errno));
        return;
    }
    const char *separator = text_ends_with(text_from_string(folder), TEXT("/")) ? "" : "/";
    for (int index = 0; index < count; index++) {
        SCOPED_BUFFER path = {0};
        buffer_format(&path, "%s%s%s", folder, separator, entries[index]->d_name);
        struct stat status;
        if (!*buffer_string(&path))
            refuse_input(run, folder, DIAGNOSTIC_OS_ERROR, strerror(ENOMEM));
        else if (lstat(path.data, &status) == 0 && S_ISDIR(status.st_mode))
            process_folder(run, path.data);
        else if (text_ends_with(buffer_text(&path), TEXT(".py")))
            process_file(run, path.data);
        free(entries[index]);
    }
    free(entries);
}

static void process_path(Run *run, const char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0)
        process_standard_input(run);
    else if (run->command.view->takes_folders && stat(path, &status) == 0 &&
             S_ISDIR(status.st_mode))
        process_folder(run, path);
    else
        process_file(run, path);
}

static void process_all(Run *run, int descriptor) {
    const Command *command = &run->command;
    run->output = output_to(descriptor);
    if (strcmp(command->colour, "auto") != 0)
        run->output.colour = strcmp(command->colour, "always") == 0;
    if (command->view->kind == VIEW_BINARY && run->output.is_terminal)
        command_refuse(command->tool, "will not write binary to a terminal; pipe it to pydis or "
                                      "pyvm, or use -o FILE");
    if (command->code)
        process_input(run, (Input){"<string>", true, .stream = {text_from_string(command->code)}});
    else if (command->path_count == 0)
        process_standard_input(run);
    for (int index = 0; index < command->path_count && !run->output.error; index++)
        process_path(run, command->paths[index]);
}

/* The file is left as it was if there is nothing to put in it. */
static void process_all_into(Run *run, const char *path) {
    AtomicFile file;
    if (!atomic_file_open(&file, path, 0666)) {
        run->output.error = errno;
        return;
    }
    process_all(run, file.descriptor);
    if (run->output.error || (run->any_failed && !run->any_written))
        atomic_file_discard(&file);
    else if (!atomic_file_commit(&file))
        run->output.error = errno;
}

int tool_main(const Tool *tool, int argc, char **argv) {
    /* Keep freed arena blocks, rather than fault their pages in again for each file. */
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    signal(SIGXFSZ, SIG_IGN); /* so that the write fails, and is reported */
    static Run run;           /* its memory is left to the end of the process */
    run.command = command_parse(tool, argc, argv);
    run.stage = run.command.view->stage ? run.command.view->stage : tool->stage;
    const char *path = run.command.output_path;
    if (path && strcmp(path, "-") == 0) path = run.command.output_path = NULL;
    if (path)
        process_all_into(&run, path);
    else
        process_all(&run, STDOUT_FILENO);
    if (run.output.error && run.output.error != EPIPE)
        fprintf(stderr, "%s: cannot write to %s: %s\n", tool->name, path ? path : "standard output",
                strerror(run.output.error));
    return run.output.error || run.any_failed ? EXIT_BAD_INPUT : EXIT_SUCCESS;
}
