/* Errors and warnings in Python's layout. */
#include "lib/driver/report.h"

#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "lib/base/scan.h"
#include "lib/json/writer.h"
#include "lib/output/output.h"
#include "lib/unicode/utf8.h"

/* The source, from the job or else from the file that it names, as for a tree from a pipe. */
static Text find_source(Job *job) {
    if (job->text.data) return job->text;
    if (job->bytes.data) return job->bytes;
    struct stat status;
    Buffer contents = {.arena = job->arena};
    if (stat(job->file, &status) != 0 || !S_ISREG(status.st_mode) ||
        !file_read(job->file, &contents))
        contents.length = 0;
    return job->text = buffer_text(&contents);
}

/* Without its line end. Reports come in the order of their lines, so the search goes on from the
 * last. */
static Text find_line(Job *job, const Diagnostic *diagnostic) {
    if (diagnostic->source_line.data) return text_without_line_end(diagnostic->source_line);
    SourcePlace *place = &job->quoted;
    if (!place->rest.data || place->line > diagnostic->span.line)
        *place = (SourcePlace){find_source(job), 1};
    for (; place->line < diagnostic->span.line && place->rest.length; place->line++)
        text_take_line(&place->rest);
    Text rest = place->rest;
    return text_take_line(&rest);
}

static void append_carets(Output *output, Text line, int indent, Span span) {
    int past_end = (int)utf8_count(line) + indent + 1;
    int start = span.column > past_end ? past_end : span.column;
    int end = span.end_line > span.line || span.end_column > past_end ? past_end : span.end_column;
    if (start <= indent) return;
    buffer_append_string(&output->buffer, "    ");
    const char *at = line.data;
    for (int column = indent + 1; column < start; column++)
        buffer_append_byte(&output->buffer, utf8_next(&at) == '\t' ? '\t' : ' ');
    output_style(output, STYLE_ERROR);
    buffer_append_repeated(&output->buffer, '^', end > start ? (size_t)(end - start) : 1);
    output_style(output, STYLE_PLAIN);
    buffer_append_byte(&output->buffer, '\n');
}

static void append_place(Output *output, Job *job, const Diagnostic *error) {
    buffer_format(&output->buffer, "  File \"%s\", line %d\n", job->file, error->span.line);
    Buffer valid = {.arena = job->arena};
    utf8_append_replacing(&valid, find_line(job, error));
    Text line = text_skip_any(buffer_text(&valid), " \f");
    if (!valid.length && !error->source_line.data) return;
    buffer_append_string(&output->buffer, "    ");
    buffer_append_text(&output->buffer, line);
    buffer_append_byte(&output->buffer, '\n');
    append_carets(output, line, (int)(valid.length - line.length), error->span);
}

static void append_error(Output *output, const char *tool, Job *job, const Diagnostic *error) {
    DiagnosticType type = error->type;
    if (error->span.line > 0)
        append_place(output, job, error);
    else
        buffer_format(&output->buffer, "%s: %s: ", tool, job->file);
    bool is_about_input = type == DIAGNOSTIC_OS_ERROR || type == DIAGNOSTIC_VALUE_ERROR ||
                          type == DIAGNOSTIC_EOF_ERROR;
    if (error->span.line > 0 || !is_about_input) {
        output_styled(output, STYLE_ERROR, text_from_string(diagnostic_type_name(type)));
        buffer_append_string(&output->buffer, ": ");
    }
    buffer_format(&output->buffer, "%s\n", error->message.data);
}

static void finish(Output *output) {
    output_flush(output);
    buffer_free(&output->buffer);
}

void report_errors(const char *tool, Job *job) {
    char storage[1024]; /* the error may be that memory ran out */
    Output output = output_to(STDERR_FILENO);
    output.buffer = BUFFER_OVER(storage);
    for (const Diagnostic *error = job->diagnostics->error; error; error = error->next)
        append_error(&output, tool, job, error);
    finish(&output);
}

bool report_warning(void *context, const Diagnostic *warning) {
    if (warning->type == DIAGNOSTIC_DEPRECATION_WARNING) return true; /* as Python's filters do */
    Job *job = context;
    Output output = output_to(STDERR_FILENO);
    buffer_format(&output.buffer, "%s:%d: ", job->file, warning->span.line);
    output_styled(&output, STYLE_LABEL, text_from_string(diagnostic_type_name(warning->type)));
    buffer_format(&output.buffer, ": %s\n", warning->message.data);
    Text line = text_skip_any(find_line(job, warning), " \t\f");
    if (line.length) {
        buffer_append_string(&output.buffer, "  ");
        utf8_append_replacing(&output.buffer, line);
        buffer_append_byte(&output.buffer, '\n');
    }
    finish(&output);
    return true;
}

void report_append_record(Buffer *out, const Job *job) {
    const Diagnostic *error = job->diagnostics->error;
    JsonWriter json = {out};
    json_open_document(&json, "error/1", text_from_string(job->file));
    json_member_string(&json, "type", diagnostic_type_name(error->type));
    json_member_text(&json, "message", error->message);
    if (error->span.line > 0 || error->type == DIAGNOSTIC_SYNTAX_ERROR) {
        json_member_integer(&json, "line", error->span.line);
        json_member_integer(&json, "column", error->span.column);
    }
    json_close(&json, '}');
}
