/* Objects and their fields, whether they are in memory or virtual. */
#include "pyvm/jit/build/builder.h"

Node *virtual_make(Builder *builder, Type *type, size_t size, int field_count, Node **fields) {
    Node *object = node_new(builder->graph, IR_VIRTUAL, KIND_VIRTUAL, 0, NULL);
    object->type = type;
    object->virtual = ARENA_NEW(arena_of(builder), Virtual);
    uint64_t site = site_key(builder);
    builder->case_number += MOST_CASES + 1;
    int first = variables_add(builder, site, field_count, size ? sizeof(Object) : 0);
    *object->virtual = (Virtual){size, 0, site, first, field_count};
    for (int index = 0; index < field_count; index++) {
        builder->variables.items[first + index].holder = object;
        variable_set(builder, first + index, fields[index]);
    }
    if (type->attributes_offset)
        builder->variables.items[first + (type->attributes_offset - sizeof(Object)) / sizeof(Value)]
            .is_shape = true;
    return object;
}

bool site_escapes(Builder *builder) {
    return mark_of(builder, site_key(builder));
}

void escape(Builder *builder, Node *object) {
    const Virtual *parts = object->virtual;
    builder->must_restart = true;
    if (mark_of(builder, parts->site)) return;
    set_mark(builder, parts->site, true);
    for (int index = 0; index < parts->field_count; index++) {
        Node *field = variable_get(builder->path, parts->first_variable + index);
        if (field && field->kind == KIND_VIRTUAL) escape(builder, field);
    }
}

/* The slots after an instance's shape are not in use yet, and need no zero. */
static Node *allocate(Builder *builder, Type *type, size_t size, int field_count, Node **fields) {
    for (int index = 0; index < field_count; index++)
        if (fields[index]) fields[index] = tagged(builder, fields[index]);
    Node *object =
        with_exit(builder, append_node(builder, IR_ALLOCATE, KIND_VALUE, 0, NULL), RESUME_RETRY);
    object->type = type;
    object->immediate = (int64_t)size;
    object->is_owned = true;
    store(builder, word(builder, 1), object, offsetof(Object, count), NULL, sizeof(Value));
    store(builder, constant(builder, as_value(type)), object, offsetof(Object, type), NULL,
          sizeof(Value));
    for (int index = 0; index < field_count; index++) {
        int32_t offset = (int32_t)(sizeof(Object) + (size_t)index * sizeof(Value));
        if (!fields[index] && type->attributes_offset && offset > (int32_t)type->attributes_offset)
            break;
        store(builder, fields[index] ? fields[index] : word(builder, 0), object, offset, NULL,
              sizeof(Value));
        fact_add(builder, &builder->path->fleeting, FACT_FIELD, object, offset,
                 fields[index] ? fields[index] : word(builder, 0));
    }
    return object;
}

Node *object_make(Builder *builder, Type *type, size_t size, int field_count, Node **fields) {
    if (!site_escapes(builder)) return virtual_make(builder, type, size, field_count, fields);
    builder->case_number += MOST_CASES + 1;
    return allocate(builder, type, size, field_count, fields);
}

Node *instance_make(Builder *builder, Type *class) {
    size_t size = round_to_word(class->size) + type_extra_size(class);
    int count = (int)((size - sizeof(Object)) / sizeof(Value));
    Node **fields = ARENA_ARRAY(arena_of(builder), Node *, (size_t)count + 1);
    if (class->attributes_offset)
        fields[(class->attributes_offset - sizeof(Object)) / sizeof(Value)] =
            pointer(builder, class->root_shape);
    if (class->finalize && !site_escapes(builder)) set_mark(builder, site_key(builder), true);
    return object_make(builder, class, size, count, fields);
}

Node *method_make(Builder *builder, Node *function, Node *self) {
    return object_make(builder, &method_type, sizeof(Method), NODES(function, self));
}

Node *present_form(const Builder *builder, Node *node) {
    Node *real =
        node->kind == KIND_VIRTUAL ? fact_find(builder->path->lasting, FACT_TAGGED, node, 0) : NULL;
    return real ? real : node;
}

/* Nothing dies by this. */
static void replace_everywhere(Builder *builder, const Node *object, Node *replacement) {
    for (int variable = 0; variable < builder->path->count; variable++)
        if (builder->path->values[variable] == object)
            builder->path->values[variable] = replacement;
    builder->state = NULL;
}

static Node *allocate_virtual(Builder *builder, Node *object) {
    if (is_loose(object)) return loose_allocate(builder, object);
    const Virtual *parts = object->virtual;
    Node *fields[parts->field_count + 1];
    for (int index = 0; index < parts->field_count; index++)
        fields[index] = variable_get(builder->path, parts->first_variable + index);
    return allocate(builder, object->type, parts->size, parts->field_count, fields);
}

/* One that holds itself cannot be allocated after its fields, and a large int is computed where
 * its operator is, so those two take another attempt. */
Node *materialise(Builder *builder, Node *object) {
    if (object->type == &int_type || object->virtual->is_being_made) {
        escape(builder, object);
        return append_node(builder, IR_FRAME, KIND_VALUE, 0, NULL);
    }
    object->virtual->is_being_made = true;
    Node *real = allocate_virtual(builder, object);
    object->virtual->is_being_made = false;
    replace_everywhere(builder, object, real);
    fact_add(builder, &builder->path->lasting, FACT_TAGGED, object, 0, real);
    return real;
}

static void look_for(Builder *builder, int variable, int holder, void *context) {
    Node **wanted = context;
    if (builder->path->values[variable] == *wanted) *wanted = NULL;
}

bool try_rename(Builder *builder, Node *object, Node *name) {
    if (object->kind != KIND_VIRTUAL || name->kind != KIND_VIRTUAL || object->type != name->type ||
        !object->virtual->size || object->virtual->size != name->virtual->size ||
        present_form(builder, name) != name)
        return false;
    Node *unused = name;
    variables_visit(builder, builder->path, look_for, &unused);
    if (!unused) return false;
    for (int index = 0; index < object->virtual->field_count; index++)
        variable_set(builder, name->virtual->first_variable + index,
                     variable_get(builder->path, object->virtual->first_variable + index));
    replace_everywhere(builder, object, name);
    return true;
}

static Node *address(Builder *builder, NodeOp op, Kind kind, Node *value, Node *base,
                     int64_t offset, Node *index, int width) {
    Node *inputs[3];
    int count = 0;
    if (value) inputs[count++] = value;
    inputs[count++] = base;
    /* A tagged index is twice the number, plus one. */
    int scale = index && index->kind == KIND_INT && width > 1 ? width / 2 : width;
    if (index && index->kind == KIND_INT && width == 1) index = untag_int(builder, index);
    if (index && index->kind == KIND_INT) offset -= scale;
    if (index && is_constant(index) && (uint64_t)index->immediate < 1 << 20)
        offset += index->immediate * scale;
    else if (index)
        inputs[count++] = index;
    Node *node = append_node(builder, op, kind, count, inputs);
    node->immediate = offset;
    node->width = (uint8_t)width;
    node->scale = (uint8_t)scale;
    return node;
}

Node *load(Builder *builder, Kind kind, Node *base, int64_t offset, Node *index, int width) {
    return address(builder, IR_LOAD, kind, NULL, base, offset, index, width);
}

void store(Builder *builder, Node *value, Node *base, int64_t offset, Node *index, int width) {
    address(builder, IR_STORE, KIND_NONE, value, base, offset, index, width);
}

static int field_variable(const Node *object, size_t offset) {
    int index = (int)((offset - sizeof(Object)) / sizeof(Value));
    assert(index < object->virtual->field_count);
    return object->virtual->first_variable + index;
}

/* For a field that is known to be NULL where a value is required. */
static Node *leave_always(Builder *builder) {
    guard(builder, IF_NOT_EQUAL, word(builder, 0), word(builder, 0));
    return append_node(builder, IR_FRAME, KIND_ATOM, 0, NULL);
}

static Node *with_fields(Builder *builder, Node *object) {
    return is_loose(object) ? tagged(builder, object) : present_form(builder, object);
}

static Node *known_field(Builder *builder, Node *object, size_t offset, unsigned flags) {
    if (object->kind == KIND_VIRTUAL) {
        Node *field = variable_get(builder->path, field_variable(object, offset));
        return field ? field : word(builder, 0);
    }
    if (is_constant(object) && flags & FIELD_CONSTANT) {
        Value bits = *(Value *)((char *)object->value + offset);
        return flags & FIELD_WORD || !bits ? pointer(builder, bits) : constant(builder, bits);
    }
    Node *field = fact_find(builder->path->fleeting, FACT_FIELD, object, (int32_t)offset);
    return field || !(flags & FIELD_CONSTANT)
               ? field
               : fact_find(builder->path->lasting, FACT_FIELD, object, (int32_t)offset);
}

Node *load_field(Builder *builder, Node *object, size_t offset, unsigned flags) {
    object = with_fields(builder, object);
    Node *field = known_field(builder, object, offset, flags);
    if (field && !(flags & FIELD_WORD) && field->kind == KIND_WORD) return leave_always(builder);
    if (field) {
        Node *narrowed = field->kind == KIND_VALUE
                             ? fact_find(builder->path->lasting, FACT_NARROWED, field, 0)
                             : NULL;
        return narrowed ? narrowed : field;
    }
    field = load(builder, flags & FIELD_WORD ? KIND_WORD : KIND_VALUE, object, (int64_t)offset,
                 NULL, sizeof(Value));
    field->lender = object;
    field->is_constant_field = flags & FIELD_CONSTANT;
    if (flags & FIELD_REQUIRED) with_exit(builder, field, RESUME_RETRY);
    fact_add(builder, flags & FIELD_CONSTANT ? &builder->path->lasting : &builder->path->fleeting,
             FACT_FIELD, object, (int32_t)offset, field);
    return field;
}

Node *load_element(Builder *builder, Node *holder, Node *base, size_t offset, Node *index) {
    Node *element = load(builder, KIND_VALUE, base, (int64_t)offset, index, sizeof(Value));
    element->lender = present_form(builder, holder);
    element->is_constant_field = known_type(builder, holder) == &tuple_type;
    return element;
}

static void note_store(Builder *builder, Node *object, size_t offset, Node *value) {
    forget_offset(builder, (int32_t)offset);
    fact_add(builder, &builder->path->fleeting, FACT_FIELD, object, (int32_t)offset, value);
}

void set_field(Builder *builder, Node *object, size_t offset, Node *value) {
    object = with_fields(builder, object);
    /* A cycle is the collector's to free, and allocating it is what makes collections happen. */
    if (object == value && object->kind == KIND_VIRTUAL) escape(builder, object);
    if (object->kind == KIND_VIRTUAL)
        return variable_set(builder, field_variable(object, offset), value);
    value = tagged(builder, value);
    store(builder, value, object, (int64_t)offset, NULL, sizeof(Value));
    note_store(builder, object, offset, value);
}

void replace_at(Builder *builder, Node *value, Node *base, int64_t offset, Node *index,
                unsigned replaced) {
    value = tagged(builder, value);
    bool was_word = replaced && !(replaced & ~(SEEN_INT | SEEN_FLOAT));
    Node *old = load(builder, KIND_WORD, base, offset, index, sizeof(Value));
    if (was_word && !is_wary(builder)) {
        guard(builder, IF_ANY_BITS, old, word(builder, 3));
    } else {
        old->kind = KIND_VALUE;
        note_drop(builder, old);
        old->is_owned = old->may_be_null = true;
    }
    store(builder, value, base, offset, index, sizeof(Value));
}

void replace_field(Builder *builder, Node *object, size_t offset, Node *value, unsigned replaced) {
    object = with_fields(builder, object);
    if (object->kind == KIND_VIRTUAL) return set_field(builder, object, offset, value);
    value = tagged(builder, value);
    Node *old = known_field(builder, object, offset, 0);
    if (old &&
        (old->kind != KIND_VALUE || fact_find(builder->path->lasting, FACT_NARROWED, old, 0)))
        return set_field(builder, object, offset, value);
    replace_at(builder, value, object, (int64_t)offset, NULL, replaced);
    note_store(builder, object, offset, value);
}
