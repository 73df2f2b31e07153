/* Exception groups, and the splitting and merging that `except*` does. */
#include "pyvm/objects/exceptions/definition.h"

static ExceptionGroupObject *as_group(Value value) {
    return (ExceptionGroupObject *)value;
}

static bool is_group(Value value) {
    return is_instance(value, BaseExceptionGroup);
}

Type *exception_group_class_peek(void) {
    static Type *class;
    if (class) return class;
    OWNED Value bases = TUPLE(as_value(BaseExceptionGroup), as_value(Exception));
    return class = bases ? exception_class_new("builtins.ExceptionGroup", bases, NULL) : NULL;
}

/* The class of a group of these exceptions, when `requested` was called. */
static Type *class_for_members(Type *requested, Value members) {
    bool all_ordinary = true;
    for (ssize_t index = 0; index < tuple_length(members); index++) {
        if (!is_exception(tuple_peek(members, index)))
            return raise_error(
                ValueError, "Item %zd of second argument (exceptions) is not an exception", index);
        all_ordinary &= is_instance(tuple_peek(members, index), Exception);
    }
    if (all_ordinary)
        return requested == BaseExceptionGroup ? exception_group_class_peek() : requested;
    if (requested == exception_group_class_peek())
        return raise_error(TypeError, "Cannot nest BaseExceptions in an ExceptionGroup");
    if (type_is_subtype(requested, Exception))
        return raise_error(TypeError, "Cannot nest BaseExceptions in '%s'", requested->name);
    return requested;
}

static Value group_new(Type *requested, Value message, Value sequence) {
    if (!is_str(message))
        return raise_error(TypeError, "BaseExceptionGroup.__new__() argument 1 must be str, not %s",
                           argument_type_name(message));
    if (!value_is_sequence(sequence))
        return raise_error(TypeError, "second argument (exceptions) must be a sequence");
    OWNED Value members = tuple_from_iterable(sequence);
    if (!members) return FAILURE;
    if (tuple_length(members) == 0)
        return raise_error(ValueError, "second argument (exceptions) must be a non-empty sequence");
    Type *type = class_for_members(requested, members);
    ExceptionGroupObject *group = type ? exception_new_steal(type, TUPLE(message, sequence)) : NULL;
    if (!group) return FAILURE;
    group->message = retain(message);
    group->exceptions = take(&members);
    return as_value(group);
}

static Value group_create(Value type, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count != 2)
        return raise_error(TypeError,
                           "BaseExceptionGroup.__new__() takes exactly 2 arguments (%zd given)",
                           call->count);
    return group_new(as_type(type), call->items[0], call->items[1]);
}

static Value group_str(Value self) {
    ssize_t count = tuple_length(as_group(self)->exceptions);
    return str_printf("%S (%zd sub-exception%s)", as_group(self)->message, count, plural(count));
}

static Value group_derive(Value self, const Arg *args) {
    return group_new(BaseExceptionGroup, as_group(self)->message, args[0].value);
}

static bool copy_notes(Value source, Value target) {
    OWNED Value notes = NULL;
    if (value_find_attribute(source, NAME(__notes__), &notes) < 0) return false;
    if (!notes || !value_is_sequence(notes)) return true;
    OWNED Value copy = list_from_iterable(notes);
    return copy && value_set_attribute(target, NAME(__notes__), copy);
}

/* A group like `original` that holds a list of exceptions, or None if the list is empty. */
static Value derive_like(Value original, Value members) {
    if (list_length(members) == 0) return NONE;
    OWNED Value group = value_call_method(original, NAME(derive), ARGUMENTS(members));
    if (!group) return FAILURE;
    if (!is_group(group))
        return raise_error(TypeError, "derive must return an instance of BaseExceptionGroup");
    ExceptionObject *from = as_exception(original), *to = as_exception(group);
    if (from->traceback) replace(&to->traceback, from->traceback);
    replace(&to->context, from->context);
    replace(&to->cause, from->cause);
    to->suppress_context = true;
    return copy_notes(original, group) ? take(&group) : FAILURE;
}

typedef struct Selector {
    enum { BY_CLASS, BY_PREDICATE, BY_IDENTITY } kind;
    Value criterion; /* classes, a callable, or a set of the addresses of leaves */
    bool wants_rest;
} Selector;

static Value identity_of(Value exception) {
    return small_int((int64_t)value_bits(exception));
}

static int selects(const Selector *selector, Value exception) {
    if (selector->kind == BY_CLASS) return exception_matches(exception, selector->criterion);
    if (selector->kind == BY_IDENTITY)
        return set_contains(selector->criterion, identity_of(exception));
    return value_truth_steal(value_call(selector->criterion, ARGUMENTS(exception)));
}

static bool split(const Selector *selector, Value exception, Value *match, Value *rest);

static bool split_members(const Selector *selector, Value group, Value matches, Value others) {
    Value members = as_group(group)->exceptions;
    for (ssize_t index = 0; index < tuple_length(members); index++) {
        OWNED Value match = NULL;
        OWNED Value rest = NULL;
        if (!split(selector, tuple_peek(members, index), &match, &rest) ||
            (match != NONE && !list_append(matches, match)) ||
            (rest != NONE && !list_append(others, rest)))
            return false;
    }
    return true;
}

/* Each part is None if it is empty. The caller owns them, also after a failure. */
static bool split(const Selector *selector, Value exception, Value *match, Value *rest) {
    int selected = selects(selector, exception);
    if (selected < 0) return false;
    if (selected || !is_group(exception)) {
        *match = selected ? retain(exception) : NONE;
        *rest = !selected && selector->wants_rest ? retain(exception) : NONE;
        return true;
    }
    OWNED Value matches = list_new(0);
    OWNED Value others = list_new(0);
    return matches && others && stack_has_room(" while splitting an exception group") &&
           split_members(selector, exception, matches, others) &&
           (*match = derive_like(exception, matches)) && (*rest = derive_like(exception, others));
}

static bool is_classes(Value criterion) {
    if (!has_type(criterion, &tuple_type)) return is_exception_class(criterion);
    for (ssize_t index = 0; index < tuple_length(criterion); index++)
        if (!is_exception_class(tuple_peek(criterion, index))) return false;
    return true;
}

static Value split_by_condition(Value self, Value condition, bool wants_rest) {
    bool is_predicate = value_is_callable(condition) && !is_type(condition);
    if (!is_predicate && !is_classes(condition))
        return raise_error(TypeError, "expected an exception type, a tuple of exception types, or "
                                      "a callable (other than a class)");
    Selector selector = {is_predicate ? BY_PREDICATE : BY_CLASS, condition, wants_rest};
    OWNED Value match = NULL;
    OWNED Value rest = NULL;
    if (!split(&selector, self, &match, &rest)) return FAILURE;
    return wants_rest ? TUPLE(match, rest) : take(&match);
}

static Value group_split(Value self, const Arg *args) {
    return split_by_condition(self, args[0].value, true);
}

static Value group_subgroup(Value self, const Arg *args) {
    return split_by_condition(self, args[0].value, false);
}

static const NativeDef group_methods[] = {
    {"__new__(...)", group_create},
    CLASS_GETITEM_METHOD,
    {"derive(excs, /)", group_derive, "Return a group with the same message and other members."},
    {"split(condition, /)", group_split, "Return the part that meets a condition, and the rest."},
    {"subgroup(condition, /)", group_subgroup, "Return the part that meets a condition, or None."},
    {0},
};

static const MemberDef group_members[] = {
    {"message", offsetof(ExceptionGroupObject, message), MEMBER_VALUE, false, "The message."},
    {"exceptions", offsetof(ExceptionGroupObject, exceptions), MEMBER_VALUE, false, "The members."},
    {0},
};

DEFINE_EXCEPTION(BaseExceptionGroup, BaseException, "Several exceptions, raised together.",
                 .size = sizeof(ExceptionGroupObject),
                 .references = FIELDS(ExceptionGroupObject, message, exceptions), .str = group_str,
                 .methods = group_methods, .members = group_members);

static Value group_of_one(Value exception) {
    OWNED Value members = TUPLE(exception);
    return members ? group_new(BaseExceptionGroup, EMPTY_STR, members) : FAILURE;
}

static bool split_by_method(Value group, Value classes, Value *match, Value *rest) {
    OWNED Value parts = value_call_method(group, NAME(split), ARGUMENTS(classes));
    if (!parts) return false;
    if (!has_type(parts, &tuple_type))
        return raise_error(TypeError, "%T.split must return a tuple, not %T", group, parts);
    if (tuple_length(parts) < 2)
        return raise_error(TypeError, "%T.split must return a 2-tuple, got tuple of size %zd",
                           group, tuple_length(parts));
    for (ssize_t index = 0; index < 2; index++)
        if (tuple_peek(parts, index) != NONE && !is_exception(tuple_peek(parts, index)))
            return raise_error(TypeError, "%T.split must return exceptions or None", group);
    *match = retain(tuple_peek(parts, 0));
    *rest = retain(tuple_peek(parts, 1));
    return true;
}

bool exception_group_match(Value exception, Value classes, Value *match, Value *rest) {
    *match = *rest = NONE;
    if (exception == NONE) return true;
    if (exception_matches(exception, classes)) {
        *match = is_group(exception) ? retain(exception) : group_of_one(exception);
        return *match != NULL;
    }
    if (is_group(exception)) return split_by_method(exception, classes, match, rest);
    *rest = retain(exception);
    return true;
}

static bool collect_leaves(Value exception, Value identities) {
    if (!is_group(exception)) return set_add(identities, identity_of(exception));
    if (!stack_has_room(" while merging exception groups")) return false;
    Value members = as_group(exception)->exceptions;
    for (ssize_t index = 0; index < tuple_length(members); index++)
        if (!collect_leaves(tuple_peek(members, index), identities)) return false;
    return true;
}

/* A part that a clause raised again, or that no clause took, still has the original's links. */
static bool is_part_of(Value part, Value original) {
    const ExceptionObject *left = as_exception(part), *right = as_exception(original);
    return left->traceback == right->traceback && left->cause == right->cause &&
           left->context == right->context;
}

Value exception_group_reraised(Value original, Value raised) {
    if (list_length(raised) == 0) return NONE;
    if (!is_group(original)) return retain(list_peek(raised, 0));
    OWNED Value fresh = list_new(0);
    OWNED Value kept_leaves = set_new(NULL);
    if (!fresh || !kept_leaves) return FAILURE;
    for (ssize_t index = 0; index < list_length(raised); index++) {
        Value item = list_peek(raised, index);
        if (is_exception(item) && !(is_part_of(item, original) ? collect_leaves(item, kept_leaves)
                                                               : list_append(fresh, item)))
            return FAILURE;
    }
    OWNED Value kept = NULL;
    OWNED Value dropped = NULL;
    if (!split(&(Selector){BY_IDENTITY, kept_leaves}, original, &kept, &dropped)) return FAILURE;
    if (list_length(fresh) == 0) return take(&kept);
    if (kept != NONE && !list_append(fresh, kept)) return FAILURE;
    if (list_length(fresh) == 1) return retain(list_peek(fresh, 0));
    return group_new(BaseExceptionGroup, EMPTY_STR, fresh);
}
