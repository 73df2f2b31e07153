/* Loading a piped program. Nothing is returned unless the whole input is one sound document. */
#include "lib/driver/program.h"

#include "lib/driver/input.h"
#include "lib/driver/report.h"
#include "lib/marshal/pyc.h"

static bool marshal_job(Job *job, Program *program) {
    *program = (Program){.file = job->file, .is_foreign = job->input_form == FORM_CODE};
    if (pyc_has_magic(job->bytes)) {
        program->code = text_slice(job->bytes, sizeof(PycHeader), job->bytes.length);
        return true;
    }
    Buffer code = {.arena = job->arena};
    if (!marshal_write_constant(&code, constant_code(job->arena, job->data), job->diagnostics))
        return false;
    program->code = buffer_text(&code);
    return true;
}

static bool is_alone(Input *input, const Stage *compiler, const Job *job) {
    if (!input_has_more(input)) return true;
    Job next = {job->arena, job->diagnostics, job->settings};
    return input_read(input, compiler, &next) == INPUT_READ &&
           diagnostics_error(job->diagnostics, DIAGNOSTIC_VALUE_ERROR, NO_SPAN,
                             "the input holds more than one program");
}

ProgramStatus program_load(const Stage *compiler, int optimize, const char *name, Text contents,
                           Arena *arena, Program *program) {
    Input input = input_from(name, contents);
    Diagnostics diagnostics = {arena, .on_warning = report_warning};
    Job job = {arena, &diagnostics, &(Settings){"exec", optimize}};
    diagnostics.context = &job;
    bool is_read = input_read(&input, compiler, &job) == INPUT_READ;
    bool is_ready = is_read && !input.is_source && is_alone(&input, compiler, &job) &&
                    job_advance(&job, compiler) && marshal_job(&job, program);
    if (diagnostics.error) report_errors("pyvm", &job);
    input_free(&input);
    return input.is_source ? PROGRAM_IS_SOURCE : is_ready ? PROGRAM_READY : PROGRAM_FAILED;
}
