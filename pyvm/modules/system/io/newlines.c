/* Finding and translating line ends. Text with no \r, the usual case, is never copied. */
#include "pyvm/modules/system/io/newlines.h"

#include "pyvm/objects/api.h"

enum { SEEN_CR = 1, SEEN_LF = 2, SEEN_CRLF = 4 };

static const char SPELLINGS[][3] = {
    [NEWLINE_ANY] = "", [NEWLINE_LF] = "\n", [NEWLINE_CR] = "\r", [NEWLINE_CRLF] = "\r\n"};

bool newline_mode_from(Value argument, NewlineMode *mode) {
    *mode = NEWLINE_TRANSLATED;
    if (argument == NONE) return true;
    if (!is_str(argument))
        return raise_error(TypeError, "newline must be str or None, not %T", argument);
    for (*mode = NEWLINE_ANY; *mode <= NEWLINE_CRLF; ++*mode)
        if (str_equal_ascii(argument, SPELLINGS[*mode])) return true;
    return raise_error(ValueError, "illegal newline value: %R", argument);
}

Value newline_mode_value(NewlineMode mode) {
    return mode == NEWLINE_TRANSLATED ? NONE : str_from(SPELLINGS[mode]);
}

ssize_t newline_find_wide(Span text, uint8_t character) {
    size_t size = (size_t)text.length * text.width;
    for (size_t at = 0; at < size;) {
        const uint8_t *found = memchr(text.data + at, character, size - at);
        if (!found) break;
        ssize_t index = (found - text.data) >> (text.width / 2);
        if (span_at(text, index) == character) return index;
        at = (size_t)(index + 1) * text.width;
    }
    return -1;
}

static bool is_crlf_at(Span text, ssize_t index) {
    return index + 1 < text.length && span_at(text, index) == '\r' &&
           span_at(text, index + 1) == '\n';
}

/* Looks in windows, so that text which has only one kind of line end is not searched to its end for
 * the other at every line. */
static ssize_t any_line_length(Span text) {
    enum { WINDOW = 256 };
    for (ssize_t start = 0; start < text.length; start += WINDOW) {
        Span window =
            span_slice(text, start, start + WINDOW < text.length ? start + WINDOW : text.length);
        ssize_t feed = newline_find(window, '\n');
        ssize_t back = newline_find(feed < 0 ? window : span_slice(window, 0, feed), '\r');
        if (back >= 0) return start + back + 1 + is_crlf_at(text, start + back);
        if (feed >= 0) return start + feed + 1;
    }
    return 0;
}

static ssize_t crlf_line_length(Span text) {
    for (ssize_t start = 0;;) {
        ssize_t found = newline_find(span_slice(text, start, text.length), '\r');
        if (found < 0) return 0;
        if (is_crlf_at(text, start + found)) return start + found + 2;
        start += found + 1;
    }
}

ssize_t newline_unusual_line_length(Span text, NewlineMode mode) {
    if (mode == NEWLINE_ANY) return any_line_length(text);
    if (mode == NEWLINE_CRLF) return crlf_line_length(text);
    return newline_find(text, '\r') + 1;
}

Value newline_expand(Value text, NewlineMode mode) {
    Span rest = str_span(text);
    if (mode < NEWLINE_CR || newline_find(rest, '\n') < 0) return retain(text);
    STR_BUILDER(out);
    for (ssize_t at; (at = newline_find(rest, '\n')) >= 0;
         rest = span_slice(rest, at + 1, rest.length)) {
        builder_append_span(&out, span_slice(rest, 0, at));
        builder_append_ascii(&out, SPELLINGS[mode]);
    }
    builder_append_span(&out, rest);
    return builder_finish(&out);
}

static void note_line_feed(NewlineFilter *filter, Span text) {
    if (!(filter->seen & SEEN_LF) && newline_find(text, '\n') >= 0) filter->seen |= SEEN_LF;
}

static Value filter_returns(NewlineFilter *filter, Value text, bool translate, bool final) {
    Span rest = str_span(text);
    filter->holds_return = !final && span_at(rest, rest.length - 1) == '\r';
    rest.length -= filter->holds_return;
    STR_BUILDER(out);
    for (ssize_t at; (at = newline_find(rest, '\r')) >= 0;) {
        bool is_pair = is_crlf_at(rest, at);
        note_line_feed(filter, span_slice(rest, 0, at));
        filter->seen |= is_pair ? SEEN_CRLF : SEEN_CR;
        builder_append_span(&out, span_slice(rest, 0, translate ? at : at + 1 + is_pair));
        if (translate) builder_append_character(&out, '\n');
        rest = span_slice(rest, at + 1 + is_pair, rest.length);
    }
    note_line_feed(filter, rest);
    builder_append_span(&out, rest);
    return builder_finish(&out);
}

Value newline_filter_steal(NewlineFilter *filter, Value piece, bool translate, bool final) {
    OWNED Value text = piece;
    if (text && filter->holds_return && (final || str_length(text))) {
        replace_steal(&text, str_concat(LITERAL("\r"), text));
        filter->holds_return = false;
    }
    if (!text) return FAILURE;
    if (newline_find(str_span(text), '\r') >= 0)
        return filter_returns(filter, text, translate, final);
    note_line_feed(filter, str_span(text));
    return take(&text);
}

Value newline_filter_seen(const NewlineFilter *filter) {
    Value kinds[3];
    ssize_t count = 0;
    if (filter->seen & SEEN_CR) kinds[count++] = LITERAL("\r");
    if (filter->seen & SEEN_LF) kinds[count++] = LITERAL("\n");
    if (filter->seen & SEEN_CRLF) kinds[count++] = LITERAL("\r\n");
    return count == 0 ? NONE : count == 1 ? retain(kinds[0]) : tuple_from_array(kinds, count);
}
