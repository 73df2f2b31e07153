/* The Pickler class, dump() and dumps(). */
#include "pyvm/modules/formats/pickle/pickler.h"

#include "pyvm/objects/functions/descriptors.h"

static Pickler *as_pickler(Value value) {
    return (Pickler *)value;
}

static void pickler_traverse(Value self, Visit visit, void *context) {
    const Memo *memo = &as_pickler(self)->memo;
    for (size_t position = 0; position < memo->capacity; position++)
        visit(memo->entries[position].object, context);
}

static void discard_output(Pickler *self) {
    if (self->output.data) builder_free(&self->output);
    builder_start(&self->output, FAMILY_BYTES);
}

static void pickler_clear(Value self) {
    memo_clear(&as_pickler(self)->memo);
    discard_output(as_pickler(self));
}

static bool set_options(Pickler *self, Value protocol, bool fixes_imports, Value buffer_callback) {
    int64_t number = DEFAULT_PROTOCOL;
    if (protocol != NONE && !value_to_int64(protocol, &number)) return false;
    if (number > HIGHEST_PROTOCOL)
        return raise_error(ValueError, "pickle protocol must be <= %d", HIGHEST_PROTOCOL);
    self->protocol = number < 0 ? HIGHEST_PROTOCOL : (int)number;
    self->is_binary = self->protocol > 0;
    self->fixes_imports = fixes_imports;
    if (buffer_callback && self->protocol < 5)
        return raise_error(ValueError, "buffer_callback needs protocol >= 5");
    replace(&self->buffer_callback, buffer_callback);
    return true;
}

static bool set_file(Pickler *self, Value file) {
    Value write;
    if (value_find_attribute(file, NAME(write), &write) == 0)
        raise_error(TypeError, "file must have a 'write' attribute");
    if (write) replace_steal(&self->write, write);
    return write != NULL;
}

static bool write_pickle(Pickler *self, Value object) {
    discard_output(self);
    self->frame_start = -1;
    self->is_framing = false;
    if (self->protocol >= 2) emit_number(self, PICKLE_PROTO, (uint64_t)self->protocol, 1);
    self->is_framing = self->protocol >= 4;
    if (!save(self, object)) return false;
    emit(self, PICKLE_STOP);
    return !self->write || pickler_flush(self);
}

Value pickle_dump(Value module, const Arg *args) {
    OWNED Pickler *self = object_new(&pickler_type);
    return none_or_failure(self && set_options(self, args[2].value, args[3].truth, args[4].value) &&
                           set_file(self, args[1].value) && write_pickle(self, args[0].value));
}

Value pickle_dumps(Value module, const Arg *args) {
    OWNED Pickler *self = object_new(&pickler_type);
    if (!self || !set_options(self, args[1].value, args[2].truth, args[3].value)) return FAILURE;
    return write_pickle(self, args[0].value) ? output_take(self) : FAILURE;
}

static bool check_idle(Value self) {
    return !as_pickler(self)->is_running ||
           raise_error(RuntimeError, "Pickler object is already used");
}

static Value pickler_initialize(Value self, const Arg *args) {
    Pickler *pickler = as_pickler(self);
    if (!check_idle(self)) return FAILURE;
    if (pickler->write) {
        pickler_clear(self);
        release(take(&pickler->dispatch_table));
    }
    pickler->is_fast = false;
    if (!set_options(pickler, args[1].value, args[2].truth, args[3].value) ||
        !set_file(pickler, args[0].value))
        return FAILURE;
    Value table;
    if (value_find_attribute(self, NAME(dispatch_table), &table) < 0) return FAILURE;
    replace_steal(&pickler->dispatch_table, table);
    return NONE;
}

static Value pickler_persistent_id(Value self, const Arg *args) {
    return NONE;
}

static bool find_hooks(Pickler *self) {
    if (!(self->persistent_id = value_get_attribute(as_value(self), NAME(persistent_id))))
        return false;
    if (has_type(self->persistent_id, &native_function_type) &&
        ((NativeFunction *)self->persistent_id)->native->body == pickler_persistent_id)
        release(take(&self->persistent_id));
    return value_find_attribute(as_value(self), NAME(reducer_override), &self->reducer_override) >=
           0;
}

static Value pickler_dump(Value self, const Arg *args) {
    Pickler *pickler = as_pickler(self);
    if (!pickler->write)
        return raise_error(pickle_state.pickling_error,
                           "Pickler.__init__() was not called by %T.__init__()", self);
    if (!check_idle(self)) return FAILURE;
    pickler->is_running = true;
    bool written = find_hooks(pickler) && write_pickle(pickler, args[0].value);
    release(take(&pickler->persistent_id));
    release(take(&pickler->reducer_override));
    pickler->is_running = false;
    return none_or_failure(written);
}

static void forget_memo(Value self) {
    memo_clear(&as_pickler(self)->memo);
}

static Value pickler_clear_memo(Value self, const Arg *args) {
    forget_memo(self);
    return NONE;
}

static Value pickler_sizeof(Value self, const Arg *args) {
    const Pickler *pickler = as_pickler(self);
    return int_from_unsigned(sizeof(Pickler) + pickler->memo.capacity * sizeof(MemoEntry) +
                             pickler->output.capacity);
}

static Value copy_memo(Value self) {
    const Memo *memo = &as_pickler(self)->memo;
    OWNED Value copy = dict_new();
    for (size_t position = 0; copy && position < memo->capacity; position++) {
        MemoEntry entry = memo->entries[position];
        if (!entry.object) continue;
        OWNED Value address = int_from_unsigned(value_bits(entry.object));
        if (!address ||
            !dict_set_steal(copy, address, value_build("uv", entry.index, entry.object)))
            return FAILURE;
    }
    return take(&copy);
}

static Value get_memo(Value self) {
    return memo_proxy_new(self, copy_memo, forget_memo);
}

static bool fill_memo(Memo *memo, Value entries) {
    DictEntry entry;
    for (ssize_t position = 0; dict_next(entries, &position, &entry);) {
        if (!is_tuple(entry.value) || tuple_length(entry.value) != 2)
            return raise_error(TypeError, "'memo' values must be 2-item tuples");
        if (!is_small_int(tuple_peek(entry.value, 0)))
            return raise_error(TypeError, "an integer is required");
        if (!memo_store(memo, tuple_peek(entry.value, 1),
                        (size_t)small_int_value(tuple_peek(entry.value, 0))))
            return false;
    }
    return true;
}

static bool set_memo(Value self, Value value) {
    OWNED Value entries = memo_entries(self, value);
    __attribute__((cleanup(memo_clear))) Memo memo = {0};
    if (!entries || !fill_memo(&memo, entries)) return false;
    Memo old = as_pickler(self)->memo;
    as_pickler(self)->memo = memo;
    memo = old;
    return true;
}

static const NativeDef methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(file, protocol=None, fix_imports: bool = True, buffer_callback: ? = None)",
     pickler_initialize},
    {"dump(obj, /)", pickler_dump, "Write an object to the file."},
    {"clear_memo()", pickler_clear_memo, "Forget the objects written so far."},
    {"persistent_id(obj, /)", pickler_persistent_id,
     "Return what stands for an object kept elsewhere, or None."},
    {"__sizeof__()", pickler_sizeof, "Return the size of the pickler in bytes."},
    {0},
};

static const PropertyDef properties[] = {
    {"memo", get_memo, set_memo},
    {0},
};

static const MemberDef members[] = {
    {"bin", offsetof(Pickler, is_binary), MEMBER_INT, true},
    {"fast", offsetof(Pickler, is_fast), MEMBER_INT, true},
    {"dispatch_table", offsetof(Pickler, dispatch_table), MEMBER_REQUIRED_VALUE, true},
    {0},
};

DEFINE_TYPE(pickler_type) = {
    TYPE_HEADER("_pickle.Pickler"),
    .doc = "Writes objects to a binary file.",
    .flags = TYPE_BASE | TYPE_ATTRIBUTES,
    .size = sizeof(Pickler),
    .references = FIELDS(Pickler, write, reducer_override),
    .traverse = pickler_traverse,
    .clear = pickler_clear,
    .methods = methods,
    .properties = properties,
    .members = members,
};
