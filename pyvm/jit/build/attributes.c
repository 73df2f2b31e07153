/* Attributes, by the same short cuts as the interpreter's caches. */
#include "pyvm/interp/handlers/handler.h"
#include "pyvm/jit/build/calling.h"
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/watch.h"

static Value name_of(const Builder *builder) {
    return ((AttributeStep *)builder->context->step)->name;
}

static Node *shape_node(Builder *builder, Node *object, const Type *type) {
    return load_field(builder, object, type->attributes_offset, FIELD_WORD);
}

static void note_shape(Builder *builder, Node *object, const Type *type, Shape *shape) {
    if (object->kind != KIND_VIRTUAL)
        fact_add(builder, &builder->path->fleeting, FACT_FIELD, object,
                 (int32_t)type->attributes_offset, pointer(builder, shape));
}

bool with_shape(Builder *builder, Node *object, Type *type, Shape *shape) {
    Node *found = shape_node(builder, object, type);
    if (is_constant(found)) return found == pointer(builder, shape);
    guard(builder, IF_EQUAL, found, pointer(builder, shape));
    note_shape(builder, object, type, shape);
    VECTOR_PUSH(arena_of(builder), &builder->checks, (Check){object, type, shape});
    return true;
}

/* Builds an access on a path where the cache applies; false if it has no short cut for that. */
typedef bool (*AccessBuilder)(Builder *builder, Node *owner, const AttributeCache *cache);

static bool can_build(const AttributeCache *cache) {
    return cache->access != ACCESS_GENERAL;
}

/* The Python method of a descriptor that a class holds, or NULL. */
static Value descriptor_method(Builder *builder, Value descriptor, Value name) {
    Value method = depend_on_type(builder->unit, type_of(descriptor))
                       ? type_lookup_peek(type_of(descriptor), name)
                       : NULL;
    return method && is_function(method) ? method : NULL;
}

/* A data descriptor goes before the instance's own attributes, whatever its shape. */
static bool depends_on_shape(const AttributeCache *cache, const Type *type) {
    return type->attributes_offset && cache->access != ACCESS_MEMBER &&
           cache->access != ACCESS_PROPERTY && cache->access != ACCESS_TUPLE_ITEM;
}

static bool access_instance(Builder *builder, Node *owner, Type *type, Shape *shape, bool stores,
                            AccessBuilder build, void (*general)(Builder *)) {
    if (type->flags & (TYPE_IS_TYPE | TYPE_IS_MODULE) || (type->attributes_offset && !shape))
        return false;
    AttributeCache cache = attribute_cache_for_shape(type, shape, name_of(builder), stores);
    if (!can_build(&cache)) return false;
    Path *rest = NULL;
    if (depends_on_shape(&cache, type) &&
        !(builder->is_last_case && with_shape(builder, owner, type, shape))) {
        rest =
            fork_path(builder, IF_EQUAL, shape_node(builder, owner, type), pointer(builder, shape));
        if (builder->path) note_shape(builder, owner, type, shape);
    }
    if (builder->path && !build(builder, owner, &cache)) general(builder);
    path_follow(builder, rest);
    return true;
}

/* Where the class and shape are known already, nothing need have been observed. */
static bool access_known(Builder *builder, Node *owner, bool stores, AccessBuilder build,
                         void (*general)(Builder *)) {
    Type *type = known_type(builder, owner);
    if (!type || is_unpredictable(builder)) return false;
    Node *shape = type->attributes_offset ? shape_node(builder, owner, type) : word(builder, 0);
    return is_constant(shape) &&
           access_instance(builder, owner, type, (Shape *)shape->value, stores, build, general);
}

/* Loads */

static void finish_load(Builder *builder, Node *value, Node *self) {
    const Step *step = builder->context->step;
    consume_sources(builder);
    if (step->right) assign(builder, step->right, self ? self : constant(builder, UNBOUND));
    assign(builder, step->target, value);
    go_to(builder, step_after(step));
}

static void finish_bound(Builder *builder, Node *function, Node *self) {
    if (builder->context->step->right) return finish_load(builder, function, self);
    finish_load(builder, method_make(builder, function, self), NULL);
}

static Node *unwrapped_function(Builder *builder, Value function) {
    if (!function || !is_function(function) ||
        !depend_on_function(builder->unit, as_function(function)))
        return NULL;
    return constant(builder, function);
}

static Node *class_constant(Builder *builder, Value value) {
    if (has_type(value, &staticmethod_type))
        return unwrapped_function(builder, ((MethodWrapper *)value)->callable);
    Node *node = constant(builder, value);
    return node->type && (!node->type->descriptor_get || node->type->flags & TYPE_METHOD_DESCRIPTOR)
               ? node
               : NULL;
}

static Node *instance_dict(Builder *builder, Node *owner, const AttributeCache *cache) {
    return load_field(builder, owner, cache->attributes_offset + offsetof(Attributes, slots), 0);
}

static Node *dict_attribute(Builder *builder, Node *owner, const AttributeCache *cache) {
    Node *dict = instance_dict(builder, owner, cache), *name = constant(builder, name_of(builder));
    Node *found = load_by_position(builder, dict, name);
    if (found || observed(builder)->failures > 1 || observed(builder)->raises) return found;
    if ((found = dict_lookup(builder, dict, name, SEEN_STR)))
        guard(builder, IF_NOT_EQUAL, found, constant(builder, UNBOUND));
    return found;
}

static Node *tuple_field(Builder *builder, Node *owner, size_t index) {
    if (index > INT16_MAX || is_wary(builder)) return NULL;
    Node *position = word(builder, (int64_t)index);
    Node *length = untag_int(builder, length_of(builder, owner, &tuple_type));
    if (!decide(builder, IF_GREATER, length, position)) return NULL;
    guard(builder, IF_GREATER, length, position);
    return element_at(builder, owner, &tuple_type, position);
}

static bool is_method(Builder *builder, Node *owner, const AttributeCache *cache) {
    if (cache->access != ACCESS_DICT_OR_METHOD || is_wary(builder))
        return cache->access == ACCESS_METHOD;
    Node *own = dict_lookup(builder, instance_dict(builder, owner, cache),
                            constant(builder, name_of(builder)), SEEN_STR);
    if (own) guard(builder, IF_EQUAL, own, constant(builder, UNBOUND));
    return own;
}

static Node *cached_value(Builder *builder, Node *owner, const AttributeCache *cache) {
    switch (cache->access) {
    case ACCESS_SLOT: return load_field(builder, owner, cache->offset, 0);
    case ACCESS_MEMBER:
        return is_wary(builder) ? NULL : load_field(builder, owner, cache->offset, FIELD_REQUIRED);
    case ACCESS_DICT: return dict_attribute(builder, owner, cache);
    case ACCESS_TUPLE_ITEM: return tuple_field(builder, owner, cache->offset);
    case ACCESS_CONSTANT: return class_constant(builder, cache->value);
    case ACCESS_CLASS_VARIABLE:
        return load_field(builder, pointer(builder, cache->entry), offsetof(DictEntry, value), 0);
    default: return NULL;
    }
}

static Node *class_of(Builder *builder, const Node *owner) {
    return constant(builder, as_value(known_type(builder, owner)));
}

static bool build_load(Builder *builder, Node *owner, const AttributeCache *cache) {
    Value getter;
    bool for_call = builder->context->step->right;
    Node *found = cached_value(builder, owner, cache);
    if (found) {
        finish_load(builder, speculate(builder, found, observed(builder)->result), NULL);
    } else if (is_method(builder, owner, cache) && (for_call || is_function(cache->value))) {
        finish_bound(builder, constant(builder, cache->value), owner);
    } else if (cache->access == ACCESS_CLASS_METHOD &&
               (found = unwrapped_function(builder, ((MethodWrapper *)cache->value)->callable))) {
        finish_bound(builder, found,
                     known_type(builder, owner)->flags & TYPE_IS_TYPE ? owner
                                                                      : class_of(builder, owner));
    } else if (cache->access == ACCESS_PROPERTY && !for_call &&
               (found = unwrapped_function(builder, ((Property *)cache->value)->getter))) {
        call_function(builder, found->value, POSITIONALLY(builder, owner));
    } else if (cache->access == ACCESS_PYTHON_DESCRIPTOR && !for_call &&
               (getter = descriptor_method(builder, cache->value, NAME(__get__)))) {
        call_function(builder, getter,
                      POSITIONALLY(builder, constant(builder, cache->value), owner,
                                   class_of(builder, owner)));
    } else if (cache->access == ACCESS_DESCRIPTOR && !for_call) {
        finish_by(builder, CALLING(type_of(cache->value)->descriptor_get),
                  NODES(constant(builder, cache->value), owner, class_of(builder, owner)));
    } else {
        return false;
    }
    return true;
}

static void load_generally(Builder *builder) {
    const Step *step = builder->context->step;
    Node *owner = tagged(builder, source_node(builder, step->left)),
         *name = pointer(builder, name_of(builder));
    if (step->kind == STEP_LOAD_ATTRIBUTE)
        return finish_by(builder, CALLING(attribute_load), NODES(owner, name));
    if (observed(builder)->items[0] != SEEN_ABSENT) {
        Node *method = ask(builder, jit_method_peek, KIND_VALUE, NODES(owner, name));
        Path *other = fork_path(builder, IF_NOT_EQUAL, method, constant(builder, UNBOUND));
        finish_load(builder, method, owner);
        path_follow(builder, other);
    }
    finish_load(builder,
                call_out(builder, (Callee){attribute_load, RESUME_METHOD}, NODES(owner, name)),
                NULL);
}

static bool load_from_constant(Builder *builder, Node *owner) {
    if (!is_constant(owner) || !owner->type || is_unpredictable(builder)) return false;
    if (owner->type != &module_type &&
        !(is_type(owner->value) && depend_on_type(builder->unit, as_type(owner->value))))
        return false;
    AttributeCache cache = *attribute_cache_for_load(owner->value, name_of(builder));
    if (cache.access != ACCESS_MODULE)
        return cache.access != ACCESS_MEMBER && build_load(builder, owner, &cache);
    Node *value = namespace_load(builder, module_dict_peek(owner->value), name_of(builder));
    if (value) finish_load(builder, value, NULL);
    return value;
}

static bool load_case(Builder *builder, Node *owner, Type *type, const Case *seen) {
    if (seen->is_class) return load_from_constant(builder, owner);
    return access_instance(builder, owner, type, seen->shape, false, build_load, load_generally);
}

void build_load_attribute(Builder *builder, Step *step) {
    Node *owner = source_as_is(builder, step->left);
    if (!load_from_constant(builder, owner) &&
        !access_known(builder, owner, false, build_load, load_generally))
        build_cases(builder, owner, load_case, load_generally);
}

void build_load_method(Builder *builder, Step *step) {
    build_load_attribute(builder, step);
}

/* super() */

static Node *super_operand(Builder *builder, int index) {
    return source_node(builder, ((SuperStep *)builder->context->step)->items[index]);
}

static Value get_from_super(const SuperStep *step, const Value *operands) {
    bool has_arguments =
        step->attribute.step.variant & SUPER_HAS_ARGUMENTS || operands[0] == as_value(&super_type);
    OWNED Value proxy = value_call(operands[0], &(Call){operands + 1, has_arguments ? 2 : 0});
    return proxy ? value_get_attribute(proxy, step->attribute.name) : FAILURE;
}

static void load_super_generally(Builder *builder) {
    Step *step = builder->context->step;
    Callee callee = {get_from_super, step->right ? RESUME_METHOD : RESUME_VALUE, true, 1};
    finish_load(builder,
                call_out(builder, callee,
                         NODES(pointer(builder, step), super_operand(builder, 0),
                               super_operand(builder, 1), super_operand(builder, 2))),
                NULL);
}

/* The class comes from a cell, so it is compared with the one that the interpreter last saw. */
static Type *super_owner(Builder *builder, Type *type) {
    Node *class = super_operand(builder, 1);
    uint64_t seen = is_constant(class) ? value_bits(class->value) : observed(builder)->class_bits;
    for (ssize_t index = 0;
         type->mro && class->kind >= KIND_ATOM && index < tuple_length(type->mro); index++) {
        if (value_bits(tuple_peek(type->mro, index)) != seen) continue;
        guard(builder, IF_EQUAL, class, constant(builder, value_from_bits(seen)));
        return as_type(value_from_bits(seen));
    }
    return NULL;
}

static bool load_super_case(Builder *builder, Node *self, Type *type, const Case *seen) {
    Type *owner =
        type->flags & TYPE_IS_TYPE || is_wary(builder) ? NULL : super_owner(builder, type);
    Value found = owner ? super_lookup_peek(type, owner, name_of(builder)) : NULL;
    if (!found || name_of(builder) == NAME(__class__)) return false;
    bool is_property = has_type(found, &property_type);
    if (!is_property && !has_type_flag(found, TYPE_METHOD_DESCRIPTOR)) return false;
    return build_load(
        builder, self,
        &(AttributeCache){.access = is_property ? ACCESS_PROPERTY : ACCESS_METHOD, .value = found});
}

void build_load_super(Builder *builder, Step *step) {
    if (super_operand(builder, 0) != constant(builder, as_value(&super_type)))
        return leave(builder, RESUME_RUN);
    Node *self = super_operand(builder, 2);
    Type *type = known_type(builder, self);
    if (!type) return build_cases(builder, self, load_super_case, load_super_generally);
    if (!load_super_case(builder, self, type, NULL)) load_super_generally(builder);
}

/* Stores */

static void store_generally(Builder *builder) {
    const Step *step = builder->context->step;
    finish_by(builder, DOING(attribute_store),
              NODES(source_node(builder, step->left), pointer(builder, name_of(builder)),
                    source_node(builder, step->right)));
}

static bool call_setter(Builder *builder, Node *owner, Value descriptor, Node *value) {
    bool is_property = has_type(descriptor, &property_type);
    Value setter = is_property ? ((Property *)descriptor)->setter
                               : descriptor_method(builder, descriptor, NAME(__set__));
    if (!unwrapped_function(builder, setter)) return false;
    Node *arguments[] = {constant(builder, descriptor), owner, value};
    call_function(builder, setter,
                  arguments_from(builder, 3 - is_property, arguments + is_property));
    return true;
}

static bool build_store(Builder *builder, Node *owner, const AttributeCache *cache) {
    Node *value = source_node(builder, builder->context->step->right);
    if (cache->access == ACCESS_PROPERTY || cache->access == ACCESS_PYTHON_DESCRIPTOR)
        return call_setter(builder, owner, cache->value, value);
    if (cache->access == ACCESS_SLOT || cache->access == ACCESS_MEMBER) {
        replace_field(builder, owner, cache->offset, value, observed(builder)->result);
    } else if (cache->access == ACCESS_NEW_SLOT) {
        size_t slot =
            offsetof(Attributes, slots) + (size_t)(cache->next_shape->count - 1) * sizeof(Value);
        set_field(builder, owner, cache->attributes_offset + slot, value);
        set_field(builder, owner, cache->attributes_offset, pointer(builder, cache->next_shape));
    } else if (cache->access != ACCESS_DICT ||
               !store_by_position(builder, instance_dict(builder, owner, cache),
                                  constant(builder, name_of(builder)), value)) {
        return false;
    }
    finish(builder);
    return true;
}

static bool store_case(Builder *builder, Node *owner, Type *type, const Case *seen) {
    return !seen->is_class &&
           access_instance(builder, owner, type, seen->shape, true, build_store, store_generally);
}

void build_store_attribute(Builder *builder, Step *step) {
    Node *owner = source_node(builder, step->left);
    if (!access_known(builder, owner, true, build_store, store_generally))
        build_cases(builder, owner, store_case, store_generally);
}
