/* String tokens, and the literal text of f-strings. The expressions in an f-string are ordinary
 * tokens; the braces and the colon around them switch between the two kinds of scanning. */
#include "pytok/scanner.h"

bool is_string_prefix(Text name) {
    if (name.length > 2) return false;
    StringPrefix prefix = string_prefix(name);
    bool has_kind = prefix.is_bytes || prefix.is_formatted;
    if (name.length == 2) return prefix.is_raw && has_kind;
    return prefix.is_raw || has_kind || (name.data[0] | 0x20) == 'u';
}

static bool is_at_quote(const char *cursor, Quote quote) {
    return cursor[0] == quote.mark &&
           (quote.size == 1 || (cursor[1] == quote.mark && cursor[2] == quote.mark));
}

/* The cursor is at the line end that cuts the string off, or at the end of the text. */
static void refuse_unterminated(Tokenizer *t, const char *start, Quote quote, const char *kind,
                                const char *hint) {
    bool at_end = t->cursor == t->limit;
    bool may_go_on = at_end || (scanner_at_fragment_end(t) && strcmp(kind, "string") == 0);
    scanner_fault(t, may_go_on ? FAULT_END_IN_STRING : FAULT_MALFORMED, DIAGNOSTIC_SYNTAX_ERROR,
                  scanner_span_before(t, start + 1),
                  "unterminated %s%s literal (detected at line %u)%s",
                  quote.size == 3 ? "triple-quoted " : "", kind, t->line - at_end, hint);
    t->at_line_start = at_end;
}

static void abandon_fstring(Tokenizer *t) {
    t->depth = scanner_fstring(t)->outer_depth;
    t->fstring_depth--;
}

static void refuse_string(Tokenizer *t, Quote quote, bool has_escaped_quote) {
    const OpenFString *fstring = scanner_fstring(t);
    if (fstring && fstring->quote.mark == quote.mark && fstring->quote.size == quote.size) {
        scanner_fault(t, FAULT_MALFORMED, DIAGNOSTIC_SYNTAX_ERROR,
                      scanner_span_before(t, t->start + 1), "f-string: expecting '}'");
        t->at_line_start = t->cursor == t->limit;
        abandon_fstring(t);
        return;
    }
    bool hints = has_escaped_quote && quote.size == 1;
    refuse_unterminated(t, t->start, quote, "string",
                        hints ? "; perhaps you escaped the end quote?" : "");
}

/* Steps over a line end inside a string. Returns false at the end of the text. */
static bool continue_on_next_line(Tokenizer *t) {
    scanner_skip_line_end(t);
    return scanner_begin_line(t);
}

static const char *skip_plain_text(const char *cursor, char mark) {
    static const bool is_special[256] = {['\n'] = 1, ['\r'] = 1, ['\\'] = 1, ['"'] = 1, ['\''] = 1};
    for (;; cursor++) {
        while (!is_special[(unsigned char)*cursor])
            cursor++;
        if (*cursor == mark || (*cursor != '"' && *cursor != '\'')) return cursor;
    }
}

static void scan_string_body(Tokenizer *t, Quote quote) {
    bool has_escaped_quote = false;
    for (;;) {
        t->cursor = skip_plain_text(t->cursor, quote.mark);
        if (is_at_quote(t->cursor, quote)) break;
        bool is_escaped = *t->cursor == '\\';
        t->cursor += is_escaped;
        if (!is_line_end(*t->cursor)) {
            has_escaped_quote |= *t->cursor++ == quote.mark;
        } else if ((quote.size == 1 && !is_escaped) || !continue_on_next_line(t)) {
            refuse_string(t, quote, has_escaped_quote);
            return;
        }
    }
    t->cursor += quote.size;
    scanner_emit(t, TOKEN_STRING);
}

static void open_fstring(Tokenizer *t, Quote quote, bool is_raw) {
    if (t->fstring_depth + 1 >= MAX_FSTRING_DEPTH) {
        SCANNER_REFUSE(t, "too many nested f-strings");
        return;
    }
    t->fstrings[t->fstring_depth++] =
        (OpenFString){quote, is_raw, .in_text = true, .outer_depth = (uint8_t)t->depth,
                      .start = scanner_offset(t, t->start)};
    scanner_emit(t, TOKEN_FSTRING_START);
}

void scan_string(Tokenizer *t) {
    StringPrefix prefix = string_prefix((Text){t->start, t->cursor - t->start});
    Quote quote = {*t->cursor, 3};
    if (!is_at_quote(t->cursor, quote)) quote.size = 1;
    t->cursor += quote.size;
    if (prefix.is_formatted) {
        open_fstring(t, quote, prefix.is_raw);
    } else {
        scan_string_body(t, quote);
    }
}

/* The cursor is at the opening brace, which is left to be scanned as an operator. */
static void open_field(Tokenizer *t, OpenFString *fstring) {
    if (fstring->fields >= MAX_FIELD_DEPTH) {
        SCANNER_REFUSE(t, "f-string: expressions nested too deeply");
    } else if (t->cursor > t->start || t->cursor[1] == '{') {
        scanner_emit(t, TOKEN_FSTRING_MIDDLE);
    }
    fstring->fields++;
    fstring->in_text = fstring->in_format_spec = false;
}

/* A doubled brace ends the token, and its second half falls between tokens. */
static void scan_brace(Tokenizer *t, OpenFString *fstring) {
    bool opens = *t->cursor == '{';
    bool may_double = opens ? !fstring->in_format_spec : fstring->fields == 0;
    if (may_double && t->cursor[1] == t->cursor[0]) {
        t->cursor++;
        scanner_emit(t, TOKEN_FSTRING_MIDDLE);
        t->cursor++;
    } else if (opens) {
        open_field(t, fstring);
    } else {
        scanner_emit(t, TOKEN_FSTRING_MIDDLE);
        fstring->in_text = fstring->in_format_spec = false;
    }
}

static void refuse_fstring(Tokenizer *t, const OpenFString *fstring) {
    if (fstring->in_format_spec && t->cursor < t->limit && !scanner_at_fragment_end(t)) {
        Span span = scanner_span_before(t, t->cursor);
        span.end_column = ++span.column;
        scanner_fault(t, FAULT_MALFORMED, DIAGNOSTIC_SYNTAX_ERROR, span,
                      "f-string: newlines are not allowed in format specifiers for single quoted "
                      "f-strings");
    } else {
        refuse_unterminated(t, t->text + fstring->start, fstring->quote, "f-string", "");
    }
    abandon_fstring(t);
}

/* A backslash does not protect a brace, except the pair of a `\N{name}`. Returns false if the
 * token has been given. */
static bool scan_fstring_escape(Tokenizer *t, OpenFString *fstring, bool *in_character_name) {
    char next = *++t->cursor;
    if (is_line_end(next)) {
        if (continue_on_next_line(t)) return true;
        refuse_fstring(t, fstring);
        return false;
    }
    t->cursor++;
    if (next == '{' || next == '}') {
        const char *message =
            next == '{' ? "invalid escape sequence '\\{'" : "invalid escape sequence '\\}'";
        if (!fstring->is_raw && !scanner_warn(t, message)) return false;
        t->cursor--;
    } else if (next == 'N' && *t->cursor == '{' && !fstring->is_raw) {
        t->cursor++;
        *in_character_name = true;
    }
    return true;
}

/* Returns false once a token has been given. */
static bool scan_fstring_character(Tokenizer *t, OpenFString *fstring, bool *in_character_name) {
    char c = *t->cursor;
    if (c == '\\') return scan_fstring_escape(t, fstring, in_character_name);
    if (is_line_end(c)) {
        if (fstring->quote.size == 3 && continue_on_next_line(t)) return true;
        refuse_fstring(t, fstring);
    } else if (c == '}' && *in_character_name) {
        t->cursor++;
        scanner_emit(t, TOKEN_FSTRING_MIDDLE);
    } else if (c == '{' || c == '}') {
        scan_brace(t, fstring);
    } else if (is_at_quote(t->cursor, fstring->quote)) {
        scanner_emit(t, TOKEN_FSTRING_MIDDLE);
    } else {
        t->cursor++;
        return true;
    }
    return false;
}

void scan_fstring_text(Tokenizer *t) {
    OpenFString *fstring = scanner_fstring(t);
    scanner_start_token(t, t->cursor);
    if (is_at_quote(t->cursor, fstring->quote)) {
        t->cursor += fstring->quote.size;
        if (t->options.tolerant) t->depth = fstring->outer_depth;
        t->fstring_depth--;
        scanner_emit(t, TOKEN_FSTRING_END);
        return;
    }
    bool in_character_name = false;
    while (scan_fstring_character(t, fstring, &in_character_name))
        continue;
}
