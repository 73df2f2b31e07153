/* builtin_function_or_method: a built-in function, or a built-in method bound to an instance. */
#include "lib/number/hash.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/native/signature.h"
#include "pyvm/objects/functions/descriptors.h"

typedef struct KnownNative {
    Native native;
    struct KnownNative *next;
} KnownNative;

Native *native_for(const NativeDef *definition, Type *owner) {
    static KnownNative *buckets[512];
    KnownNative **bucket = &buckets[(uintptr_t)definition / sizeof(NativeDef) % COUNT_OF(buckets)];
    for (KnownNative *known = *bucket; known; known = known->next)
        if (known->native.definition == definition && known->native.owner == owner)
            return &known->native;
    KnownNative *known = memory_allocate(sizeof *known);
    if (!known) return NULL;
    *known =
        (KnownNative){{definition, definition->body, .direct_count = -1, .owner = owner}, *bucket};
    *bucket = known;
    return &known->native;
}

Value native_text_signature(Native *native, const char *receiver) {
    const Signature *signature = native_signature(native);
    if (!signature) return FAILURE;
    bool is_special = text_starts_with(native_name(native), TEXT("__"));
    return signature->is_opaque && !is_special ? NONE : signature_show(signature, receiver);
}

Value native_doc(const Native *native) {
    return value_build("s", native->definition->doc);
}

Value native_bind(Native *native, Value self) {
    NativeFunction *function = collector_allocate(sizeof(NativeFunction));
    if (function)
        *function = (NativeFunction){{1, &native_function_type}, native, retain_optional(self)};
    return as_value(function);
}

Value native_function_new(const NativeDef *definition, Value self) {
    Native *native = native_for(definition, NULL);
    return native ? native_bind(native, self) : FAILURE;
}

static NativeFunction *as_native_function(Value value) {
    return (NativeFunction *)value;
}

static void native_function_destroy(Object *self) {
    NativeFunction function = *(NativeFunction *)self;
    collector_free(self);
    release(function.self);
    release(function.module);
}

static bool is_bound(Value self) {
    Value receiver = as_native_function(self)->self;
    return receiver && (!is_module(receiver) || as_native_function(self)->native->owner);
}

static Value native_function_call(Value self, const Call *call) {
    return native_call(as_native_function(self)->native, as_native_function(self)->self, call);
}

static Value native_function_name(Value self) {
    return str_from_text(native_name(as_native_function(self)->native));
}

static Value native_function_qualified_name(Value self) {
    Value receiver = as_native_function(self)->self;
    Type *owner = as_native_function(self)->native->owner;
    if (is_bound(self)) owner = is_type(receiver) ? as_type(receiver) : type_of(receiver);
    OWNED Value name = native_function_name(self);
    if (!name || !owner) return take(&name);
    OWNED Value prefix = type_qualified_name(owner);
    return prefix ? str_printf("%U.%U", prefix, name) : FAILURE;
}

static Value native_function_repr(Value self) {
    Value receiver = as_native_function(self)->self;
    if (!receiver) receiver = as_value(as_native_function(self)->native->owner);
    OWNED Value name = native_function_name(self);
    if (!name) return FAILURE;
    if (!is_bound(self) && !as_native_function(self)->native->owner)
        return str_printf("<built-in function %U>", name);
    return str_printf("<built-in method %U of %T object at %p>", name, receiver, receiver);
}

static int64_t native_function_hash(Value self) {
    const NativeFunction *function = as_native_function(self);
    return hash_avoid_minus_one(object_hash(function->self) ^
                                object_hash(as_value(function->native)));
}

static Value native_function_compare(Value self, Value other, Relation relation) {
    if (!has_type(other, &native_function_type) || !relation_is_equality(relation))
        return NOT_IMPLEMENTED;
    const NativeFunction *left = as_native_function(self), *right = as_native_function(other);
    return equality_outcome(relation, left->self == right->self && left->native == right->native);
}

static Value native_function_doc(Value self) {
    return native_doc(as_native_function(self)->native);
}

static Value native_function_text_signature(Value self) {
    const NativeFunction *function = as_native_function(self);
    if (text_is(native_name(function->native), "__new__"))
        return str_from("($type, *args, **kwargs)"); /* its parameters are shown as the class's */
    const char *receiver = NULL;
    if (function->self) receiver = is_bound(self) ? "$self" : "$module";
    if (function->native->definition->flags & NATIVE_CLASS_METHOD) receiver = "$type";
    return native_text_signature(function->native, receiver);
}

static Value native_function_reduce(Value self, const Arg *args) {
    const NativeFunction *function = as_native_function(self);
    OWNED Value name = native_function_name(self);
    if (!name || (!is_bound(self) && !function->native->owner)) return take(&name);
    return reduce_to_attribute(function->self ? function->self : as_value(function->native->owner),
                               name);
}

static const NativeDef native_function_methods[] = {
    {"__reduce__()", native_function_reduce, "Say how to pickle the function."},
    {0},
};

static const PropertyDef native_function_properties[] = {
    {"__doc__", native_function_doc},
    {"__name__", native_function_name},
    {"__qualname__", native_function_qualified_name},
    {"__text_signature__", native_function_text_signature},
    {0},
};

static const MemberDef native_function_members[] = {
    {"__self__", offsetof(NativeFunction, self)},
    {"__module__", offsetof(NativeFunction, module), .writable = true},
    {0},
};

DEFINE_TYPE(native_function_type) = {
    TYPE_HEADER("builtin_function_or_method"),
    .flags = TYPE_WEAKREFS,
    .size = sizeof(NativeFunction),
    .references = FIELDS(NativeFunction, self, module),
    .destroy = native_function_destroy,
    .repr = native_function_repr,
    .hash = native_function_hash,
    .compare = native_function_compare,
    .call = native_function_call,
    .methods = native_function_methods,
    .properties = native_function_properties,
    .members = native_function_members,
};
