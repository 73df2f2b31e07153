/* Setting a pattern to work on a string, and the scanner, which keeps at it between calls. */
#include "pyvm/modules/text/sre/objects.h"

bool subject_read(Value string, BufferView *view, Span *text) {
    view->owner = NULL;
    if (has_type_flag(string, TYPE_IS_STR | TYPE_IS_BYTES)) {
        *text = span_of(string);
        return true;
    }
    *text = byte_span("", 0);
    if (!value_has_buffer(string) || !view_acquire(string, view, VIEW_SIMPLE))
        return raise_error(TypeError, "expected string or bytes-like object, got '%T'", string);
    *text = byte_span(view->data, view->length);
    return true;
}

static const Program *program_for(Search *search) {
    Pattern *pattern = search->pattern;
    if (LIKELY(pattern->program)) return pattern->program;
    Program *program = program_translate(pattern->code, pattern->code_length, pattern->group_count);
    *(program && program->uses_locale ? &search->private_program : &pattern->program) = program;
    return program;
}

static ssize_t clamp(ssize_t index, ssize_t length) {
    return index < 0 ? 0 : index > length ? length : index;
}

bool search_start(Search *search, Value pattern, Value string, ssize_t from, ssize_t to) {
    Attempt *attempt = &search->attempt;
    search->pattern = (Pattern *)pattern;
    search->string = string;
    search->private_program = NULL;
    attempt->slots = search->slot_storage;
    Span text;
    search->view.owner = NULL;
    if (is_str(string))
        text = str_span(string);
    else if (!subject_read(string, &search->view, &attempt->text))
        return false;
    else
        text = attempt->text;
    Value source = search->pattern->source;
    if (source != NONE && is_str(source) != (text.family == FAMILY_STR))
        return raise_error(TypeError, is_str(source)
                                          ? "cannot use a string pattern on a bytes-like object"
                                          : "cannot use a bytes pattern on a string-like object");
    attempt->program = program_for(search);
    if (!attempt->program) return false;
    attempt->text = span_slice(text, 0, clamp(to, text.length));
    attempt->from = search->position = clamp(from, text.length);
    attempt->must_advance = false;
    if (attempt->program->slot_count > COUNT_OF(search->slot_storage))
        attempt->slots = memory_allocate_array(attempt->program->slot_count, sizeof(ssize_t));
    return attempt->slots != NULL;
}

void search_finish(Search *search) {
    if (search->attempt.slots != search->slot_storage) memory_free(take(&search->attempt.slots));
    if (search->private_program) program_free(take(&search->private_program));
    if (search->view.owner) view_release(&search->view);
}

typedef struct Scanner {
    Object header;
    Value pattern, string;
    bool is_running, is_exhausted;
    Search search;
} Scanner;

extern Type match_iterator_type;

static Value scanner_new(Type *type, Value self, const Arg *args) {
    OWNED Scanner *scanner = object_new(type);
    if (!scanner) return FAILURE;
    scanner->pattern = retain(self);
    scanner->string = retain(args[0].value);
    if (!search_start(&scanner->search, self, scanner->string, args[1].integer, args[2].integer))
        return FAILURE;
    return as_value(take(&scanner));
}

static Value scanner_step(Scanner *self, Anchoring anchoring) {
    if (self->is_running)
        return raise_error(ValueError, "regular expression scanner already executing");
    if (self->is_exhausted) return NONE;
    self->is_running = true;
    int outcome = search_next(&self->search, anchoring);
    self->is_running = false;
    self->is_exhausted = outcome == 0;
    return match_from_search(&self->search, outcome);
}

static Value scanner_match(Value self, const Arg *args) {
    return scanner_step((Scanner *)self, ANCHOR_AT_START);
}

static Value scanner_search(Value self, const Arg *args) {
    return scanner_step((Scanner *)self, ANCHOR_NOWHERE);
}

Value pattern_scanner(Value self, const Arg *args) {
    return scanner_new(&scanner_type, self, args);
}

Value pattern_finditer(Value self, const Arg *args) {
    return scanner_new(&match_iterator_type, self, args);
}

static Value match_iterator_next(Value self) {
    Value match = scanner_step((Scanner *)self, ANCHOR_NOWHERE);
    if (match == NONE) search_finish(&((Scanner *)self)->search);
    return match == NONE ? NULL : match;
}

static void scanner_traverse(Value self, Visit visit, void *context) {
    visit(((Scanner *)self)->search.view.owner, context);
}

static void scanner_clear(Value self) {
    ((Scanner *)self)->is_exhausted = true;
    search_finish(&((Scanner *)self)->search);
}

static const NativeDef scanner_methods[] = {
    {"match()", scanner_match, "Match where the previous match ended."},
    {"search()", scanner_search, "Find the next match."},
    {0},
};

static const MemberDef scanner_members[] = {
    {"pattern", offsetof(Scanner, pattern)},
    {0},
};

DEFINE_TYPE(scanner_type) = {
    TYPE_HEADER("_sre.SRE_Scanner"), .flags = TYPE_COLLECTED,
    .size = sizeof(Scanner),         .references = FIELDS(Scanner, pattern, string),
    .traverse = scanner_traverse,    .clear = scanner_clear,
    .methods = scanner_methods,      .members = scanner_members,
};

/* Named as the type that CPython's finditer() returns. */
DEFINE_TYPE(match_iterator_type) = {
    TYPE_HEADER("callable_iterator"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(Scanner),
    .references = FIELDS(Scanner, pattern, string),
    .traverse = scanner_traverse,
    .clear = scanner_clear,
    .iter = iterator_self,
    .next = match_iterator_next,
};
