/* _tokenize: the front end's tokenizer as an iterator. It asks for a line only when it needs one,
 * which `inspect` and prompts rely on. */
#include "lib/tokens/place.h"
#include "lib/unicode/utf8.h"
#include "pytok/tokenizer.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/compile.h"

typedef struct TokenIterator {
    Object header;
    Value readline, encoding;
    Value last_read; /* keeps the text that the tokenizer is copying */
    Value line;      /* shared by the tokens of `line_number` */
    uint32_t line_number;
    bool has_extra_tokens, is_running, is_finished;
    size_t next; /* in `list`, which holds only the tokens of the last advance */
    Arena arena;
    Diagnostics diagnostics;
    TokenList list;
    TokenLocator locator;
    Tokenizer *tokenizer;
} TokenIterator;

static void *raise_in_string(const Diagnostic *error) {
    OWNED Value filename = str_from("<string>");
    return filename ? raise_diagnostic(error, filename) : NULL;
}

static Value call_readline(TokenIterator *self) {
    OWNED Value line = value_call(self->readline, NO_ARGUMENTS);
    if (!line) return FAILURE;
    if (!self->encoding)
        return is_str(line) ? take(&line)
                            : raise_error(TypeError, "readline() returned a non-string object");
    if (!is_bytes(line)) return raise_error(TypeError, "readline() returned a non-bytes object");
    Text bytes = bytes_text(line);
    return str_decode(bytes.data, (ssize_t)bytes.length, str_text(self->encoding).data, "replace");
}

static bool read_line(void *context, Text *line) {
    TokenIterator *self = context;
    replace_steal(&self->last_read, call_readline(self));
    if (!self->last_read || !(line->data = str_utf8(self->last_read, &line->length))) {
        error_catch(StopIteration);
        return false;
    }
    if (!memchr(line->data, 0, line->length)) return line->length > 0;
    int number = (int)self->list.source.line_starts.count;
    return raise_in_string(&(Diagnostic){DIAGNOSTIC_SYNTAX_ERROR,
                                         TEXT("source code cannot contain null bytes"),
                                         {number, 0, number, 0},
                                         text_from_string(line->data)});
}

static void advance(void *context) {
    TokenIterator *self = context;
    if (!self->tokenizer)
        self->tokenizer = tokenizer_new(&self->diagnostics, &self->list,
                                        &(TokenizerOptions){.keep_trivia = true,
                                                            .lenient = self->has_extra_tokens,
                                                            .read_line = read_line,
                                                            .context = self});
    self->next = self->list.tokens.count = 0;
    self->is_finished = !tokenizer_advance(self->tokenizer);
}

/* NULL at the end, or with an exception. */
static const Token *next_token(TokenIterator *self) {
    if (self->is_running) return raise_error(ValueError, "the tokenizer is already running");
    if (!self->is_finished && self->next == self->list.tokens.count) {
        self->is_running = true;
        if (!arena_try(&self->arena, advance, self)) raise_memory_error();
        self->is_running = false;
        self->is_finished |= error_pending();
    }
    return self->is_finished ? NULL : &self->list.tokens.items[self->next++];
}

static int last_line_number(const Source *source) {
    return source->text.length > 0 ? (int)source_line_at(source, source->text.length - 1) : 0;
}

/* `tokenize` words and places the faults of layout otherwise than the parser. */
static void *raise_fault(TokenIterator *self) {
    const TokenFault *fault = &self->list.faults.items[0];
    Diagnostic error = fault->error;
    self->is_finished = true;
    if (fault->kind == FAULT_END_OF_INPUT) {
        error = (Diagnostic){DIAGNOSTIC_SYNTAX_ERROR,
                             TEXT("unexpected EOF in multi-line statement"),
                             {last_line_number(&self->list.source)}};
    } else if (fault->kind == FAULT_LAYOUT) {
        error.source_line.length--;
        error.span = (Span){error.span.line, (int)utf8_count(error.source_line) + 1};
    }
    return raise_in_string(&error);
}

/* The lines that the token touches. */
static Value lines_of(TokenIterator *self, TokenPlace place) {
    const Source *source = &self->list.source;
    Text first = source_line(source, place.line), last;
    if (place.end_line > place.line) {
        last = source_line(source, place.end_line);
        return str_from_text((Text){first.data, last.data + last.length - first.data});
    }
    replace_steal(&self->line, str_from_text(first));
    self->line_number = place.line;
    return retain_optional(self->line);
}

static Value describe(TokenIterator *self, Symbol type, Text text, TokenPlace place) {
    bool is_known =
        self->line && place.line == place.end_line && (uint32_t)place.line == self->line_number;
    OWNED Value lines = is_known ? retain(self->line) : lines_of(self, place);
    if (!lines) return FAILURE;
    return value_build("iV(ii)(ii)v", type, str_from_text(text), place.line, place.column,
                       place.end_line, place.end_column, lines);
}

/* As the parser sees it: a NEWLINE takes in the comment before it and leaves out its line feed, and
 * the other layout tokens have no columns. */
static Value describe_plainly(TokenIterator *self, Token token, const Token *comment) {
    const Source *source = &self->list.source;
    if (token.symbol == TOKEN_NEWLINE) {
        token.end -= text_ends_with(token_text(source, &token), TEXT("\n"));
        if (comment) token.start = comment->start;
    }
    TokenPlace place = token_place(&self->locator, &token);
    Text text = token_text(source, &token);
    if (token.symbol == TOKEN_NEWLINE && text.length == 0) place.end_column--;
    if (token.symbol == TOKEN_INDENT || token.symbol == TOKEN_DEDENT ||
        token.symbol == TOKEN_ENDMARKER) {
        int line = token.start < source->text.length ? place.line : last_line_number(source);
        place = (TokenPlace){line, -1, line, -1};
        text = TEXT("");
    }
    return describe(self, token_type(&token), text, place);
}

static Value tokens_next(Value value) {
    TokenIterator *self = (TokenIterator *)value;
    Token comment = {0};
    const Token *token;
    while ((token = next_token(self)) && !self->has_extra_tokens && symbol_is_trivia(token->symbol))
        comment = *token;
    if (!token) return NULL;
    if (token->symbol == TOKEN_ERRORTOKEN) return raise_fault(self);
    if (!self->has_extra_tokens)
        return describe_plainly(self, *token, comment.symbol == TOKEN_COMMENT ? &comment : NULL);
    return describe(self, symbol_is_operator(token->symbol) ? TOKEN_OP : token_type(token),
                    token_text(&self->list.source, token), token_place(&self->locator, token));
}

static Value tokens_create(Value type, const Arg *args) {
    if (args[2].value && !str_utf8(args[2].value, NULL)) return FAILURE;
    TokenIterator *self = object_new(as_type(type));
    if (!self) return FAILURE;
    self->readline = retain(args[0].value);
    self->has_extra_tokens = args[1].truth;
    self->encoding = retain_optional(args[2].value);
    self->diagnostics.arena = &self->arena;
    self->list.source.text = TEXT("");
    self->locator.source = &self->list.source;
    return as_value(self);
}

static void tokens_clear(Value value) {
    TokenIterator *self = (TokenIterator *)value;
    self->is_finished = true;
    arena_free(&self->arena);
}

static const NativeDef tokens_methods[] = {
    {"__new__(readline, /, *, extra_tokens: bool, encoding: str = ?)", tokens_create},
    {0},
};

DEFINE_TYPE(token_iterator_type) = {
    TYPE_HEADER("_tokenize.TokenizerIter"),
    .doc = "The tokens of the lines that a function returns.",
    .flags = TYPE_COLLECTED,
    .size = sizeof(TokenIterator),
    .references = FIELDS(TokenIterator, readline, line),
    .clear = tokens_clear,
    .iter = iterator_self,
    .next = tokens_next,
    .methods = tokens_methods,
};

DEFINE_MODULE(_tokenize) = {
    .name = "_tokenize",
    .doc = "The tokenizer behind the tokenize module.",
    .types = (Type *const[]){&token_iterator_type, NULL},
};
