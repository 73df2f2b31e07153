/* The objects of the _sre module, and what their files share. */
#pragma once

#include "pyvm/modules/text/sre/matcher.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/text/builder.h"

typedef struct Pattern {
    Object header;
    Value source;      /* a str, a bytes-like object or None */
    Value group_index; /* dict from names to numbers */
    Value group_names; /* tuple by number */
    ssize_t group_count;
    int flags;
    uint32_t *code;
    size_t code_length;
    Program *program; /* made at first use, because many patterns are compiled and never used */
} Pattern;

typedef struct Match {
    Object header;
    Pattern *pattern;
    Value string;
    ssize_t position, end_position;
    ssize_t last_group; /* or -1 */
    ssize_t mark_count;
    ssize_t marks[]; /* a start and an end for each group from 0 on; both -1 if it did not match */
} Match;

extern Type pattern_type, match_type, scanner_type, template_type;

/* A pattern at work on one string. It must not move. */
typedef struct Search {
    Attempt attempt;
    Pattern *pattern; /* borrowed, as is the string */
    Value string;
    ssize_t position;
    BufferView view;
    Program *private_program; /* for a pattern that depends on the locale of the moment */
    ssize_t slot_storage[32];
} Search;

/* Whatever it returns, `search_finish` must follow. */
MUST_USE bool search_start(Search *search, Value pattern, Value string, ssize_t from, ssize_t to);
void search_finish(Search *search);
#define SCOPED_SEARCH __attribute__((cleanup(search_finish))) Search

/* Finds the match after the previous one. 1, 0, or -1 on failure. */
static inline int search_next(Search *search, Anchoring anchoring) {
    Attempt *attempt = &search->attempt;
    int outcome = attempt_run(attempt, anchoring);
    if (outcome > 0) {
        attempt->from = attempt->end;
        attempt->must_advance = attempt->start == attempt->end;
    }
    return outcome;
}

typedef struct Extent {
    ssize_t start, end; /* both -1 for a group that did not match */
} Extent;

static inline Extent search_extent(const Search *search, ssize_t group) {
    if (group == 0) return (Extent){search->attempt.start, search->attempt.end};
    const ssize_t *marks = search->attempt.slots + 2 * (group - 1);
    return marks[0] < 0 || marks[1] < marks[0] ? (Extent){-1, -1} : (Extent){marks[0], marks[1]};
}

/* The span of a str or a bytes-like object; the caller releases `view` in any case. */
MUST_USE bool subject_read(Value string, BufferView *view, Span *text);
/* A part of `string`, whose span is `text`; `absent` if the group did not match. */
static ALWAYS_INLINE Value subject_part(Value string, Span text, Extent extent, Value absent) {
    if (extent.start < 0) return retain(absent);
    ssize_t end = extent.end < text.length ? extent.end : text.length;
    ssize_t start = extent.start < end ? extent.start : end;
    if (end - start == text.length && (is_exact_str(string) || has_type(string, &bytes_type)) &&
        text.length == span_of(string).length)
        return retain(string);
    return span_value(span_slice(text, start, end));
}

/* For an outcome of `search_next`: a Match, None or FAILURE. */
Value match_from_search(const Search *search, int outcome);

Value pattern_compile(Value module, const Arg *args);
Value pattern_scanner(Value self, const Arg *args);
Value pattern_finditer(Value self, const Arg *args);
Value pattern_sub(Value self, const Arg *args);
Value pattern_subn(Value self, const Arg *args);
Value template_create(Value module, const Arg *args);
Value match_expand(Value self, const Arg *args);
