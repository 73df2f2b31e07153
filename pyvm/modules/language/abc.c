/* _abc: the registries and caches behind abc.ABCMeta. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/core/classes/class.h"
#include "pyvm/objects/core/classes/instance_check.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/lifecycle/weakref.h"

/* A weak set of classes: a dict from addresses to weak references. A dead class's entry stays until
 * the set has doubled, so that no callback is needed. */
typedef struct ClassSet {
    Value entries; /* NULL while empty */
    ssize_t sweep_length;
} ClassSet;

typedef struct AbstractState {
    Object header;
    ClassSet registered, accepted, rejected;
    int64_t rejected_token; /* `rejected` holds while this equals `cache_token` */
} AbstractState;

/* Counts the registrations, any of which can make a rejected class a subclass. */
static int64_t cache_token;

static Value address_of(Value class) {
    return small_int((int64_t)(value_bits(class) >> 3));
}

static bool class_set_has(const ClassSet *set, Value class) {
    Value reference = set->entries ? dict_peek(set->entries, address_of(class)) : NULL;
    return reference && weakref_peek(reference) == class;
}

/* The live entries, as a new dict. */
static Value class_set_live(const ClassSet *set) {
    OWNED Value live = dict_new();
    DictEntry entry;
    for (ssize_t position = 0; live && set->entries && dict_next(set->entries, &position, &entry);)
        if (weakref_peek(entry.value) && !dict_set(live, entry.key, entry.value)) return FAILURE;
    return take(&live);
}

static bool class_set_add(ClassSet *set, Value class) {
    if (!set->entries || dict_length(set->entries) >= set->sweep_length) {
        Value live = class_set_live(set);
        if (!live) return false;
        set->sweep_length = 2 * dict_length(live) + 16;
        replace_steal(&set->entries, live);
    }
    return dict_set_steal(set->entries, address_of(class), weakref_new(class, NULL));
}

static void class_set_clear(ClassSet *set) {
    release(take(&set->entries));
}

static Value class_set_references(const ClassSet *set) {
    OWNED Value live = class_set_live(set);
    return live ? dict_values(live) : FAILURE;
}

static void state_clear(Value self) {
    AbstractState *state = (AbstractState *)self;
    class_set_clear(&state->registered);
    class_set_clear(&state->accepted);
    class_set_clear(&state->rejected);
}

/* It holds only weak references without callbacks, so it cannot be part of a cycle. */
DEFINE_TYPE(abstract_state_type) = {
    TYPE_HEADER("_abc._abc_data"),
    .doc = "What an abstract class knows about its subclasses.",
    .size = sizeof(AbstractState),
    .clear = state_clear,
};

static AbstractState *state_of(Value class) {
    OWNED Value state = value_get_attribute(class, NAME(_abc_impl));
    if (!state || has_type(state, &abstract_state_type)) return (AbstractState *)take(&state);
    return raise_error(TypeError, "_abc_impl is set to a wrong type");
}

static bool add_if_abstract(Value names, Value name, Value value) {
    int is_abstract = value_is_abstract(value);
    return is_abstract == 0 || (is_abstract > 0 && set_add(names, name));
}

static bool collect_own_abstract_names(Value class, Value names) {
    OWNED Value dict = value_get_attribute(class, NAME(__dict__));
    OWNED Value view = dict ? value_call_method(dict, NAME(items), NO_ARGUMENTS) : FAILURE;
    OWNED Value items = view ? list_from_iterable(view) : FAILURE;
    if (!items) return false;
    FOR_EACH (each, items) {
        if (!is_tuple(each.item) || tuple_length(each.item) != 2)
            return raise_error(TypeError, "items() returned item which size is not 2");
        if (!add_if_abstract(names, tuple_peek(each.item, 0), tuple_peek(each.item, 1)))
            return false;
    }
    return true;
}

static bool collect_inherited_abstract_names(Value class, Value base, Value names) {
    OWNED Value inherited = NULL;
    if (value_find_attribute(base, NAME(__abstractmethods__), &inherited) <= 0)
        return !error_pending();
    FOR_EACH (each, inherited) {
        OWNED Value value = NULL;
        if (value_find_attribute(class, each.item, &value) < 0 ||
            !add_if_abstract(names, each.item, value))
            return false;
    }
    return !error_pending();
}

static bool set_abstract_names(Value class) {
    OWNED Value names = set_new(NULL);
    if (!names || !collect_own_abstract_names(class, names)) return false;
    OWNED Value bases = value_get_attribute(class, NAME(__bases__));
    if (!bases) return false;
    FOR_EACH (each, bases)
        if (!collect_inherited_abstract_names(class, each.item, names)) return false;
    OWNED Value frozen = error_pending() ? FAILURE : frozenset_new(names);
    return frozen && value_set_attribute(class, NAME(__abstractmethods__), frozen);
}

/* collections.abc marks Sequence and Mapping for `match` with CPython's numbers for the flags. */
static bool apply_match_marker(Type *type) {
    enum { SEQUENCE_MARK = 1 << 5, MAPPING_MARK = 1 << 6 };
    if (!(type->flags & TYPE_HEAP) || !type->dict) return true;
    Value marker = dict_peek_name(type->dict, NAME(__abc_tpflags__));
    if (!marker) return true;
    int64_t marks = is_small_int(marker) ? small_int_value(marker) : 0;
    if (marks & SEQUENCE_MARK && marks & MAPPING_MARK)
        return raise_error(
            TypeError, "__abc_tpflags__ cannot be both Py_TPFLAGS_SEQUENCE and Py_TPFLAGS_MAPPING");
    if (marks & (SEQUENCE_MARK | MAPPING_MARK))
        type_set_match_kind(type, marks & SEQUENCE_MARK ? TYPE_MATCH_SEQUENCE : TYPE_MATCH_MAPPING);
    return type_store(type, NAME(__abc_tpflags__), NULL) >= 0;
}

static Value abc_init(Value module, const Arg *args) {
    Value class = args[0].value;
    OWNED Value state = set_abstract_names(class) ? object_new(&abstract_state_type) : FAILURE;
    if (!state || !value_set_attribute(class, NAME(_abc_impl), state)) return FAILURE;
    return none_or_failure(!is_type(class) || apply_match_marker(as_type(class)));
}

static Value abc_register(Value module, const Arg *args) {
    Value class = args[0].value, subclass = args[1].value;
    if (!is_type(subclass)) return raise_error(TypeError, "Can only register classes");
    int related = value_is_subclass(subclass, class);
    if (related) return related > 0 ? retain(subclass) : FAILURE;
    related = value_is_subclass(class, subclass);
    if (related)
        return related > 0 ? raise_error(RuntimeError, "Refusing to create an inheritance cycle")
                           : FAILURE;
    OWNED AbstractState *state = state_of(class);
    if (!state || !class_set_add(&state->registered, subclass)) return FAILURE;
    cache_token++;
    uint32_t kind = is_type(class) ? as_type(class)->flags & TYPE_MATCH_KINDS : 0;
    if (kind) type_set_match_kind(as_type(subclass), kind);
    return retain(subclass);
}

static bool is_known_stranger(const AbstractState *state, Value class) {
    return state->rejected_token == cache_token && class_set_has(&state->rejected, class);
}

static Value abc_instancecheck(Value module, const Arg *args) {
    Value class = args[0].value, instance = args[1].value;
    OWNED AbstractState *state = state_of(class);
    OWNED Value claimed = state ? value_claimed_class(instance) : FAILURE;
    if (!claimed) return FAILURE;
    if (class_set_has(&state->accepted, claimed)) return TRUE;
    OWNED Value actual = retain_object(type_of(instance));
    if (claimed == actual && is_known_stranger(state, actual)) return FALSE;
    OWNED Value verdict = value_call_method(class, NAME(__subclasscheck__), ARGUMENTS(claimed));
    if (!verdict || claimed == actual) return take(&verdict);
    int truth = value_truth(verdict);
    if (truth) return truth > 0 ? take(&verdict) : FAILURE;
    return value_call_method(class, NAME(__subclasscheck__), ARGUMENTS(actual));
}

static int derives_from_registered(const AbstractState *state, Value subclass) {
    if (!state->registered.entries) return 0;
    if (class_set_has(&state->registered, subclass)) return 1;
    OWNED Value references = class_set_references(&state->registered);
    if (!references) return -1;
    FOR_EACH (each, references) {
        OWNED Value registered = retain_optional(weakref_peek(each.item));
        int outcome = registered ? value_is_subclass(subclass, registered) : 0;
        if (outcome) return outcome;
    }
    return 0;
}

static int derives_from_a_subclass(Value class, Value subclass) {
    OWNED Value subclasses = value_call_method(class, NAME(__subclasses__), NO_ARGUMENTS);
    if (subclasses && !is_list(subclasses))
        raise_error(TypeError, "__subclasses__() must return a list");
    if (error_pending()) return -1;
    FOR_EACH (each, subclasses) {
        int outcome = value_is_subclass(subclass, each.item);
        if (outcome) return outcome;
    }
    return -error_pending();
}

static int decide_subclass(const AbstractState *state, Value class, Value subclass) {
    OWNED Value opinion = value_call_method(class, NAME(__subclasshook__), ARGUMENTS(subclass));
    if (is_bool(opinion)) return opinion == TRUE;
    if (opinion != NOT_IMPLEMENTED) {
        if (opinion)
            raise_error(AssertionError,
                        "__subclasshook__ must return either False, True, or NotImplemented");
        return -1;
    }
    if (type_is_subtype(as_type(subclass), as_type(class))) return 1;
    int outcome = derives_from_registered(state, subclass);
    return outcome ? outcome : derives_from_a_subclass(class, subclass);
}

static Value abc_subclasscheck(Value module, const Arg *args) {
    Value class = args[0].value, subclass = args[1].value;
    if (!is_type(subclass)) return raise_error(TypeError, "issubclass() arg 1 must be a class");
    OWNED AbstractState *state = state_of(class);
    if (!state) return FAILURE;
    if (class_set_has(&state->accepted, subclass)) return TRUE;
    if (is_known_stranger(state, subclass)) return FALSE;
    if (state->rejected_token != cache_token) class_set_clear(&state->rejected);
    state->rejected_token = cache_token;
    int outcome = decide_subclass(state, class, subclass);
    if (outcome < 0 || !class_set_add(outcome ? &state->accepted : &state->rejected, subclass))
        return FAILURE;
    return bool_from(outcome);
}

static Value reference_set(const ClassSet *set) {
    OWNED Value references = class_set_references(set);
    return references ? set_new(references) : FAILURE;
}

static Value abc_get_dump(Value module, const Arg *args) {
    OWNED AbstractState *state = state_of(args[0].value);
    if (!state) return FAILURE;
    return value_build("VVVn", reference_set(&state->registered), reference_set(&state->accepted),
                       reference_set(&state->rejected), state->rejected_token);
}

static Value abc_reset_registry(Value module, const Arg *args) {
    OWNED AbstractState *state = state_of(args[0].value);
    if (state) class_set_clear(&state->registered);
    return none_or_failure(state);
}

static Value abc_reset_caches(Value module, const Arg *args) {
    OWNED AbstractState *state = state_of(args[0].value);
    if (!state) return FAILURE;
    class_set_clear(&state->accepted);
    class_set_clear(&state->rejected);
    return NONE;
}

static Value abc_get_cache_token(Value module, const Arg *args) {
    return small_int(cache_token);
}

static const NativeDef functions[] = {
    {"get_cache_token()", abc_get_cache_token,
     "Return a value that changes with each registration."},
    {"_abc_init(self, /)", abc_init, "Set up a new abstract class."},
    {"_abc_register(self, subclass, /)", abc_register, "Make a class a virtual subclass."},
    {"_abc_instancecheck(self, instance, /)", abc_instancecheck, "Answer isinstance()."},
    {"_abc_subclasscheck(self, subclass, /)", abc_subclasscheck, "Answer issubclass()."},
    {"_get_dump(self, /)", abc_get_dump, "Return copies of the registry and the caches."},
    {"_reset_registry(self, /)", abc_reset_registry, "Forget the virtual subclasses."},
    {"_reset_caches(self, /)", abc_reset_caches, "Forget the earlier answers."},
    {0},
};

DEFINE_MODULE(abc) = {
    .name = "_abc",
    .doc = "The built-in part of the abc module.",
    .functions = functions,
};
