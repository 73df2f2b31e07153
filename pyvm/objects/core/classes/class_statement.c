/* The class statement: resolving the bases, choosing the metaclass and running the body. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/classes/class.h"
#include "pyvm/objects/functions/function.h"

typedef struct Statement {
    Value body, name;
    Value written_bases, bases, metaclass, keywords; /* owned */
} Statement;

static void statement_release(Statement *statement) {
    release(statement->written_bases);
    release(statement->bases);
    release(statement->metaclass);
    release(statement->keywords);
}

/* The same tuple if no base has __mro_entries__. */
static Value resolve_bases(Value written) {
    OWNED Value resolved = NULL;
    for (ssize_t index = 0; index < tuple_length(written); index++) {
        Value base = tuple_peek(written, index);
        OWNED Value method = NULL;
        if (!is_type(base) && value_find_attribute(base, NAME(__mro_entries__), &method) < 0)
            return FAILURE;
        if (!method) {
            if (resolved && !list_append(resolved, base)) return FAILURE;
            continue;
        }
        OWNED Value entries = value_call(method, ARGUMENTS(written));
        if (!entries) return FAILURE;
        if (!is_tuple(entries))
            return raise_error(TypeError, "__mro_entries__ must return a tuple");
        if (!resolved && !(resolved = list_from_array(tuple_items(written), index))) return FAILURE;
        if (!list_extend(resolved, entries)) return FAILURE;
    }
    return resolved ? tuple_from_iterable(resolved) : retain(written);
}

static bool choose_metaclass(Statement *statement) {
    if (statement->keywords &&
        dict_pop(statement->keywords, NAME(metaclass), &statement->metaclass) < 0)
        return false;
    if (!statement->metaclass) {
        bool has_bases = tuple_length(statement->bases) > 0;
        statement->metaclass =
            retain_object(has_bases ? type_of(tuple_peek(statement->bases, 0)) : &type_type);
    }
    if (!is_type(statement->metaclass)) return true;
    Type *winner = metaclass_calculate_peek(as_type(statement->metaclass), statement->bases);
    if (winner) replace(&statement->metaclass, as_value(winner));
    return winner != NULL;
}

static Value prepare_namespace(const Statement *statement) {
    Value metaclass = statement->metaclass;
    OWNED Value prepare = NULL;
    if (as_type(metaclass) != &type_type &&
        value_find_attribute(metaclass, NAME(__prepare__), &prepare) < 0)
        return FAILURE;
    if (!prepare) return dict_new();
    OWNED Value namespace = value_call_with_keywords(
        prepare, ARGUMENTS(statement->name, statement->bases), statement->keywords);
    if (!namespace || value_is_mapping(namespace)) return take(&namespace);
    return raise_error(TypeError, "%s.__prepare__() must return a mapping, not %T",
                       is_type(metaclass) ? as_type(metaclass)->name : "<metaclass>", namespace);
}

static bool check_class_cell(Value cell, Value name, Value class) {
    if (!has_type(cell, &cell_type) || !is_type(class) || as_cell(cell)->contents == class)
        return true;
    if (as_cell(cell)->contents)
        return raise_error(TypeError, "__class__ set to %R defining %R as %R",
                           as_cell(cell)->contents, name, class);
    return raise_error(
        RuntimeError,
        "__class__ not set defining %R as %R. Was __classcell__ propagated to type.__new__?", name,
        class);
}

static Value run_statement(const Statement *statement, BodyRunner run_body) {
    OWNED Value namespace = prepare_namespace(statement);
    OWNED Value cell = namespace ? run_body(statement->body, namespace) : FAILURE;
    if (!cell) return FAILURE;
    if (statement->bases != statement->written_bases &&
        !value_set_item(namespace, NAME(__orig_bases__), statement->written_bases))
        return FAILURE;
    OWNED Value class = value_call_with_keywords(
        statement->metaclass, ARGUMENTS(statement->name, statement->bases, namespace),
        statement->keywords);
    return class && check_class_cell(cell, statement->name, class) ? take(&class) : FAILURE;
}

Value class_build(const Call *call, BodyRunner run_body) {
    if (call->count < 2) return raise_error(TypeError, "__build_class__: not enough arguments");
    if (!is_function(call->items[0]))
        return raise_error(TypeError, "__build_class__: func must be a function");
    if (!is_str(call->items[1]))
        return raise_error(TypeError, "__build_class__: name is not a string");
    __attribute__((cleanup(statement_release)))
    Statement statement = {call->items[0], call->items[1]};
    if (!(statement.written_bases = tuple_from_array(call->items + 2, call->count - 2)))
        return FAILURE;
    if (!(statement.bases = resolve_bases(statement.written_bases))) return FAILURE;
    if (call->keywords && !(statement.keywords = call_keyword_dict(call))) return FAILURE;
    return choose_metaclass(&statement) ? run_statement(&statement, run_body) : FAILURE;
}
