/* Writing classes and functions by name, and other objects by what __reduce__ says. */
#include "pyvm/modules/formats/pickle/pickler.h"
#include "pyvm/objects/core/classes/instance_check.h"
#include "pyvm/objects/functions/function.h"

#define PicklingError (pickle_state.pickling_error)

/* For an object without __module__: the first module that has it under its name. */
static Value search_modules(Value object, Value path) {
    Value modules = sys_attribute_peek(NAME(modules));
    if (!modules) return raise_error(RuntimeError, "unable to get sys.modules");
    OWNED Value snapshot = value_call(as_value(&dict_type), ARGUMENTS(modules));
    DictEntry entry;
    for (ssize_t position = 0; snapshot && dict_next(snapshot, &position, &entry);) {
        if (entry.value == NONE || (is_str(entry.key) && (str_equal(entry.key, NAME(__main__)) ||
                                                          str_equal(entry.key, NAME(__mp_main__)))))
            continue;
        OWNED Value found = attribute_at_path(entry.value, path);
        if (found == object) return retain(entry.key);
        if (error_pending()) return FAILURE;
    }
    return snapshot ? retain(NAME(__main__)) : FAILURE;
}

static Value home_module_name(Value object, Value path) {
    OWNED Value name = NULL;
    if (value_find_attribute(object, NAME(__module__), &name) < 0) return FAILURE;
    return name && name != NONE ? take(&name) : search_modules(object, path);
}

static bool check_reachable(Value object, Value module_name, Value name, Value path) {
    OWNED Value module = import_by_name(module_name);
    OWNED Value found = module ? attribute_at_path(module, path) : NULL;
    if (found == object) return true;
    error_clear();
    if (!module)
        return raise_error(PicklingError, "Can't pickle %R: import of module %R failed", object,
                           module_name);
    if (!found)
        return raise_error(PicklingError, "Can't pickle %R: attribute lookup %S on %S failed",
                           object, name, module_name);
    return raise_error(PicklingError, "Can't pickle %R: it's not the same object as %S.%S", object,
                       module_name, name);
}

/* 1 if copyreg has a code for the global and it has been written, 0 if not, -1 on failure. */
static int save_extension(Pickler *self, Value module, Value name) {
    if (self->protocol < 2 || dict_length(pickle_state.extension_codes) == 0) return 0;
    OWNED Value key = TUPLE(module, name);
    OWNED Value found = key ? retain_optional(dict_peek(pickle_state.extension_codes, key)) : NULL;
    int64_t code;
    if (!found || !value_to_int64(found, &code)) return -error_pending();
    if (code <= 0 || code > INT32_MAX) {
        raise_error(RuntimeError, "extension code %ld is out of range", code);
        return -1;
    }
    int size_class = (code > UINT8_MAX) + (code > UINT16_MAX);
    emit_number(self, (uint8_t)(PICKLE_EXT1 + size_class), (uint64_t)code, (size_t)1 << size_class);
    return 1;
}

static bool emit_identifier(Pickler *self, uint8_t opcode, Value identifier, const char *kind) {
    if ((self->protocol == 3 || as_str(identifier)->is_ascii) &&
        emit_line_steal(self, opcode, retain(identifier)))
        return true;
    if (error_pending() && !error_catch(UnicodeEncodeError)) return false;
    return raise_error(PicklingError, "can't pickle %s identifier '%S' using pickle protocol %d",
                       kind, identifier, self->protocol);
}

static bool save_top_level(Pickler *self, Value module_name, Value global_name) {
    OWNED Value module = retain(module_name);
    OWNED Value name = retain(global_name);
    if (self->protocol < 3 && self->fixes_imports &&
        !translate_global("REVERSE_NAME_MAPPING", "REVERSE_IMPORT_MAPPING", &module, &name))
        return false;
    return emit_identifier(self, PICKLE_GLOBAL, module, "module") &&
           emit_identifier(self, 0, name, "global");
}

/* Before protocol 4, a nested name becomes calls of getattr. */
static bool save_by_path(Pickler *self, Value module, Value path) {
    OWNED Value getattr = list_length(path) > 1 ? import_attribute("builtins", "getattr") : NONE;
    for (ssize_t index = 1; index < list_length(path); index++) {
        if (!getattr || !save(self, getattr)) return false;
        if (self->protocol < 2) emit(self, PICKLE_MARK);
    }
    if (!save_top_level(self, module, list_peek(path, 0))) return false;
    for (ssize_t index = 1; index < list_length(path); index++) {
        if (!save(self, list_peek(path, index))) return false;
        emit(self, self->protocol < 2 ? PICKLE_TUPLE : PICKLE_TUPLE2);
        emit(self, PICKLE_REDUCE);
    }
    return true;
}

/* `given_name` may be NULL. */
static bool save_global(Pickler *self, Value object, Value given_name) {
    OWNED Value name = retain_optional(given_name);
    if (!name && value_find_attribute(object, NAME(__qualname__), &name) == 0)
        name = value_get_attribute(object, NAME(__name__));
    if (name && !is_str(name)) return raise_error(TypeError, "must be str, not %T", name);
    OWNED Value path = name ? qualified_name_path(name, NULL) : FAILURE;
    OWNED Value module = path ? home_module_name(object, path) : FAILURE;
    if (!module || !check_reachable(object, module, name, path)) return false;
    int outcome = save_extension(self, module, name);
    if (outcome) return outcome > 0;
    if (self->protocol < 4) return save_by_path(self, module, path) && emit_memo_put(self, object);
    if (!save(self, module) || !save(self, name)) return false;
    emit(self, PICKLE_STACK_GLOBAL);
    return emit_memo_put(self, object);
}

static bool save_class(Pickler *self, Value class) {
    const Value singletons[] = {NONE, ELLIPSIS, NOT_IMPLEMENTED};
    for (size_t index = 0; index < COUNT_OF(singletons); index++)
        if (as_type(class) == type_of(singletons[index]))
            return save_recipe_steal(self, value_build("v(v)", &type_type, singletons[index]),
                                     class);
    return save_global(self, class, NULL);
}

static bool save_then_emit(Pickler *self, const Call *operands, uint8_t opcode) {
    for (ssize_t index = 0; index < operands->count; index++)
        if (!operands->items[index] || !save(self, operands->items[index])) return false;
    emit(self, opcode);
    return true;
}

static bool save_new_with_keywords(Pickler *self, Value arguments) {
    if (tuple_length(arguments) != 3)
        return raise_error(PicklingError,
                           "length of the NEWOBJ_EX argument tuple must be exactly 3, not %zd",
                           tuple_length(arguments));
    const Value *parts = tuple_items(arguments);
    if (!is_type(parts[0]))
        return raise_error(PicklingError,
                           "first item from NEWOBJ_EX argument tuple must be a class, not %T",
                           parts[0]);
    if (!is_tuple(parts[1]))
        return raise_error(PicklingError,
                           "second item from NEWOBJ_EX argument tuple must be a tuple, not %T",
                           parts[1]);
    if (!is_dict(parts[2]))
        return raise_error(PicklingError,
                           "third item from NEWOBJ_EX argument tuple must be a dict, not %T",
                           parts[2]);
    if (self->protocol >= 4) return save_then_emit(self, &(Call){parts, 3}, PICKLE_NEWOBJ_EX);
    OWNED Value head = value_build("Vv", value_get_attribute(parts[0], NAME(__new__)), parts[0]);
    OWNED Value positional = head ? tuple_type.concat(head, parts[1]) : FAILURE;
    OWNED Value partial = positional ? import_attribute("functools", "partial") : FAILURE;
    OWNED Value create = partial ? value_call_unpacked(partial, positional, parts[2]) : FAILURE;
    return save_then_emit(self, ARGUMENTS(create, EMPTY_TUPLE), PICKLE_REDUCE);
}

static bool save_new(Pickler *self, Value arguments, Value object) {
    if (tuple_length(arguments) == 0)
        return raise_error(PicklingError, "__newobj__ arglist is empty");
    Value class = tuple_peek(arguments, 0);
    if (!is_type(class))
        return raise_error(PicklingError, "args[0] from __newobj__ args is not a type");
    OWNED Value claimed = value_claimed_class(object);
    if (claimed && claimed != class)
        raise_error(PicklingError, "args[0] from __newobj__ args has the wrong class");
    OWNED Value rest =
        claimed == class ? tuple_slice(arguments, 1, tuple_length(arguments)) : FAILURE;
    return rest && save_then_emit(self, ARGUMENTS(class, rest), PICKLE_NEWOBJ);
}

static bool save_creation(Pickler *self, Value callable, Value arguments, Value object) {
    OWNED Value name = NULL;
    if (self->protocol >= 2 && value_find_attribute(callable, NAME(__name__), &name) < 0)
        return false;
    if (name && is_str(name) && str_equal(name, NAME(__newobj__)))
        return save_new(self, arguments, object);
    if (name && is_str(name) && str_equal(name, NAME(__newobj_ex__)))
        return save_new_with_keywords(self, arguments);
    return save_then_emit(self, ARGUMENTS(callable, arguments), PICKLE_REDUCE);
}

typedef struct Recipe {
    Value callable, arguments, state, list_items, dict_items, state_setter; /* None becomes NULL */
} Recipe;

static bool read_recipe(Value tuple, Recipe *recipe) {
    ssize_t length = tuple_length(tuple);
    if (length < 2 || length > 6)
        return raise_error(PicklingError,
                           "tuple returned by __reduce__ must contain 2 through 6 elements");
    Value parts[6] = {0};
    for (ssize_t index = 0; index < length; index++)
        if (index < 2 || tuple_peek(tuple, index) != NONE) parts[index] = tuple_peek(tuple, index);
    *recipe = (Recipe){parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]};
    if (!value_is_callable(recipe->callable))
        return raise_error(PicklingError,
                           "first item of the tuple returned by __reduce__ must be callable");
    if (!is_tuple(recipe->arguments))
        return raise_error(PicklingError,
                           "second item of the tuple returned by __reduce__ must be a tuple");
    for (int index = 3; index <= 4; index++)
        if (parts[index] && !value_is_iterator(parts[index]))
            return raise_error(
                PicklingError,
                "%s element of the tuple returned by __reduce__ must be an iterator, not %T",
                index == 3 ? "fourth" : "fifth", parts[index]);
    return !recipe->state_setter || value_is_callable(recipe->state_setter) ||
           raise_error(
               PicklingError,
               "sixth element of the tuple returned by __reduce__ must be a function, not %T",
               recipe->state_setter);
}

static bool save_contents(Pickler *self, const Recipe *recipe, Value object) {
    if (recipe->list_items && !save_batches(self, recipe->list_items, false)) return false;
    if (recipe->dict_items && !save_batches(self, recipe->dict_items, true)) return false;
    if (!recipe->state) return true;
    if (!recipe->state_setter) return save_then_emit(self, ARGUMENTS(recipe->state), PICKLE_BUILD);
    if (!save_then_emit(self, ARGUMENTS(recipe->state_setter, object, recipe->state),
                        PICKLE_TUPLE2))
        return false;
    emit(self, PICKLE_REDUCE);
    emit(self, PICKLE_POP);
    return true;
}

bool save_recipe_steal(Pickler *self, Value given, Value object) {
    OWNED Value tuple = given;
    Recipe recipe = {0};
    if (!tuple || !read_recipe(tuple, &recipe)) return false;
    if (!save_creation(self, recipe.callable, recipe.arguments, object)) return false;
    /* Its arguments may have led back to the object. */
    const MemoEntry *entry = memo_find(&self->memo, object);
    if (entry) {
        emit(self, PICKLE_POP);
        emit_memo_get(self, entry);
    } else if (!emit_memo_put(self, object)) {
        return false;
    }
    return save_contents(self, &recipe, object);
}

static Value ask_object(Pickler *self, Value object) {
    OWNED Value method = NULL;
    if (value_find_attribute(object, NAME(__reduce_ex__), &method) > 0)
        return value_call(method, ARGUMENTS(small_int(self->protocol)));
    if (!error_pending() && value_find_attribute(object, NAME(__reduce__), &method) > 0)
        return value_call(method, NO_ARGUMENTS);
    return error_pending()
               ? FAILURE
               : raise_error(PicklingError, "Can't pickle '%T' object: %R", object, object);
}

static bool save_answer_steal(Pickler *self, Value given, Value object) {
    OWNED Value answer = given;
    if (!answer) return false;
    if (is_str(answer)) return save_global(self, object, answer);
    if (is_tuple(answer)) return save_recipe_steal(self, take(&answer), object);
    return raise_error(PicklingError, "__reduce__ must return a string or tuple");
}

bool save_instance(Pickler *self, Value object) {
    if (self->reducer_override) {
        Value answer = value_call(self->reducer_override, ARGUMENTS(object));
        if (answer != NOT_IMPLEMENTED) return save_answer_steal(self, answer, object);
    }
    if (has_type(object, &type_type)) return save_class(self, object);
    if (is_function(object)) return save_global(self, object, NULL);
    OWNED Value table =
        retain(self->dispatch_table ? self->dispatch_table : pickle_state.dispatch_table);
    OWNED Value reducer = NULL;
    if (value_find_item(table, as_value(type_of(object)), &reducer) < 0) return false;
    if (!reducer && is_type(object)) return save_global(self, object, NULL);
    return save_answer_steal(
        self, reducer ? value_call(reducer, ARGUMENTS(object)) : ask_object(self, object), object);
}
