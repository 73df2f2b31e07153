/* Python's operators on constants. */
#include "lib/number/integer.h"
#include "lib/number/real.h"
#include "lib/unicode/utf8.h"
#include "pycomp/fold/fold.h"

/* Beyond these, working the value out when it is needed beats storing it. */
enum { MAX_BITS = 128, MAX_ITEMS = 256, MAX_NESTED_ITEMS = 1024, MAX_CHARACTERS = 4096 };

static bool is_word(const Constant *value) {
    return value->kind == CONSTANT_INT || value->kind == CONSTANT_BOOL;
}

static bool is_integer(const Constant *value) {
    return is_word(value) || value->kind == CONSTANT_BIG_INT;
}

static bool is_number(const Constant *value) {
    return is_integer(value) || value->kind == CONSTANT_FLOAT || value->kind == CONSTANT_COMPLEX;
}

static bool is_text(const Constant *value) {
    return value->kind == CONSTANT_STR || value->kind == CONSTANT_BYTES;
}

static bool to_complex(const Constant *value, Complex *result) {
    *result = (Complex){0};
    switch (value->kind) {
    case CONSTANT_COMPLEX: *result = value->complex_number; return true;
    case CONSTANT_FLOAT: result->real = value->real; return true;
    case CONSTANT_BIG_INT: return big_to_double(value->big, &result->real) == NUMBER_OK;
    default: result->real = (double)value->integer; return true;
    }
}

static const Constant *fold_complex(Arena *arena, AstKind op, Complex a, Complex b) {
    Complex result;
    NumberStatus status = NUMBER_OK;
    switch (op) {
    case AST_ADD: result = complex_add(a, b); break;
    case AST_SUB: result = complex_subtract(a, b); break;
    case AST_MULT: result = complex_multiply(a, b); break;
    case AST_DIV: status = complex_divide(a, b, &result); break;
    case AST_POW: status = complex_power(a, b, &result); break;
    default: return NULL;
    }
    return status == NUMBER_OK ? constant_complex(arena, result) : NULL;
}

static const Constant *fold_real_power(Arena *arena, double a, double b) {
    double result;
    NumberStatus status = real_power(a, b, &result);
    if (status == NUMBER_IS_COMPLEX)
        return fold_complex(arena, AST_POW, (Complex){a, 0}, (Complex){b, 0});
    return status == NUMBER_OK ? constant_float(arena, result) : NULL;
}

static const Constant *fold_real(Arena *arena, AstKind op, double a, double b) {
    switch (op) {
    case AST_ADD: return constant_float(arena, a + b);
    case AST_SUB: return constant_float(arena, a - b);
    case AST_MULT: return constant_float(arena, a * b);
    case AST_DIV: return b == 0 ? NULL : constant_float(arena, a / b);
    case AST_FLOOR_DIV: return b == 0 ? NULL : constant_float(arena, real_floor_divide(a, b));
    case AST_MOD: return b == 0 ? NULL : constant_float(arena, real_modulo(a, b));
    case AST_POW: return fold_real_power(arena, a, b);
    default: return NULL;
    }
}

static size_t bit_length(mpz_srcptr value) {
    return mpz_sgn(value) ? mpz_sizeinbase(value, 2) : 0;
}

static bool power_in_place(mpz_ptr a, mpz_srcptr b) {
    if (!mpz_fits_ulong_p(b)) return !mpz_sgn(a);
    unsigned long exponent = mpz_get_ui(b);
    if (exponent && bit_length(a) > MAX_BITS / exponent) return false;
    mpz_pow_ui(a, a, exponent);
    return true;
}

static bool shift_in_place(AstKind op, mpz_ptr a, mpz_srcptr b) {
    if (mpz_sgn(b) < 0) return false;
    if (!mpz_sgn(a) || !mpz_sgn(b)) return true;
    unsigned long distance = mpz_fits_ulong_p(b) ? mpz_get_ui(b) : ULONG_MAX;
    if (op == AST_RSHIFT) {
        mpz_fdiv_q_2exp(a, a, distance < bit_length(a) ? distance : bit_length(a));
        return true;
    }
    if (distance > MAX_BITS || bit_length(a) + distance > MAX_BITS) return false;
    mpz_mul_2exp(a, a, distance);
    return true;
}

static bool operate_in_place(AstKind op, mpz_ptr a, mpz_srcptr b) {
    switch (op) {
    case AST_ADD: mpz_add(a, a, b); return true;
    case AST_SUB: mpz_sub(a, a, b); return true;
    case AST_BIT_AND: mpz_and(a, a, b); return true;
    case AST_BIT_OR: mpz_ior(a, a, b); return true;
    case AST_BIT_XOR: mpz_xor(a, a, b); return true;
    case AST_MULT:
        if (mpz_sgn(a) && mpz_sgn(b) && bit_length(a) + bit_length(b) > MAX_BITS) return false;
        mpz_mul(a, a, b);
        return true;
    case AST_FLOOR_DIV:
    case AST_MOD:
        if (!mpz_sgn(b)) return false;
        (op == AST_MOD ? mpz_fdiv_r : mpz_fdiv_q)(a, a, b);
        return true;
    case AST_POW: return power_in_place(a, b);
    case AST_LSHIFT:
    case AST_RSHIFT: return shift_in_place(op, a, b);
    default: return false;
    }
}

static const Constant *fold_integers(Arena *arena, AstKind op, const Constant *left,
                                     const Constant *right) {
    mpz_t a, b;
    mpz_inits(a, b, NULL);
    constant_to_mpz(left, a);
    constant_to_mpz(right, b);
    bool keeps_bool = left->kind == CONSTANT_BOOL && right->kind == CONSTANT_BOOL &&
                      (op == AST_BIT_AND || op == AST_BIT_OR || op == AST_BIT_XOR);
    const Constant *result = NULL;
    double quotient;
    if (op == AST_DIV && big_true_divide(a, b, &quotient) == NUMBER_OK)
        result = constant_float(arena, quotient);
    else if (operate_in_place(op, a, b))
        result = keeps_bool ? constant_bool(mpz_sgn(a)) : constant_from_mpz(arena, a);
    mpz_clears(a, b, NULL);
    return result;
}

static bool is_negative(const Constant *integer) {
    return is_word(integer) ? integer->integer < 0 : mpz_sgn(integer->big) < 0;
}

static const Constant *fold_numbers(Arena *arena, AstKind op, const Constant *left,
                                    const Constant *right) {
    if (is_integer(left) && is_integer(right) && !(op == AST_POW && is_negative(right)))
        return fold_integers(arena, op, left, right);
    Complex a, b;
    if (!to_complex(left, &a) || !to_complex(right, &b)) return NULL;
    if (left->kind == CONSTANT_COMPLEX || right->kind == CONSTANT_COMPLEX)
        return fold_complex(arena, op, a, b);
    return fold_real(arena, op, a.real, b.real);
}

/* A sequence as memory: the bytes of a text, or the array of a tuple. */
static Text storage_of(const Constant *sequence) {
    if (is_text(sequence)) return sequence->text;
    return (Text){(const char *)sequence->items, sequence->count * sizeof(Constant *)};
}

static const Constant *sequence_from(Arena *arena, ConstantKind kind, Text storage) {
    if (kind == CONSTANT_STR) return constant_str(arena, storage);
    if (kind == CONSTANT_BYTES) return constant_bytes(arena, storage);
    return constant_tuple(arena, (const Constant *const *)storage.data,
                          storage.length / sizeof(Constant *));
}

static bool is_sequence(const Constant *value) {
    return is_text(value) || value->kind == CONSTANT_TUPLE;
}

static int64_t length_of(const Constant *sequence) {
    if (sequence->kind == CONSTANT_STR) return (int64_t)utf8_count(sequence->text);
    return (int64_t)(sequence->kind == CONSTANT_BYTES ? sequence->text.length : sequence->count);
}

/* What is left of `budget` after counting the items at all levels; negative if it ran out. */
static int64_t spend_on_items(const Constant *value, int64_t budget) {
    if (value->kind != CONSTANT_TUPLE) return budget;
    budget -= (int64_t)value->count;
    for (size_t i = 0; budget >= 0 && i < value->count; i++)
        budget = spend_on_items(value->items[i], budget);
    return budget;
}

static const Constant *fold_repetition(Arena *arena, const Constant *sequence, int64_t times) {
    int64_t length = length_of(sequence);
    if (!length) return sequence;
    if (times < 0 || times > (is_text(sequence) ? MAX_CHARACTERS : MAX_ITEMS) / length) return NULL;
    if (times && spend_on_items(sequence, MAX_NESTED_ITEMS / times) < 0) return NULL;
    Buffer storage = {.arena = arena};
    for (int64_t i = 0; i < times; i++)
        buffer_append_text(&storage, storage_of(sequence));
    return sequence_from(arena, sequence->kind, buffer_text(&storage));
}

/* If `left` is the last result, it grows in place, so that a long sum takes linear time. */
static const Constant *fold_concatenation(Compiler *compiler, const Constant *left,
                                          const Constant *right) {
    Buffer *sum = &compiler->concatenation;
    Text start = storage_of(left);
    if (!sum->data || start.data != sum->data || start.length != sum->length) {
        *sum = (Buffer){.arena = compiler->arena};
        buffer_append_text(sum, start);
    }
    buffer_append_text(sum, storage_of(right));
    return sequence_from(compiler->arena, left->kind, buffer_text(sum));
}

const Constant *fold_binary(Compiler *compiler, AstKind op, const Constant *left,
                            const Constant *right) {
    Arena *arena = compiler->arena;
    if (is_number(left) && is_number(right)) return fold_numbers(arena, op, left, right);
    if (op == AST_ADD && is_sequence(left) && left->kind == right->kind)
        return fold_concatenation(compiler, left, right);
    if (op == AST_MULT && is_sequence(left) && is_word(right))
        return fold_repetition(arena, left, right->integer);
    if (op == AST_MULT && is_word(left) && is_sequence(right))
        return fold_repetition(arena, right, left->integer);
    return NULL;
}

static const Constant *fold_negation(Arena *arena, const Constant *operand) {
    if (operand->kind == CONSTANT_FLOAT) return constant_float(arena, -operand->real);
    if (operand->kind == CONSTANT_COMPLEX) {
        Complex value = operand->complex_number;
        return constant_complex(arena, (Complex){-value.real, -value.imag});
    }
    if (is_word(operand) && operand->integer != INT64_MIN)
        return constant_int(arena, -operand->integer);
    return fold_integers(arena, AST_SUB, constant_int(arena, 0), operand);
}

const Constant *fold_unary(Arena *arena, AstKind op, const Constant *operand) {
    if (op == AST_NOT) return constant_bool(!constant_is_true(operand));
    if (!is_number(operand)) return NULL;
    if (op == AST_USUB) return fold_negation(arena, operand);
    if (op == AST_UADD) return is_word(operand) ? constant_int(arena, operand->integer) : operand;
    /* Inverting a bool gives a warning, which belongs to run time. */
    if (!is_integer(operand) || operand->kind == CONSTANT_BOOL) return NULL;
    return fold_integers(arena, AST_SUB, constant_int(arena, -1), operand);
}

const Constant *fold_subscript(Arena *arena, const Constant *sequence, const Constant *index) {
    if (!is_sequence(sequence) || !is_word(index)) return NULL;
    int64_t length = length_of(sequence);
    if (index->integer < -length || index->integer >= length) return NULL;
    size_t at = (size_t)(index->integer < 0 ? index->integer + length : index->integer);
    if (sequence->kind == CONSTANT_TUPLE) return sequence->items[at];
    Text text = sequence->text;
    if (sequence->kind == CONSTANT_BYTES) return constant_int(arena, (uint8_t)text.data[at]);
    return constant_str(arena, text_slice(text, utf8_offset(text, at), utf8_offset(text, at + 1)));
}
