/* isinstance() and issubclass(). Anything with a tuple of __bases__ counts as a class. */
#include "pyvm/objects/core/classes/instance_check.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/attributes/attribute.h"
#include "pyvm/objects/functions/descriptors.h"
#include "pyvm/objects/typing/typing.h"

/* NULL with nothing raised if the value has none. */
static Value claimed_bases(Value class) {
    OWNED Value bases = NULL;
    value_find_attribute(class, NAME(__bases__), &bases);
    return bases && is_tuple(bases) ? take(&bases) : NULL;
}

static bool require_class(Value class, const char *message) {
    OWNED Value bases = claimed_bases(class);
    if (!bases && !error_pending()) raise_error(TypeError, "%s", message);
    return bases != NULL;
}

static int derives_by_bases(Value derived, Value class) {
    OWNED Value current = retain(derived);
    while (current != class) {
        OWNED Value bases = claimed_bases(current);
        if (!bases) return -error_pending();
        if (tuple_length(bases) == 1) {
            replace(&current, tuple_peek(bases, 0));
            continue;
        }
        if (!stack_has_room(" in __issubclass__")) return -1;
        int outcome = 0;
        for (ssize_t index = 0; !outcome && index < tuple_length(bases); index++)
            outcome = derives_by_bases(tuple_peek(bases, index), class);
        return outcome;
    }
    return 1;
}

/* Whether a data descriptor of the class has the first word on an attribute. */
static bool has_usual_lookup(const Type *type) {
    Value (*get)(Value, Value) = type->get_attribute;
    return get == object_get_attribute || get == class_get_attribute ||
           get == object_get_attribute_or_hook || get == module_get_attribute;
}

static NOINLINE bool inherits_class_attribute(Type *type) {
    Value found = type_lookup_peek(type, NAME(__class__));
    return found && has_type(found, &computed_descriptor_type) &&
           ((ComputedDescriptor *)found)->owner == &object_type &&
           ((ComputedDescriptor *)found)->name == NAME(__class__);
}

bool claims_only_its_type(Type *type) {
    static uint32_t plain_versions[256];
    uint32_t known = plain_versions[type->version % COUNT_OF(plain_versions)];
    if (LIKELY(known == type->version && known)) return true;
    if (!has_usual_lookup(type) || !inherits_class_attribute(type)) return false;
    plain_versions[type->version % COUNT_OF(plain_versions)] = type->version;
    return true;
}

Value value_claimed_class(Value value) {
    Value class = NULL;
    if (!claims_only_its_type(type_of(value)) &&
        value_find_attribute(value, NAME(__class__), &class) != 0)
        return class;
    return retain_object(type_of(value));
}

static NOINLINE int claims_to_be_instance(Value class, Value instance) {
    if (!is_type(class) &&
        !require_class(class, "isinstance() arg 2 must be a type, a tuple of types, or a union"))
        return -1;
    OWNED Value claimed = value_claimed_class(instance);
    if (!claimed) return -1;
    if (!is_type(class)) return derives_by_bases(claimed, class);
    return is_type(claimed) && type_is_subtype(as_type(claimed), as_type(class));
}

int class_has_instance(Value class, Value instance) {
    if (LIKELY(is_type(class))) {
        if (is_instance(instance, as_type(class))) return 1;
        if (claims_only_its_type(type_of(instance))) return 0;
    }
    return claims_to_be_instance(class, instance);
}

int class_has_subclass(Value class, Value derived) {
    if (is_type(class) && is_type(derived))
        return type_is_subtype(as_type(derived), as_type(class));
    if (!require_class(derived, "issubclass() arg 1 must be a class")) return -1;
    if (!require_class(class, "issubclass() arg 2 must be a class, a tuple of classes, or a union"))
        return -1;
    return derives_by_bases(derived, class);
}

typedef struct Check {
    int (*whole)(Value subject, Value classes);
    int (*plain)(Value class, Value subject);
    const char *where;
} Check;

static int check_through_hook(const Check *check, Value hook_name, Value subject, Value classes) {
    if (!stack_has_room(check->where)) return -1;
    if (has_type(classes, &union_type)) classes = union_members_peek(classes);
    if (is_tuple(classes)) {
        int outcome = 0;
        for (ssize_t index = 0; !outcome && index < tuple_length(classes); index++)
            outcome = check->whole(subject, tuple_peek(classes, index));
        return outcome;
    }
    Value hook = type_lookup_peek(type_of(classes), hook_name);
    if (!hook || (is_type(classes) && hook == type_lookup_peek(&type_type, hook_name)))
        return check->plain(classes, subject);
    return value_truth_steal(descriptor_call(hook, classes, ARGUMENTS(subject)));
}

int value_is_instance(Value value, Value classes) {
    static const Check check = {value_is_instance, class_has_instance, " in __instancecheck__"};
    if (as_value(type_of(value)) == classes) return 1;
    if (has_type(classes, &type_type)) return class_has_instance(classes, value);
    return check_through_hook(&check, NAME(__instancecheck__), value, classes);
}

int value_is_subclass(Value derived, Value classes) {
    static const Check check = {value_is_subclass, class_has_subclass, " in __subclasscheck__"};
    if (has_type(classes, &type_type)) return class_has_subclass(classes, derived);
    return check_through_hook(&check, NAME(__subclasscheck__), derived, classes);
}
