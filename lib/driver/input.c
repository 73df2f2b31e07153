/* Telling source from stage data, and reading that data. JSON is also valid Python, so whatever
 * looks like a piece of a stage's output is refused rather than taken for a program. */
#include "lib/driver/input.h"

#include "lib/marshal/pyc.h"
#include "lib/unicode/utf8.h"

Input input_from(const char *name, Text contents) {
    bool is_source = text_ends_with(text_from_string(name), TEXT(".py"));
    return (Input){name, is_source, .stream = {contents}};
}

void input_free(Input *input) {
    arena_free(&input->stream.scratch);
}

bool input_has_more(Input *input) {
    return !input->started || (!input->is_source && !json_stream_at_end(&input->stream));
}

static Text unread(const Input *input) {
    return text_slice(input->stream.input, input->stream.position, input->stream.input.length);
}

static InputResult refuse(Job *job, const char *message) {
    diagnostics_error(job->diagnostics, DIAGNOSTIC_VALUE_ERROR, NO_SPAN, "%s", message);
    return INPUT_FAILED;
}

static InputResult read_source(Input *input, Job *job) {
    diagnostics_clear(job->diagnostics);
    input->is_source = true;
    job->input_form = FORM_SOURCE;
    job->bytes = input->stream.input;
    return INPUT_READ;
}

static InputResult read_pyc(Input *input, const Stage *wanted, Job *job) {
    Text rest = unread(input);
    MarshalReader reader = marshal_reader(rest);
    const CodeUnit *code = pyc_read(&reader, job->diagnostics);
    input->stream.position += (size_t)((const char *)reader.next - rest.data);
    if (!code) return INPUT_FAILED;
    job->file = text_copy(job->arena, code->filename).data;
    if (wanted->form < FORM_CODE)
        return refuse(job, "this is compiled code, which comes from a later stage");
    job->input_form = FORM_CODE;
    job->bytes = text_slice(rest, 0, rest.length - unread(input).length);
    job->data = (void *)code;
    return INPUT_READ;
}

static bool is_error_record(const json_t *value) {
    return text_is(json_text(json_object_get(value, "format")), "error/1");
}

/* Writes the record on one line again, in case jq has spread it. */
static InputResult relay(const json_t *record, Job *job) {
    diagnostics_clear(job->diagnostics);
    Arena *previous = json_use_arena(job->arena);
    job->bytes = text_format(job->arena, "%s\n", json_dumps(record, JSON_COMPACT));
    json_use_arena(previous);
    return INPUT_RELAYED;
}

static void skip_parts(Input *input, Job *job) {
    Diagnostics ignored = {job->arena};
    while (json_stream_next_part(&input->stream, &ignored))
        continue;
}

/* A document that is cut short by its own error record is not this stage's to report. */
static InputResult fail_document(Input *input, Job *job) {
    skip_parts(input, job);
    if (!input_has_more(input)) return INPUT_FAILED;
    size_t position = input->stream.position;
    Diagnostics ignored = {job->arena};
    json_t *next = json_stream_next(&input->stream, &ignored);
    if (is_error_record(next) && text_is(json_text(json_object_get(next, "file")), job->file))
        return relay(next, job);
    input->stream.position = position;
    return INPUT_FAILED;
}

static bool read_stage_data(Input *input, json_t *root, const Stage *stage, Job *job) {
    const char *format = json_string_value(json_object_get(root, "format"));
    while (stage && !(format && strcmp(stage->format, format) == 0))
        stage = stage->previous;
    if (!stage)
        return json_path_error(job->diagnostics, JSON_KEY(NULL, "format"),
                               "this tool cannot read \"%s\": it takes source, its own output or "
                               "that of an earlier stage",
                               format ? format : "");
    job->input_form = stage->form;
    return stage->read(job, root, &input->stream);
}

static InputResult read_document(Input *input, json_t *root, const Stage *wanted, Job *job) {
    if (!json_object_get(root, "format")) {
        skip_parts(input, job);
        return refuse(job, "this JSON has no \"format\" key, so it is only a piece of a stage's "
                           "output; keep the header line or the root of the tree");
    }
    const char *file = json_string_value(json_object_get(root, "file"));
    if (file) job->file = file;
    if (is_error_record(root)) return relay(root, job);
    return read_stage_data(input, root, wanted, job) ? INPUT_READ : fail_document(input, job);
}

static const char *after(const char *at, const char *skipped) {
    return at + strspn(at, skipped);
}

/* Whether the text opens as an object does, perhaps inside arrays. */
static bool opens_like_json(Text text) {
    const char *at = after(text.data, "[ \t\r\n");
    return *at == '{' && *after(at + 1, " \t\r\n") == '"';
}

/* What jq prints for a key that is not there. */
static bool is_only_nulls(Text text) {
    const char *at = after(text.data, " \t\r\n");
    while (strncmp(at, "null\n", 5) == 0)
        at += 5;
    return at == text.data + text.length && memmem(text.data, text.length, "null", 4);
}

static bool is_ours(const json_t *value) {
    while (json_is_array(value))
        value = json_array_get(value, 0);
    return json_object_get(value, "format") || json_object_get(value, "_type") ||
           json_object_get(value, "instructions") || json_object_get(value, "op") ||
           (json_object_get(value, "type") &&
            (json_object_get(value, "string") || json_object_get(value, "children")));
}

/* For JSON that could not be parsed, as when it is cut short. */
static bool mentions_our_keys(Text text) {
    static const char keys[][12] = {"\"format\"", "\"_type\"", "\"children\"", "\"string\""};
    for (size_t index = 0; index < COUNT_OF(keys); index++)
        if (memmem(text.data, text.length, keys[index], strlen(keys[index]))) return true;
    return false;
}

static bool is_named_as_json(Text name) {
    return text_ends_with(name, TEXT(".json")) || text_ends_with(name, TEXT(".jsonl"));
}

static InputResult read_first(Input *input, const Stage *wanted, Job *job) {
    if (text_starts_with(unread(input), UTF8_BOM)) input->stream.position = UTF8_BOM.length;
    Text text = unread(input);
    if (is_only_nulls(text)) {
        input->stream.position += text.length;
        return refuse(job, "the input is only null, as jq prints for a key that is not there");
    }
    bool may_be_source = !is_named_as_json(text_from_string(input->name));
    if (may_be_source && !opens_like_json(text)) return read_source(input, job);
    json_t *root = json_stream_next(&input->stream, job->diagnostics);
    if (may_be_source && (root ? !is_ours(root) : !mentions_our_keys(text)))
        return read_source(input, job);
    return root ? read_document(input, root, wanted, job) : INPUT_FAILED;
}

InputResult input_read(Input *input, const Stage *wanted, Job *job) {
    bool is_first = !input->started;
    input->started = true;
    job->file = input->name;
    job->wanted_form = wanted->form;
    if (input->is_source) return read_source(input, job);
    if (pyc_has_magic(unread(input)) || pyc_has_foreign_magic(unread(input)))
        return read_pyc(input, wanted, job);
    if (is_first) return read_first(input, wanted, job);
    json_t *root = json_stream_next(&input->stream, job->diagnostics);
    return root ? read_document(input, root, wanted, job) : INPUT_FAILED;
}

static bool advance_before(Job *job, const Stage *stage, const Stage *next) {
    if (!stage || stage->form == job->input_form) return true;
    if (!advance_before(job, stage->previous, stage)) return false;
    void *data = job->data;
    if (stage->run(job)) return true;
    if (next && next->revise_error) next->revise_error(job, data);
    return false;
}

bool job_advance(Job *job, const Stage *wanted) {
    return advance_before(job, wanted, NULL);
}
