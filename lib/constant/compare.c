/* Equality, sameness and hashes of constants. Whatever builds a constant bounds its depth. */
#include <math.h>

#include "lib/code/unit.h"
#include "lib/number/hash.h"

typedef bool Relation(const Constant *a, const Constant *b);

static bool all_related(const Constant *const *a, const Constant *const *b, size_t count,
                        Relation *related) {
    for (size_t index = 0; index < count; index++)
        if (!related(a[index], b[index])) return false;
    return true;
}

/* Starts at the item's own position, so that sets written alike compare in linear time. */
static bool has_member(const Constant *set, const Constant *item, size_t start, Relation *related) {
    for (size_t step = 0; step < set->count; step++)
        if (related(set->items[(start + step) % set->count], item)) return true;
    return false;
}

static bool containers_related(const Constant *a, const Constant *b, Relation *related) {
    if (a->count != b->count) return false;
    if (a->kind == CONSTANT_TUPLE) return all_related(a->items, b->items, a->count, related);
    for (size_t index = 0; index < a->count; index++)
        if (!has_member(b, a->items[index], index, related)) return false;
    return true;
}

static bool texts_equal(const Text *a, const Text *b, size_t count) {
    for (size_t index = 0; index < count; index++)
        if (!text_equal(a[index], b[index])) return false;
    return true;
}

static bool code_same(const CodeUnit *a, const CodeUnit *b) {
    return a->first_line == b->first_line && text_equal(a->line_table, b->line_table) &&
           text_equal(a->name, b->name) && text_equal(a->qualified_name, b->qualified_name) &&
           a->flags == b->flags && a->argument_count == b->argument_count &&
           a->positional_only_count == b->positional_only_count &&
           a->keyword_only_count == b->keyword_only_count && a->stack_size == b->stack_size &&
           text_equal(a->bytecode, b->bytecode) && text_equal(a->filename, b->filename) &&
           text_equal(a->exception_table, b->exception_table) && a->name_count == b->name_count &&
           texts_equal(a->names, b->names, a->name_count) && a->local_count == b->local_count &&
           texts_equal(a->local_names, b->local_names, a->local_count) &&
           (!a->local_count || memcmp(a->local_kinds, b->local_kinds, a->local_count) == 0) &&
           a->constant_count == b->constant_count &&
           all_related(a->constants, b->constants, a->constant_count, constant_same);
}

static bool real_same(double a, double b) {
    return a == b && signbit(a) == signbit(b);
}

bool constant_same(const Constant *a, const Constant *b) {
    if (a == b) return true;
    if (a->kind != b->kind) return false;
    switch (a->kind) {
    case CONSTANT_BOOL:
    case CONSTANT_INT: return a->integer == b->integer;
    case CONSTANT_BIG_INT: return mpz_cmp(a->big, b->big) == 0;
    case CONSTANT_FLOAT: return real_same(a->real, b->real);
    case CONSTANT_COMPLEX:
        return real_same(a->complex_number.real, b->complex_number.real) &&
               real_same(a->complex_number.imag, b->complex_number.imag);
    case CONSTANT_STR:
    case CONSTANT_BYTES: return text_equal(a->text, b->text);
    case CONSTANT_TUPLE:
    case CONSTANT_FROZENSET: return containers_related(a, b, constant_same);
    case CONSTANT_CODE: return code_same(a->code, b->code);
    default: return true;
    }
}

static bool is_inexact(const Constant *constant) {
    return constant->kind == CONSTANT_FLOAT || constant->kind == CONSTANT_COMPLEX;
}

static bool is_small_int(const Constant *constant) {
    return constant->kind == CONSTANT_INT || constant->kind == CONSTANT_BOOL;
}

static Complex as_complex(const Constant *inexact) {
    return inexact->kind == CONSTANT_FLOAT ? (Complex){inexact->real, 0} : inexact->complex_number;
}

static bool equals_complex(const Constant *constant, Complex number) {
    if (is_inexact(constant))
        return as_complex(constant).real == number.real && as_complex(constant).imag == number.imag;
    if (number.imag != 0 || isnan(number.real)) return false;
    if (constant->kind == CONSTANT_BIG_INT) return mpz_cmp_d(constant->big, number.real) == 0;
    return is_small_int(constant) && (long double)constant->integer == number.real;
}

bool constant_equal(const Constant *a, const Constant *b) {
    if (is_inexact(b)) return equals_complex(a, as_complex(b));
    if (is_inexact(a)) return equals_complex(b, as_complex(a));
    if (is_small_int(a) && is_small_int(b)) return a->integer == b->integer;
    if (a->kind == b->kind && (a->kind == CONSTANT_TUPLE || a->kind == CONSTANT_FROZENSET))
        return containers_related(a, b, constant_equal);
    return constant_same(a, b);
}

static int64_t container_hash(const Constant *container) {
    bool is_tuple = container->kind == CONSTANT_TUPLE;
    uint64_t state = is_tuple ? HASH_TUPLE_START : 0;
    for (size_t index = 0; index < container->count; index++) {
        int64_t item = constant_hash(container->items[index]);
        state = is_tuple ? hash_tuple_add(state, item) : hash_set_add(state, item);
    }
    return is_tuple ? hash_tuple_finish(state, container->count)
                    : hash_set_finish(state, container->count);
}

int64_t constant_hash(const Constant *constant) {
    switch (constant->kind) {
    case CONSTANT_BOOL:
    case CONSTANT_INT: return hash_integer(constant->integer);
    case CONSTANT_BIG_INT: return hash_big(constant->big);
    case CONSTANT_FLOAT: return hash_real(constant->real);
    case CONSTANT_COMPLEX:
        return hash_complex(hash_real(constant->complex_number.real),
                            hash_real(constant->complex_number.imag));
    case CONSTANT_STR:
    case CONSTANT_BYTES: return (int64_t)text_hash(constant->text);
    case CONSTANT_TUPLE:
    case CONSTANT_FROZENSET: return container_hash(constant);
    case CONSTANT_CODE:
        return (int64_t)(text_hash(constant->code->line_table) ^ text_hash(constant->code->name)) ^
               constant->code->first_line;
    default: return HASH_NONE;
    }
}
