/* String tokens, and the literal text of f-strings. The expressions in an f-string are ordinary
 * tokens; the braces and the colon around them switch between the two kinds of scanning. */
#include "pytok/scanner.h"

bool is_string_prefix(Text name) {
    if (name.length > 2) return false;
    StringPrefix prefix = string_prefix(name);
    bool has_kind = prefix.is_bytes || prefix.is_formatted;
    if (name.length == 2) return prefix.is_raw && has_kind;
    return prefix.is_raw || has_kind || ascii_matches(name.data[0], 'u');
}

static bool is_at_quote(const char *cursor, Quote quote) {
    return cursor[0] == quote.mark &&
           (quote.size == 1 || (cursor[1] == quote.mark && cursor[2] == quote.mark));
}

/* The cursor is at the line end that cuts the string off, or at the end of the text. */
static void refuse_unterminated(Tokenizer *tokenizer, const char *start, Quote quote,
                                const char *kind, const char *hint) {
    bool at_end = tokenizer->cursor == tokenizer->limit;
    bool may_go_on = at_end || (scanner_at_fragment_end(tokenizer) && strcmp(kind, "string") == 0);
    scanner_fault(tokenizer, may_go_on ? FAULT_END_IN_STRING : FAULT_MALFORMED,
                  DIAGNOSTIC_SYNTAX_ERROR, scanner_span_before(tokenizer, start + 1),
                  "unterminated %s%s literal (detected at line %u)%s",
                  quote.size == 3 ? "triple-quoted " : "", kind, tokenizer->line - at_end, hint);
    tokenizer->at_line_start = at_end;
}

static void abandon_fstring(Tokenizer *tokenizer) {
    tokenizer->depth = scanner_fstring(tokenizer)->outer_depth;
    tokenizer->fstring_depth--;
}

static void refuse_string(Tokenizer *tokenizer, Quote quote, bool has_escaped_quote) {
    const OpenFString *fstring = scanner_fstring(tokenizer);
    if (fstring && fstring->quote.mark == quote.mark && fstring->quote.size == quote.size) {
        scanner_fault(tokenizer, FAULT_MALFORMED, DIAGNOSTIC_SYNTAX_ERROR,
                      scanner_span_before(tokenizer, tokenizer->start + 1),
                      "f-string: expecting '}'");
        tokenizer->at_line_start = tokenizer->cursor == tokenizer->limit;
        abandon_fstring(tokenizer);
        return;
    }
    bool hints = has_escaped_quote && quote.size == 1;
    refuse_unterminated(tokenizer, tokenizer->start, quote, "string",
                        hints ? "; perhaps you escaped the end quote?" : "");
}

/* Steps over a line end inside a string. Returns false at the end of the text. */
static bool continue_on_next_line(Tokenizer *tokenizer) {
    scanner_skip_line_end(tokenizer);
    return scanner_begin_line(tokenizer);
}

static const char *skip_plain_text(const char *cursor, char mark) {
    static const bool is_special[256] = {['\n'] = 1, ['\r'] = 1, ['\\'] = 1, ['"'] = 1, ['\''] = 1};
    for (;; cursor++) {
        while (!is_special[(unsigned char)*cursor])
            cursor++;
        if (*cursor == mark || (*cursor != '"' && *cursor != '\'')) return cursor;
    }
}

static void scan_string_body(Tokenizer *tokenizer, Quote quote) {
    bool has_escaped_quote = false;
    for (;;) {
        tokenizer->cursor = skip_plain_text(tokenizer->cursor, quote.mark);
        if (is_at_quote(tokenizer->cursor, quote)) break;
        bool is_escaped = *tokenizer->cursor == '\\';
        tokenizer->cursor += is_escaped;
        if (!is_line_end(*tokenizer->cursor)) {
            has_escaped_quote |= *tokenizer->cursor++ == quote.mark;
        } else if ((quote.size == 1 && !is_escaped) || !continue_on_next_line(tokenizer)) {
            refuse_string(tokenizer, quote, has_escaped_quote);
            return;
        }
    }
    tokenizer->cursor += quote.size;
    scanner_emit(tokenizer, TOKEN_STRING);
}

static void open_fstring(Tokenizer *tokenizer, Quote quote, bool is_raw) {
    if (tokenizer->fstring_depth + 1 >= MAX_FSTRING_DEPTH) {
        SCANNER_REFUSE(tokenizer, "too many nested f-strings");
        return;
    }
    tokenizer->fstrings[tokenizer->fstring_depth++] =
        (OpenFString){quote, is_raw, .in_text = true, .outer_depth = (uint8_t)tokenizer->depth,
                      .start = scanner_offset(tokenizer, tokenizer->start)};
    scanner_emit(tokenizer, TOKEN_FSTRING_START);
}

void scan_string(Tokenizer *tokenizer) {
    StringPrefix prefix =
        string_prefix((Text){tokenizer->start, tokenizer->cursor - tokenizer->start});
    Quote quote = {*tokenizer->cursor, 3};
    if (!is_at_quote(tokenizer->cursor, quote)) quote.size = 1;
    tokenizer->cursor += quote.size;
    if (prefix.is_formatted)
        open_fstring(tokenizer, quote, prefix.is_raw);
    else
        scan_string_body(tokenizer, quote);
}

/* The cursor is at the opening brace, which is left to be scanned as an operator. */
static void open_field(Tokenizer *tokenizer, OpenFString *fstring) {
    if (fstring->fields >= MAX_FIELD_DEPTH)
        SCANNER_REFUSE(tokenizer, "f-string: expressions nested too deeply");
    else if (tokenizer->cursor > tokenizer->start || tokenizer->cursor[1] == '{')
        scanner_emit(tokenizer, TOKEN_FSTRING_MIDDLE);
    fstring->fields++;
    fstring->in_text = fstring->in_format_spec = false;
}

/* A doubled brace ends the token, and its second half falls between tokens. */
static void scan_brace(Tokenizer *tokenizer, OpenFString *fstring) {
    bool opens = *tokenizer->cursor == '{';
    bool may_double = opens ? !fstring->in_format_spec : fstring->fields == 0;
    if (may_double && tokenizer->cursor[1] == tokenizer->cursor[0]) {
        tokenizer->cursor++;
        scanner_emit(tokenizer, TOKEN_FSTRING_MIDDLE);
        tokenizer->cursor++;
    } else if (opens) {
        open_field(tokenizer, fstring);
    } else {
        scanner_emit(tokenizer, TOKEN_FSTRING_MIDDLE);
        fstring->in_text = fstring->in_format_spec = false;
    }
}

static void refuse_fstring(Tokenizer *tokenizer, const OpenFString *fstring) {
    if (fstring->in_format_spec && tokenizer->cursor < tokenizer->limit &&
        !scanner_at_fragment_end(tokenizer)) {
        Span span = scanner_span_before(tokenizer, tokenizer->cursor);
        span.end_column = ++span.column;
        scanner_fault(tokenizer, FAULT_MALFORMED, DIAGNOSTIC_SYNTAX_ERROR, span,
                      "f-string: newlines are not allowed in format specifiers for single quoted "
                      "f-strings");
    } else {
        refuse_unterminated(tokenizer, tokenizer->text + fstring->start, fstring->quote, "f-string",
                            "");
    }
    abandon_fstring(tokenizer);
}

/* A backslash does not protect a brace, except the pair of a `\N{name}`. Returns false if the
 * token has been given. */
static bool scan_fstring_escape(Tokenizer *tokenizer, OpenFString *fstring,
                                bool *in_character_name) {
    char next = *++tokenizer->cursor;
    if (is_line_end(next)) {
        if (continue_on_next_line(tokenizer)) return true;
        refuse_fstring(tokenizer, fstring);
        return false;
    }
    tokenizer->cursor++;
    if (next == '{' || next == '}') {
        const char *message =
            next == '{' ? "invalid escape sequence '\\{'" : "invalid escape sequence '\\}'";
        if (!fstring->is_raw && !scanner_warn(tokenizer, message)) return false;
        tokenizer->cursor--;
    } else if (next == 'N' && *tokenizer->cursor == '{' && !fstring->is_raw) {
        tokenizer->cursor++;
        *in_character_name = true;
    }
    return true;
}

/* Returns false once a token has been given. */
static bool scan_fstring_character(Tokenizer *tokenizer, OpenFString *fstring,
                                   bool *in_character_name) {
    char c = *tokenizer->cursor;
    if (c == '\\') return scan_fstring_escape(tokenizer, fstring, in_character_name);
    if (is_line_end(c)) {
        if (fstring->quote.size == 3 && continue_on_next_line(tokenizer)) return true;
        refuse_fstring(tokenizer, fstring);
    } else if (c == '}' && *in_character_name) {
        tokenizer->cursor++;
        scanner_emit(tokenizer, TOKEN_FSTRING_MIDDLE);
    } else if (c == '{' || c == '}') {
        scan_brace(tokenizer, fstring);
    } else if (is_at_quote(tokenizer->cursor, fstring->quote)) {
        scanner_emit(tokenizer, TOKEN_FSTRING_MIDDLE);
    } else {
        tokenizer->cursor++;
        return true;
    }
    return false;
}

void scan_fstring_text(Tokenizer *tokenizer) {
    OpenFString *fstring = scanner_fstring(tokenizer);
    scanner_start_token(tokenizer, tokenizer->cursor);
    if (is_at_quote(tokenizer->cursor, fstring->quote)) {
        tokenizer->cursor += fstring->quote.size;
        if (tokenizer->options.tolerant) tokenizer->depth = fstring->outer_depth;
        tokenizer->fstring_depth--;
        scanner_emit(tokenizer, TOKEN_FSTRING_END);
        return;
    }
    bool in_character_name = false;
    while (scan_fstring_character(tokenizer, fstring, &in_character_name))
        continue;
}
