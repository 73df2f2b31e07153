/* Built-in functions, methods and types that are done in line for the usual arguments. */
#include "pyvm/interp/known.h"
#include "pyvm/jit/build/calling.h"
#include "pyvm/jit/build/iterators.h"
#include "pyvm/jit/watch.h"
#include "pyvm/objects/containers/dict/dict_view.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/core/attributes/attribute.h"
#include "pyvm/objects/core/classes/instance_check.h"

static unsigned kinds_at(const Builder *builder, Arguments arguments, int index) {
    return argument_kinds(builder, arguments.items[index]);
}

static Node *int_at(Builder *builder, Arguments arguments, int index) {
    return kinds_at(builder, arguments, index) == SEEN_INT
               ? as_int(builder, arguments.items[index].value)
               : NULL;
}

static Node *real_at(Builder *builder, Arguments arguments, int index) {
    if (kinds_at(builder, arguments, index) == SEEN_FLOAT)
        return as_real(builder, arguments.items[index].value);
    Node *number = int_at(builder, arguments, index);
    return number ? int_as_real(builder, number, false) : NULL;
}

/* The argument's type, once that has been checked, or NULL. */
static Type *type_at(Builder *builder, Arguments arguments, int index) {
    Type *type = known_type(builder, arguments.items[index].value);
    if (!type) type = type_of_kinds(kinds_at(builder, arguments, index));
    return type && (type == &int_type || with_type(builder, arguments.items[index].value, type))
               ? type
               : NULL;
}

static Node *inline_len(Builder *builder, Arguments arguments) {
    const Type *type = type_at(builder, arguments, 0);
    return type ? length_of(builder, arguments.items[0].value, type) : NULL;
}

/* 1 or 0, or -1 if the answer takes running code. */
static int is_subclass_of(Builder *builder, const Type *type, Value classes) {
    if (has_type(classes, &type_type)) return type_is_subtype(type, as_type(classes));
    if (!has_type(classes, &tuple_type)) return -1;
    for (ssize_t index = 0; index < tuple_length(classes); index++) {
        int answer = is_tuple(tuple_peek(classes, index))
                         ? -1
                         : is_subclass_of(builder, type, tuple_peek(classes, index));
        if (answer) return answer;
    }
    return 0;
}

static int64_t is_plain_instance(Value value, Type *class) {
    Type *type = type_of(value);
    return type == class || type_is_subtype(type, class) ? 1 : claims_only_its_type(type) ? 0 : -1;
}

static Node *inline_isinstance(Builder *builder, Arguments arguments) {
    Node *value = arguments.items[0].value, *classes = arguments.items[1].value;
    if (!is_constant(classes) || !classes->type) return NULL;
    Type *type = known_type(builder, value);
    int answer = type ? is_subclass_of(builder, type, classes->value) : -1;
    if (answer > 0 || (answer == 0 && claims_only_its_type(type)))
        return constant(builder, bool_from(answer));
    if (classes->type != &type_type || is_wary(builder)) return NULL;
    Node *found =
        ask(builder, is_plain_instance, KIND_WORD, NODES(tagged(builder, value), classes));
    guard(builder, IF_GREATER_EQUAL, found, word(builder, 0));
    return choose(builder, IF_NOT_EQUAL, found, word(builder, 0), constant(builder, TRUE),
                  constant(builder, FALSE));
}

static Node *inline_abs(Builder *builder, Arguments arguments) {
    Node *number = int_at(builder, arguments, 0);
    if (!number) {
        Node *real = real_at(builder, arguments, 0);
        return real ? compute(builder, IR_FLOAT_ABSOLUTE, KIND_FLOAT, real, NULL) : NULL;
    }
    guard(builder, IF_NOT_EQUAL, number, constant(builder, small_int(SMALL_INT_MIN)));
    return choose(builder, IF_LESS, number, word(builder, 0),
                  compute(builder, IR_SUBTRACT, KIND_INT, word(builder, 2), number), number);
}

/* A later argument wins only if it is strictly better. */
static Node *inline_extreme(Builder *builder, Arguments arguments, Condition is_better) {
    unsigned kinds = 0;
    for (int index = 0; index < arguments.count; index++)
        kinds |= kinds_at(builder, arguments, index) ?: SEEN_OTHER;
    if (arguments.count < 2 || (kinds != SEEN_INT && kinds != SEEN_FLOAT)) return NULL;
    Node *best = NULL;
    for (int index = 0; index < arguments.count; index++) {
        Node *next = (kinds == SEEN_INT ? int_at : real_at)(builder, arguments, index);
        if (!next) return NULL;
        if (!best)
            best = next;
        else if (kinds == SEEN_INT)
            best = choose(builder, is_better, next, best, next, best);
        else
            best = compute(builder, is_better == IF_LESS ? IR_FLOAT_LEAST : IR_FLOAT_GREATEST,
                           KIND_FLOAT, next, best);
    }
    return best;
}

static Node *inline_ord(Builder *builder, Arguments arguments) {
    Node *text = arguments.items[0].value;
    if (kinds_at(builder, arguments, 0) != SEEN_STR || !with_type(builder, text, &str_type))
        return NULL;
    guard_narrow_text(builder, text);
    guard(builder, IF_EQUAL, untag_int(builder, length_of(builder, text, &str_type)),
          word(builder, 1));
    return tag_int(builder, load(builder, KIND_WORD, text, offsetof(Str, data), NULL, 1));
}

static Node *inline_chr(Builder *builder, Arguments arguments) {
    Node *code = observed(builder)->result == SEEN_STR ? int_at(builder, arguments, 0) : NULL;
    if (code)
        guard(builder, IF_BELOW, untag_int(builder, code),
              word(builder, COUNT_OF(single_character_strs)));
    return code ? character_make(builder, untag_int(builder, code)) : NULL;
}

static Node *inline_divmod(Builder *builder, Arguments arguments) {
    Node *left = int_at(builder, arguments, 0),
         *right = left ? int_at(builder, arguments, 1) : NULL;
    Node *quotient = right ? int_operator(builder, OPERATOR_FLOOR_DIVIDE, left, right) : NULL;
    return quotient
               ? tuple_make(builder,
                            NODES(quotient, int_operator(builder, OPERATOR_REMAINDER, left, right)))
               : NULL;
}

/* Whatever would be an error gives a result that is not finite, and is done again in the runtime.
 */
static Node *inline_math(Builder *builder, Arguments arguments, double (*function)(double)) {
    Node *real = real_at(builder, arguments, 0);
    if (!real) return NULL;
    Node *result = function ? ask(builder, function, KIND_FLOAT, NODES(real))
                            : compute(builder, IR_FLOAT_ROOT, KIND_FLOAT, real, NULL);
    result->type = &float_type;
    guard(builder, IF_LESS, compute(builder, IR_FLOAT_ABSOLUTE, KIND_FLOAT, result, NULL),
          real_constant(builder, INFINITY));
    return result;
}

static Node *inline_dict_get(Builder *builder, Arguments arguments) {
    if (kinds_at(builder, arguments, 0) != SEEN_DICT) return NULL;
    Node *fallback =
        arguments.count > 2 ? tagged(builder, arguments.items[2].value) : constant(builder, NONE);
    Node *found = dict_lookup(builder, arguments.items[0].value, arguments.items[1].value,
                              kinds_at(builder, arguments, 1));
    if (!found) return NULL;
    Path *absent = fork_path(builder, IF_NOT_EQUAL, found, constant(builder, UNBOUND));
    finish_with(builder, speculate(builder, found, observed(builder)->result));
    path_follow(builder, absent);
    return fallback;
}

static Node *inline_range(Builder *builder, Arguments arguments) {
    Node *parts[] = {constant(builder, small_int(0)), NULL, constant(builder, small_int(1))};
    for (int index = 0; index < arguments.count; index++)
        if (!(parts[arguments.count == 1 ? 1 : index] = int_at(builder, arguments, index)))
            return NULL;
    int64_t stride = is_constant(parts[2]) ? small_int_value(parts[2]->value) : 0;
    if (!stride || stride > INT32_MAX || stride < -INT32_MAX) return NULL;
    Node *span = int_operator(builder, OPERATOR_SUBTRACT, parts[stride > 0], parts[stride < 0]);
    if (stride < 0) stride = -stride;
    if (stride > 1) {
        span = int_operator(builder, OPERATOR_ADD, span, constant(builder, small_int(stride - 1)));
        span = int_operator(builder, OPERATOR_FLOOR_DIVIDE, span,
                            constant(builder, small_int(stride)));
    }
    Node *zero = constant(builder, small_int(0)),
         *length = choose(builder, IF_GREATER, span, zero, span, zero);
    return object_make(builder, &range_type, sizeof(Range),
                       NODES(parts[0], parts[1], parts[2], length));
}

static Node *iterator_at(Builder *builder, Arguments arguments, int index) {
    Node *iterable = arguments.items[index].value;
    return is_loose(iterable)
               ? NULL
               : iterator_make(builder, iterable, type_at(builder, arguments, index));
}

static Node *inline_enumerate(Builder *builder, Arguments arguments) {
    Node *start =
        arguments.count > 1 ? int_at(builder, arguments, 1) : constant(builder, small_int(0));
    Node *iterator = start ? iterator_at(builder, arguments, 0) : NULL;
    return iterator
               ? object_make(builder, &enumerate_type, sizeof(Enumerate), NODES(iterator, start))
               : NULL;
}

static Node *inline_zip(Builder *builder, Arguments arguments) {
    Node *iterators[MOST_ZIPPED];
    for (int index = 0; index < arguments.count; index++)
        if (!(iterators[index] = iterator_at(builder, arguments, index))) return NULL;
    Node *fields[] = {tuple_make(builder, arguments.count, iterators), NULL};
    return object_make(builder, &zip_type, sizeof(Zip), COUNT_OF(fields), fields);
}

static Node *inline_int(Builder *builder, Arguments arguments) {
    if (kinds_at(builder, arguments, 0) != SEEN_FLOAT) return int_at(builder, arguments, 0);
    Node *real = observed(builder)->result == SEEN_INT ? real_at(builder, arguments, 0) : NULL;
    if (!real) return NULL;
    guard(builder, IF_LESS, compute(builder, IR_FLOAT_ABSOLUTE, KIND_FLOAT, real, NULL),
          real_constant(builder, 0x1p62));
    return tag_int(builder, compute(builder, IR_FLOAT_TO_WORD, KIND_WORD, real, NULL));
}

static Node *inline_type(Builder *builder, Type *class, Arguments arguments) {
    int count = arguments.count;
    if (class == &range_type && count >= 1 && count <= 3) return inline_range(builder, arguments);
    if (class == &enumerate_type && (count == 1 || count == 2))
        return inline_enumerate(builder, arguments);
    if (class == &zip_type && count >= 1 && count <= MOST_ZIPPED)
        return inline_zip(builder, arguments);
    if (count != 1) return NULL;
    if (class == &reversed_type)
        return reverse_iterator_make(builder, arguments.items[0].value,
                                     type_at(builder, arguments, 0));
    if (class == &int_type) return inline_int(builder, arguments);
    if (class == &float_type) return real_at(builder, arguments, 0);
    Type *type = class == &type_type ? known_type(builder, arguments.items[0].value) : NULL;
    return type ? constant(builder, as_value(type)) : NULL;
}

static Node *inline_view(Builder *builder, Arguments arguments, Type *view_type) {
    if (type_at(builder, arguments, 0) != &dict_type) return NULL;
    return object_make(builder, view_type, sizeof(DictView),
                       NODES(tagged(builder, arguments.items[0].value)));
}

static Node *inline_unary(Builder *builder, Known known, Arguments arguments) {
    switch (known) {
    case KNOWN_LEN: return inline_len(builder, arguments);
    case KNOWN_DICT_KEYS: return inline_view(builder, arguments, &dict_keys_type);
    case KNOWN_DICT_VALUES: return inline_view(builder, arguments, &dict_values_type);
    case KNOWN_DICT_ITEMS: return inline_view(builder, arguments, &dict_items_type);
    case KNOWN_ABS: return inline_abs(builder, arguments);
    case KNOWN_ORD: return inline_ord(builder, arguments);
    case KNOWN_CHR: return inline_chr(builder, arguments);
    case KNOWN_SQRT: return inline_math(builder, arguments, NULL);
    case KNOWN_SIN: return inline_math(builder, arguments, sin);
    case KNOWN_COS: return inline_math(builder, arguments, cos);
    case KNOWN_EXP: return inline_math(builder, arguments, exp);
    default: return NULL;
    }
}

static Node *inline_known(Builder *builder, Known known, Arguments arguments) {
    int count = arguments.count;
    switch (known) {
    case KNOWN_MIN: return inline_extreme(builder, arguments, IF_LESS);
    case KNOWN_MAX: return inline_extreme(builder, arguments, IF_GREATER);
    case KNOWN_ISINSTANCE: return count == 2 ? inline_isinstance(builder, arguments) : NULL;
    case KNOWN_DIVMOD: return count == 2 ? inline_divmod(builder, arguments) : NULL;
    case KNOWN_DICT_GET:
        return count == 2 || count == 3 ? inline_dict_get(builder, arguments) : NULL;
    default: return count == 1 ? inline_unary(builder, known, arguments) : NULL;
    }
}

/* abs() of an instance is just its special method. */
static bool call_special(Builder *builder, Known known, Arguments arguments) {
    Type *type = known == KNOWN_ABS && arguments.count == 1
                     ? known_type(builder, arguments.items[0].value)
                     : NULL;
    Value method = type && type->flags & TYPE_HEAP ? type_lookup_peek(type, NAME(__abs__)) : NULL;
    if (!method || !is_function(method)) return false;
    call_function(builder, method, arguments);
    return true;
}

static void finish_with_none(Builder *builder) {
    finish_with(builder, constant(builder, NONE));
}

/* get() and pop() on a loose dict. */
static Node *take_from_loose(Builder *builder, Known known, Arguments arguments) {
    bool pops = known == KNOWN_DICT_POP;
    if ((known != KNOWN_DICT_GET && !pops) || arguments.count < 2 + pops || arguments.count > 3)
        return NULL;
    Node *found = loose_find(builder, arguments.items[0].value, arguments.items[1].value, pops);
    if (found != constant(builder, UNBOUND)) return found;
    return arguments.count == 3 ? arguments.items[2].value : constant(builder, NONE);
}

bool try_builtin(Builder *builder, Value callee, Arguments arguments) {
    Known known = known_identify(callee);
    if (known == KNOWN_LIST_APPEND && arguments.count == 2 &&
        known_type(builder, arguments.items[0].value) == &list_type) {
        append_to_list(builder, arguments.items[0].value, arguments.items[1].value,
                       finish_with_none);
        return true;
    }
    if (observed(builder)->failures > 1) return false;
    Node *result = take_from_loose(builder, known, arguments);
    if (!result)
        result = is_type(callee) ? inline_type(builder, as_type(callee), arguments)
                                 : inline_known(builder, known, arguments);
    if (result) finish_with(builder, result);
    return result || call_special(builder, known, arguments);
}
