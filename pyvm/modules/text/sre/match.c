/* re.Match. It holds no view, so the text of a group is cut from the string as that is now. */
#include "pyvm/modules/text/sre/objects.h"

static Match *as_match(Value value) {
    return (Match *)value;
}

static size_t match_size(ssize_t mark_count) {
    return sizeof(Match) + (size_t)mark_count * sizeof(ssize_t);
}

static size_t match_measure(Value self) {
    return match_size(as_match(self)->mark_count);
}

Value match_from_search(const Search *search, int outcome) {
    if (outcome <= 0) return outcome < 0 ? FAILURE : NONE;
    ssize_t mark_count = 2 * (search->pattern->group_count + 1);
    Match *self = collector_allocate(match_size(mark_count));
    if (!self) return FAILURE;
    *self = (Match){{1, &match_type}, retain_object(search->pattern), retain(search->string),
                    search->position, search->attempt.text.length,    search->attempt.last_group,
                    mark_count};
    for (ssize_t mark = 0; mark < mark_count; mark += 2) {
        Extent extent = search_extent(search, mark / 2);
        self->marks[mark] = extent.start;
        self->marks[mark + 1] = extent.end;
    }
    return as_value(self);
}

static void match_destroy(Object *object) {
    Match *self = (Match *)object;
    release_object(self->pattern);
    release(self->string);
    collector_free(self);
}

/* The number of the group that a number or a name stands for, or -1 on failure. */
static ssize_t group_number(const Match *self, Value key) {
    ssize_t group = -1;
    if (is_small_int(key)) {
        group = small_int_value(key);
    } else if (value_has_index(key)) {
        if (!value_to_ssize(key, NULL, &group)) return -1;
    } else if (dict_length(self->pattern->group_index) > 0) {
        Value number = dict_peek(self->pattern->group_index, key);
        if (error_pending()) return -1;
        if (number && is_small_int(number)) group = small_int_value(number);
    }
    if (group >= 0 && group < self->mark_count / 2) return group;
    raise_error(IndexError, "no such group");
    return -1;
}

static Value group_text(const Match *self, ssize_t group, Value absent) {
    Extent extent = {self->marks[2 * group], self->marks[2 * group + 1]};
    if (is_str(self->string))
        return subject_part(self->string, str_span(self->string), extent, absent);
    RELEASED BufferView view = {0};
    Span text;
    return subject_read(self->string, &view, &text)
               ? subject_part(self->string, text, extent, absent)
               : FAILURE;
}

static Value keyed_text(const Match *self, Value key, Value absent) {
    ssize_t group = group_number(self, key);
    return group < 0 ? FAILURE : group_text(self, group, absent);
}

static Value match_get_item(Value self, Value key) {
    return keyed_text(as_match(self), key, NONE);
}

static Value match_group(Value self, const Arg *args) {
    const Call *keys = args[0].rest;
    if (keys->count < 2) return match_get_item(self, keys->count ? keys->items[0] : small_int(0));
    OWNED Value texts = tuple_new(keys->count);
    for (ssize_t index = 0; texts && index < keys->count; index++) {
        if (!(tuple_items(texts)[index] = match_get_item(self, keys->items[index]))) return FAILURE;
    }
    return take(&texts);
}

static Value match_groups(Value value, const Arg *args) {
    const Match *self = as_match(value);
    OWNED Value texts = tuple_new(self->mark_count / 2 - 1);
    for (ssize_t index = 0; texts && index < tuple_length(texts); index++) {
        if (!(tuple_items(texts)[index] = group_text(self, index + 1, args[0].value)))
            return FAILURE;
    }
    return take(&texts);
}

static Value match_groupdict(Value value, const Arg *args) {
    const Match *self = as_match(value);
    OWNED Value texts = dict_new();
    DictEntry entry;
    for (ssize_t position = 0; texts && dict_next(self->pattern->group_index, &position, &entry);) {
        OWNED Value name = retain(entry.key);
        if (!dict_set_steal(texts, name, keyed_text(self, name, args[0].value))) return FAILURE;
    }
    return take(&texts);
}

static Value match_start(Value self, const Arg *args) {
    ssize_t group = group_number(as_match(self), args[0].value);
    return group < 0 ? FAILURE : small_int(as_match(self)->marks[2 * group]);
}

static Value match_end(Value self, const Arg *args) {
    ssize_t group = group_number(as_match(self), args[0].value);
    return group < 0 ? FAILURE : small_int(as_match(self)->marks[2 * group + 1]);
}

static Value group_span(const Match *self, ssize_t group) {
    return TUPLE(small_int(self->marks[2 * group]), small_int(self->marks[2 * group + 1]));
}

static Value match_span(Value self, const Arg *args) {
    ssize_t group = group_number(as_match(self), args[0].value);
    return group < 0 ? FAILURE : group_span(as_match(self), group);
}

static Value match_itself(Value self, const Arg *args) {
    return retain(self);
}

static Value match_repr(Value value) {
    const Match *self = as_match(value);
    OWNED Value text = group_text(self, 0, NONE);
    if (!text) return FAILURE;
    return str_printf("<re.Match object; span=(%zd, %zd), match=%.50R>", self->marks[0],
                      self->marks[1], text);
}

static Value match_get_lastindex(Value self) {
    return as_match(self)->last_group < 0 ? NONE : small_int(as_match(self)->last_group);
}

static Value match_get_lastgroup(Value value) {
    const Match *self = as_match(value);
    Value names = self->pattern->group_names;
    bool has_entry = self->last_group >= 0 && self->last_group < tuple_length(names);
    return has_entry ? retain(tuple_peek(names, self->last_group)) : NONE;
}

static Value match_get_regs(Value self) {
    OWNED Value spans = tuple_new(as_match(self)->mark_count / 2);
    for (ssize_t group = 0; spans && group < tuple_length(spans); group++) {
        if (!(tuple_items(spans)[group] = group_span(as_match(self), group))) return FAILURE;
    }
    return take(&spans);
}

static const NativeDef match_methods[] = {
    {"group(*groups)", match_group, "Return the text of a group, or a tuple for several."},
    {"groups(default=None)", match_groups, "Return the text of every group, from 1 on."},
    {"groupdict(default=None)", match_groupdict, "Return the text of every named group, by name."},
    {"start(group=0, /)", match_start, "Return where the group starts, or -1."},
    {"end(group=0, /)", match_end, "Return where the group ends, or -1."},
    {"span(group=0, /)", match_span, "Return where the group starts and ends."},
    {"expand(template)", match_expand, "Fill in a template, as sub() does."},
    {"__copy__()", match_itself},
    {"__deepcopy__(memo, /)", match_itself},
    CLASS_GETITEM_METHOD,
    {0},
};

static const MemberDef match_members[] = {
    {"re", offsetof(Match, pattern), .doc = "The pattern that matched."},
    {"string", offsetof(Match, string), .doc = "The string that was searched."},
    {"pos", offsetof(Match, position), MEMBER_INDEX, .doc = "Where the search began."},
    {"endpos", offsetof(Match, end_position), MEMBER_INDEX, .doc = "Where the search had to stop."},
    {0},
};

static const PropertyDef match_properties[] = {
    {"lastindex", match_get_lastindex, .doc = "The number of the group that closed last."},
    {"lastgroup", match_get_lastgroup, .doc = "The name of the group that closed last."},
    {"regs", match_get_regs, .doc = "The span of every group."},
    {0},
};

DEFINE_TYPE(match_type) = {
    TYPE_HEADER("re.Match"),
    .doc = "Where a regular expression matched, and what its groups took.",
    .flags = TYPE_COLLECTED | TYPE_KEYED,
    .size = sizeof(Match),
    .measure = match_measure,
    .references = FIELDS(Match, pattern, string),
    .destroy = match_destroy,
    .repr = match_repr,
    .get_item = match_get_item,
    .methods = match_methods,
    .members = match_members,
    .properties = match_properties,
};
