/* The Unpickler class, load() and loads(). */
#include "pyvm/modules/formats/pickle/unpickler.h"

static Unpickler *as_unpickler(Value value) {
    return (Unpickler *)value;
}

/* From fix_imports, encoding, errors and buffers. */
static bool set_options(Unpickler *self, const Arg *options) {
    self->next = self->end = self->unread = "";
    self->fixes_imports = options[0].truth;
    replace(&self->encoding, options[1].value);
    replace(&self->errors, options[2].value);
    bool has_buffers = options[3].value && options[3].value != EMPTY_TUPLE;
    replace_steal(&self->buffers, has_buffers ? value_iter(options[3].value) : NULL);
    return !has_buffers || self->buffers;
}

static bool set_file(Unpickler *self, Value file) {
    OWNED Value peek = NULL;
    OWNED Value read = NULL;
    OWNED Value read_line = NULL;
    if (value_find_attribute(file, NAME(peek), &peek) < 0 ||
        value_find_attribute(file, NAME(read), &read) < 0 ||
        value_find_attribute(file, NAME(readline), &read_line) < 0)
        return false;
    if (!read || !read_line)
        return raise_error(TypeError, "file must have 'read' and 'readline' attributes");
    replace(&self->peek, peek);
    replace(&self->read_line, read_line);
    replace(&self->read, read);
    return true;
}

static Value run(Unpickler *self) {
    self->is_running = true;
    Value result = machine_run(self);
    self->is_running = false;
    return result;
}

Value pickle_load(Value module, const Arg *args) {
    OWNED Unpickler *self = object_new(&unpickler_type);
    return self && set_options(self, args + 1) && set_file(self, args[0].value) ? run(self)
                                                                                : FAILURE;
}

Value pickle_loads(Value module, const Arg *args) {
    OWNED Unpickler *self = object_new(&unpickler_type);
    if (!self || !set_options(self, args + 1)) return FAILURE;
    self->next = (const char *)args[0].view->data;
    self->end = self->next + args[0].view->length;
    return run(self);
}

static bool check_idle(Value self) {
    return !as_unpickler(self)->is_running ||
           raise_error(RuntimeError, "Unpickler object is already used");
}

static void forget_memo(Value self) {
    OWNED Value dense = take(&as_unpickler(self)->memo);
    OWNED Value sparse = take(&as_unpickler(self)->sparse_memo);
}

static Value unpickler_initialize(Value self, const Arg *args) {
    if (!check_idle(self)) return FAILURE;
    forget_memo(self);
    return none_or_failure(set_options(as_unpickler(self), args + 1) &&
                           set_file(as_unpickler(self), args[0].value));
}

static Value unpickler_load(Value self, const Arg *args) {
    if (!as_unpickler(self)->read)
        return raise_error(UnpicklingError, "Unpickler.__init__() was not called by %T.__init__()",
                           self);
    return check_idle(self) ? run(as_unpickler(self)) : FAILURE;
}

static Value attribute_of_module(Value module, Value name, bool may_be_nested) {
    if (!is_str(name))
        return raise_error(TypeError, "attribute name must be string, not '%T'", name);
    bool is_nested = may_be_nested && str_find(name, LITERAL("."), 0, str_length(name)) >= 0;
    OWNED Value path = is_nested ? qualified_name_path(name, module) : list_from_array(&name, 1);
    Value found = path ? attribute_at_path(module, path) : FAILURE;
    return found || error_pending()
               ? found
               : raise_error(AttributeError, "Can't get attribute %R on %R", name, module);
}

static Value unpickler_find_class(Value self, const Arg *args) {
    const Unpickler *unpickler = as_unpickler(self);
    OWNED Value module_name = retain(args[0].value);
    OWNED Value name = retain(args[1].value);
    if (!audit("pickle.find_class", "vv", module_name, name)) return FAILURE;
    if (unpickler->protocol < 3 && unpickler->fixes_imports &&
        !translate_global("NAME_MAPPING", "IMPORT_MAPPING", &module_name, &name))
        return FAILURE;
    OWNED Value module = import_by_name(module_name);
    return module ? attribute_of_module(module, name, unpickler->protocol >= 4) : FAILURE;
}

static Value unpickler_persistent_load(Value self, const Arg *args) {
    return raise_error(UnpicklingError, "A load persistent id instruction was encountered, "
                                        "but no persistent_load function was specified.");
}

static Value copy_memo(Value self) {
    const Unpickler *owner = as_unpickler(self);
    OWNED Value copy = dict_new();
    for (ssize_t index = 0; copy && owner->memo && index < list_length(owner->memo); index++)
        if (!dict_set(copy, small_int(index), list_peek(owner->memo, index))) return FAILURE;
    if (copy && owner->sparse_memo && !dict_merge(copy, owner->sparse_memo, MERGE_OVERRIDE))
        return FAILURE;
    return take(&copy);
}

static Value get_memo(Value self) {
    return memo_proxy_new(self, copy_memo, forget_memo);
}

static bool set_memo(Value self, Value value) {
    OWNED Value entries = memo_entries(self, value);
    if (!entries) return false;
    forget_memo(self);
    DictEntry entry;
    for (ssize_t position = 0; dict_next(entries, &position, &entry);) {
        if (!is_int(entry.key)) return raise_error(TypeError, "memo key must be integers");
        int64_t index;
        if (!value_to_int64(entry.key, &index)) return false;
        if (index < 0) return raise_error(ValueError, "memo key must be positive integers.");
        if (!unpickler_remember(as_unpickler(self), index, entry.value)) return false;
    }
    return true;
}

static const NativeDef methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(file, *, " LOAD_OPTIONS ")", unpickler_initialize},
    {"load()", unpickler_load, "Read the next object from the file."},
    {"find_class(module_name, global_name, /)", unpickler_find_class,
     "Return the class or function that a pickle names."},
    {"persistent_load(pid, /)", unpickler_persistent_load,
     "Return the object for a persistent ID; subclasses define it."},
    {0},
};

static const PropertyDef properties[] = {
    {"memo", get_memo, set_memo},
    {0},
};

DEFINE_TYPE(unpickler_type) = {
    TYPE_HEADER("_pickle.Unpickler"),
    .doc = "Reads objects from a binary file.",
    .flags = TYPE_BASE | TYPE_ATTRIBUTES,
    .size = sizeof(Unpickler),
    .references = FIELDS(Unpickler, read, sparse_memo),
    .methods = methods,
    .properties = properties,
};
