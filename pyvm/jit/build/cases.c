/* Choosing what to do by the sorts of value that a step has seen. */
#include "pyvm/jit/build/builder.h"
#include "pyvm/jit/watch.h"

static Path *fork_on_case(Builder *builder, Node *value, Type *type, const Case *seen) {
    if (!seen->is_class) return fork_on_type(builder, value, type);
    if (value->kind < KIND_ATOM || !depend_on_type(builder->unit, type))
        return take(&builder->path);
    return fork_path(builder, IF_EQUAL, value, constant(builder, as_value(type)));
}

static bool guard_case(Builder *builder, Node *value, Type *type, const Case *seen) {
    if (!seen->is_class) return with_type(builder, value, type);
    if (value->kind < KIND_ATOM || !depend_on_type(builder->unit, type)) return false;
    if (!decide(builder, IF_EQUAL, value, constant(builder, as_value(type)))) return false;
    guard(builder, IF_EQUAL, value, constant(builder, as_value(type)));
    return true;
}

static int usable_cases(const Builder *builder, const Node *value, const Case **usable) {
    const Observation *observation = observed(builder);
    const Type *known = known_type(builder, value);
    int count = 0;
    for (int index = 0; index < observation->case_count; index++) {
        const Case *seen = &observation->cases[index];
        const Type *type = watched_type(seen->version);
        if (type && (!known || known == (seen->is_class ? type->header.type : type)))
            usable[count++] = seen;
    }
    return count;
}

static float share_of(const Observation *observation, const Case *seen) {
    int runs = 0;
    for (int index = 0; index < observation->case_count; index++)
        runs += observation->cases[index].runs;
    return (float)seen->runs / (float)runs;
}

/* Tries each case of one class in turn, on the current path. `build` takes the path, or forks
 * off what it deals with. */
static void try_cases(Builder *builder, Node *value, const Case **cases, int count,
                      CaseBuilder build, bool is_closed) {
    Type *type = watched_type(cases[0]->version);
    if (cases[0]->is_class) value = constant(builder, as_value(type));
    Node *narrowed = fact_find(builder->path->lasting, FACT_NARROWED, value, 0);
    for (int index = 0; index < count && builder->path; index++) {
        builder->case_number = (int)(cases[index] - observed(builder)->cases) + 1;
        builder->case_share = share_of(observed(builder), cases[index]);
        builder->is_last_case = index == count - 1 && is_closed;
        is_closed &= build(builder, narrowed ? narrowed : value, type, cases[index]);
    }
}

static int gather_class(const Case **cases, int count) {
    int same = 1;
    for (int index = 1; index < count; index++) {
        if (cases[index]->version != cases[0]->version ||
            cases[index]->is_class != cases[0]->is_class)
            continue;
        const Case *other = cases[same];
        cases[same++] = cases[index];
        cases[index] = other;
    }
    return same;
}

void build_cases(Builder *builder, Node *value, CaseBuilder build, void (*general)(Builder *)) {
    const Case *usable[MOST_CASES], **cases = usable;
    int count = is_unpredictable(builder) ? 0 : usable_cases(builder, value, usable);
    bool is_closed =
        count > 0 && !observed(builder)->has_more_cases && observed(builder)->failures < 2;
    if (observed(builder)->has_more_cases && !known_type(builder, value)) count = 0;
    Path *leftovers = NULL;
    for (int same; count > 0 && builder->path; cases += same, count -= same) {
        same = gather_class(cases, count);
        Type *type = watched_type(cases[0]->version);
        Path *rest = NULL;
        if (same < count || !is_closed)
            rest = fork_on_case(builder, value, type, cases[0]);
        else if (!guard_case(builder, value, type, cases[0]))
            break;
        if (builder->path) try_cases(builder, value, cases, same, build, is_closed);
        if (builder->path) builder->path->next = leftovers, leftovers = builder->path;
        path_follow(builder, rest);
    }
    if (builder->path) builder->path->next = leftovers, leftovers = builder->path;
    if (!leftovers) return;
    builder->case_number = 0;
    merge_paths(builder, leftovers);
    general(builder);
}

Path *fork_or_guard(Builder *builder, Condition condition, Node *left, Node *right) {
    if (!builder->is_last_case || !decide(builder, condition, left, right))
        return fork_path(builder, condition, left, right);
    guard(builder, condition, left, right);
    return NULL;
}
