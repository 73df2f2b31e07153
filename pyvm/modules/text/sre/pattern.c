/* re.Pattern. */
#include <limits.h>

#include "lib/number/hash.h"
#include "pyvm/modules/text/sre/objects.h"
#include "pyvm/objects/containers/dict/mapping_proxy.h"
#include "pyvm/objects/text/hash.h"

static Pattern *as_pattern(Value value) {
    return (Pattern *)value;
}

static bool copy_code(Pattern *self, Value words) {
    self->code_length = (size_t)list_length(words);
    self->code = memory_allocate_array(self->code_length, sizeof *self->code);
    if (!self->code) return false;
    for (ssize_t index = 0; index < list_length(words); index++) {
        Value word = list_peek(words, index);
        int64_t number;
        if (!is_int(word)) return raise_error(TypeError, "an integer is required");
        if (!int_fits_int64(word, &number) || number < 0 || number > UINT32_MAX)
            return raise_error(OverflowError, "regular expression code size limit exceeded");
        self->code[index] = (uint32_t)number;
    }
    return true;
}

Value pattern_compile(Value module, const Arg *args) {
    OWNED Pattern *self = object_new(&pattern_type);
    if (!self || !copy_code(self, args[2].value)) return FAILURE;
    self->source = retain(args[0].value);
    self->flags = (int)args[1].integer;
    self->group_count = args[3].integer;
    self->group_index = retain(args[4].value);
    self->group_names = retain(args[5].value);
    RELEASED BufferView view = {0};
    Span text;
    if (self->source != NONE && !subject_read(self->source, &view, &text)) return FAILURE;
    if (self->group_count < 0 || self->group_count > SRE_MAX_GROUPS)
        return raise_error(RuntimeError, "invalid SRE code");
    return as_value(take(&self));
}

static void pattern_dispose(Value self) {
    program_free(as_pattern(self)->program);
    memory_free(as_pattern(self)->code);
}

static Value match_once(Value self, const Arg *args, Anchoring anchoring) {
    SCOPED_SEARCH search;
    if (!search_start(&search, self, args[0].value, args[1].integer, args[2].integer))
        return FAILURE;
    return match_from_search(&search, attempt_run(&search.attempt, anchoring));
}

static Value pattern_match(Value self, const Arg *args) {
    return match_once(self, args, ANCHOR_AT_START);
}

static Value pattern_fullmatch(Value self, const Arg *args) {
    return match_once(self, args, ANCHOR_AT_BOTH_ENDS);
}

static Value pattern_search(Value self, const Arg *args) {
    return match_once(self, args, ANCHOR_NOWHERE);
}

static Value found_group(const Search *search, ssize_t group) {
    Extent extent = search_extent(search, group);
    return subject_part(search->string, search->attempt.text,
                        extent.start < 0 ? (Extent){0} : extent, NULL);
}

/* The whole match, its only group, or a tuple of its groups. */
static Value found_item(const Search *search) {
    ssize_t count = search->pattern->group_count;
    if (count < 2) return found_group(search, count);
    OWNED Value groups = tuple_new(count);
    for (ssize_t index = 0; groups && index < count; index++) {
        if (!(tuple_items(groups)[index] = found_group(search, index + 1))) return FAILURE;
    }
    return take(&groups);
}

static Value pattern_findall(Value self, const Arg *args) {
    SCOPED_SEARCH search;
    if (!search_start(&search, self, args[0].value, args[1].integer, args[2].integer))
        return FAILURE;
    OWNED Value found = list_new(0);
    if (!found) return FAILURE;
    int outcome;
    while ((outcome = search_next(&search, ANCHOR_NOWHERE)) > 0) {
        if (!list_append_steal(found, found_item(&search))) return FAILURE;
    }
    return outcome < 0 ? FAILURE : take(&found);
}

static bool add_part(Value list, const Search *search, Extent extent) {
    return list_append_steal(list,
                             subject_part(search->string, search->attempt.text, extent, NONE));
}

static Value pattern_split(Value self, const Arg *args) {
    SCOPED_SEARCH search;
    OWNED Value pieces =
        search_start(&search, self, args[0].value, 0, SSIZE_MAX) ? list_new(0) : FAILURE;
    if (!pieces) return FAILURE;
    ssize_t start = 0;
    for (ssize_t left = args[1].integer ? args[1].integer : SSIZE_MAX; left > 0; left--) {
        int outcome = search_next(&search, ANCHOR_NOWHERE);
        if (outcome == 0) break;
        if (outcome < 0 || !add_part(pieces, &search, (Extent){start, search.attempt.start}))
            return FAILURE;
        for (ssize_t group = 1; group <= search.pattern->group_count; group++) {
            if (!add_part(pieces, &search, search_extent(&search, group))) return FAILURE;
        }
        start = search.attempt.end;
    }
    return add_part(pieces, &search, (Extent){start, search.attempt.text.length}) ? take(&pieces)
                                                                                  : FAILURE;
}

static Value pattern_itself(Value self, const Arg *args) {
    return retain(self);
}

static Value pattern_repr(Value value) {
    static const char *const names[] = {NULL,      "IGNORECASE", "LOCALE", "MULTILINE", "DOTALL",
                                        "UNICODE", "VERBOSE",    "DEBUG",  "ASCII"};
    const Pattern *self = as_pattern(value);
    unsigned flags = (unsigned)self->flags;
    if (is_str(self->source) && !(flags & (SRE_FLAG_LOCALE | SRE_FLAG_ASCII)))
        flags &= ~SRE_FLAG_UNICODE;
    STR_BUILDER(out);
    if (!builder_printf(&out, "re.compile(%.200R", self->source)) return FAILURE;
    const char *separator = ", ";
    for (unsigned bit = 1; bit < COUNT_OF(names); bit++) {
        if (!(flags >> bit & 1)) continue;
        builder_printf(&out, "%sre.%s", separator, names[bit]);
        flags ^= 1U << bit;
        separator = "|";
    }
    if (flags) builder_printf(&out, "%s0x%x", separator, flags);
    builder_append_character(&out, ')');
    return builder_finish(&out);
}

static int64_t pattern_hash(Value value) {
    const Pattern *self = as_pattern(value);
    int64_t hash = value_hash(self->source);
    if (hash == -1) return -1;
    return hash_avoid_minus_one(hash ^ self->flags ^
                                hash_bytes(self->code, self->code_length * sizeof *self->code));
}

static Value pattern_compare(Value self, Value other, Relation relation) {
    if (!has_type(other, &pattern_type) || !relation_is_equality(relation)) return NOT_IMPLEMENTED;
    const Pattern *left = as_pattern(self), *right = as_pattern(other);
    int equal = left->flags == right->flags && is_str(left->source) == is_str(right->source) &&
                left->code_length == right->code_length &&
                memcmp(left->code, right->code, left->code_length * sizeof *left->code) == 0;
    if (equal) equal = value_equal(left->source, right->source);
    return equality_outcome(relation, equal);
}

static Value pattern_get_groupindex(Value self) {
    Value index = as_pattern(self)->group_index;
    return dict_length(index) > 0 ? mapping_proxy_new(index) : dict_new();
}

#define SUBJECT "(string, pos: index = 0, endpos: index = 9223372036854775807)"

static const NativeDef pattern_methods[] = {
    {"match" SUBJECT, pattern_match, "Return the match at the start of the string, or None."},
    {"fullmatch" SUBJECT, pattern_fullmatch, "Return the match of the whole string, or None."},
    {"search" SUBJECT, pattern_search, "Return the first match in the string, or None."},
    {"findall" SUBJECT, pattern_findall, "List the text, or the groups, of every match."},
    {"finditer" SUBJECT, pattern_finditer, "Iterate over the matches in the string."},
    {"scanner" SUBJECT, pattern_scanner, "Return an object that finds one match after another."},
    {"split(string, maxsplit: index = 0)", pattern_split,
     "List the text between the matches, and their groups."},
    {"sub(repl, string, count: index = 0)", pattern_sub,
     "Replace each match by a template or a function's result."},
    {"subn(repl, string, count: index = 0)", pattern_subn,
     "Return what sub() does, and the number of replacements."},
    {"__copy__()", pattern_itself},
    {"__deepcopy__(memo, /)", pattern_itself},
    CLASS_GETITEM_METHOD,
    {0},
};

static const MemberDef pattern_members[] = {
    {"pattern", offsetof(Pattern, source), .doc = "The text that was compiled."},
    {"flags", offsetof(Pattern, flags), MEMBER_INT, .doc = "The flags, given or inline."},
    {"groups", offsetof(Pattern, group_count), MEMBER_INDEX,
     .doc = "The number of capturing groups."},
    {0},
};

static const PropertyDef pattern_properties[] = {
    {"groupindex", pattern_get_groupindex, .doc = "The number of each named group."},
    {0},
};

DEFINE_TYPE(pattern_type) = {
    TYPE_HEADER("re.Pattern"),
    .doc = "A compiled regular expression.",
    .flags = TYPE_COLLECTED | TYPE_WEAKREFS,
    .size = sizeof(Pattern),
    .references = FIELDS(Pattern, source, group_names),
    .dispose = pattern_dispose,
    .repr = pattern_repr,
    .hash = pattern_hash,
    .compare = pattern_compare,
    .methods = pattern_methods,
    .members = pattern_members,
    .properties = pattern_properties,
};
