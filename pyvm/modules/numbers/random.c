/* The _random module: the Mersenne Twister, MT19937, as Matsumoto and Nishimura define it. */
#include "pyvm/modules/system/posix/posix.h"
#include "pyvm/objects/numbers/limbs.h"

enum { WORD_COUNT = 624, MIDDLE_WORD = 397, WORD_BITS = 32 };

typedef struct Twister {
    Object header;
    int position;
    uint32_t words[WORD_COUNT];
} Twister;

static Twister *as_twister(Value value) {
    return (Twister *)value;
}

static ALWAYS_INLINE uint32_t twisted(uint32_t word, uint32_t next, uint32_t middle) {
    uint32_t joined = (word & 0x80000000U) | (next & 0x7FFFFFFFU);
    return middle ^ joined >> 1 ^ (-(next & 1) & 0x9908B0DFU);
}

static NOINLINE void twist(Twister *self) {
    uint32_t *words = self->words;
    for (int i = 0; i < WORD_COUNT - MIDDLE_WORD; i++)
        words[i] = twisted(words[i], words[i + 1], words[i + MIDDLE_WORD]);
    for (int i = WORD_COUNT - MIDDLE_WORD; i < WORD_COUNT - 1; i++)
        words[i] = twisted(words[i], words[i + 1], words[i + MIDDLE_WORD - WORD_COUNT]);
    words[WORD_COUNT - 1] = twisted(words[WORD_COUNT - 1], words[0], words[MIDDLE_WORD - 1]);
    self->position = 0;
}

static ALWAYS_INLINE uint32_t next_word(Twister *self) {
    if (UNLIKELY(self->position >= WORD_COUNT)) twist(self);
    uint32_t word = self->words[self->position++];
    word ^= word >> 11;
    word ^= word << 7 & 0x9D2C5680U;
    word ^= word << 15 & 0xEFC60000U;
    return word ^ word >> 18;
}

static uint32_t scrambled(uint32_t word, uint32_t factor) {
    return (word ^ word >> 30) * factor;
}

/* The first word always mirrors the last. */
static int step_seeding(uint32_t *words, int position) {
    if (++position < WORD_COUNT) return position;
    words[0] = words[WORD_COUNT - 1];
    return 1;
}

/* The key is `length` words, two to a limb and the lowest first. */
static void seed_with_key(Twister *self, const mp_limb_t *key, size_t length) {
    uint32_t *words = self->words;
    words[0] = 19650218;
    for (uint32_t i = 1; i < WORD_COUNT; i++)
        words[i] = scrambled(words[i - 1], 1812433253) + i;
    int at = 1;
    for (size_t round = 0; round < length || round < WORD_COUNT;
         round++, at = step_seeding(words, at)) {
        size_t index = round % length;
        uint32_t key_word = (uint32_t)(key[index / 2] >> index % 2 * WORD_BITS);
        words[at] = (words[at] ^ scrambled(words[at - 1], 1664525)) + key_word + (uint32_t)index;
    }
    for (int round = 1; round < WORD_COUNT; round++, at = step_seeding(words, at))
        words[at] = (words[at] ^ scrambled(words[at - 1], 1566083941)) - (uint32_t)at;
    words[0] = 0x80000000U;
    self->position = WORD_COUNT;
}

static Value twister_seed(Value self, const Arg *args) {
    Value seed = args[0].value;
    if (seed == NONE) {
        mp_limb_t key[WORD_COUNT / 2];
        if (!system_fill_randomly(key, sizeof key)) return FAILURE;
        seed_with_key(as_twister(self), key, WORD_COUNT);
        return NONE;
    }
    int64_t hash = is_int(seed) ? 0 : value_hash(seed);
    OWNED Value number = hash == -1     ? NULL
                         : is_int(seed) ? retain(seed)
                                        : int_from_unsigned((uint64_t)hash);
    if (!number) return FAILURE;
    size_t bits = int_bit_length(number);
    seed_with_key(as_twister(self), LIMBS(number).data,
                  bits ? (bits + WORD_BITS - 1) / WORD_BITS : 1);
    return NONE;
}

static Value twister_random(Value self, const Arg *args) {
    uint64_t high = next_word(as_twister(self)) >> 5;
    return float_from((double)(int64_t)(high << 26 | next_word(as_twister(self)) >> 6) * 0x1p-53);
}

/* From 1 to 64 bits. Words fill it from the low end, and the last one gives its high bits. */
static ALWAYS_INLINE uint64_t next_bits(Twister *self, int64_t count) {
    if (count <= WORD_BITS) return next_word(self) >> (WORD_BITS - count);
    uint64_t low = next_word(self);
    return low | (uint64_t)(next_word(self) >> (LIMB_BITS - count)) << WORD_BITS;
}

static Value twister_getrandbits(Value self, const Arg *args) {
    int64_t count;
    if (!value_to_int64(args[0].value, &count)) return FAILURE;
    if (count <= 0)
        return count ? raise_error(ValueError, "number of bits must be non-negative")
                     : small_int(0);
    if (count <= LIMB_BITS) return int_from_unsigned(next_bits(as_twister(self), count));
    ssize_t limb_count = (count - 1) / LIMB_BITS + 1;
    BigInt *number = big_allocate((size_t)limb_count);
    if (!number) return FAILURE;
    for (ssize_t i = 0; i < limb_count; i++, count -= LIMB_BITS)
        number->limbs[i] = next_bits(as_twister(self), count < LIMB_BITS ? count : LIMB_BITS);
    return big_finish(number, limb_count, false);
}

static Value twister_getstate(Value self, const Arg *args) {
    Value state = tuple_new(WORD_COUNT + 1);
    if (!state) return FAILURE;
    for (int i = 0; i < WORD_COUNT; i++)
        tuple_items(state)[i] = small_int(as_twister(self)->words[i]);
    tuple_items(state)[WORD_COUNT] = small_int(as_twister(self)->position);
    return state;
}

static Value twister_setstate(Value self, const Arg *args) {
    Value state = args[0].value;
    if (!is_tuple(state)) return raise_error(TypeError, "state vector must be a tuple");
    if (tuple_length(state) != WORD_COUNT + 1)
        return raise_error(ValueError, "state vector is the wrong size");
    uint32_t words[WORD_COUNT];
    for (int i = 0; i < WORD_COUNT; i++) {
        uint64_t word;
        if (!value_to_uint64(tuple_peek(state, i), &word)) return FAILURE;
        words[i] = (uint32_t)word;
    }
    int64_t position;
    if (!value_to_int64(tuple_peek(state, WORD_COUNT), &position)) return FAILURE;
    if (position < 0 || position > WORD_COUNT) return raise_error(ValueError, "invalid state");
    memcpy(as_twister(self)->words, words, sizeof words);
    as_twister(self)->position = (int)position;
    return NONE;
}

static const NativeDef twister_methods[] = {
    EMPTY_NEW_METHOD,
    {"__init__(seed=None, /)", twister_seed},
    {"seed(n=None, /)", twister_seed,
     "Start the sequence that a value picks, or an unpredictable one."},
    {"random()", twister_random, "Return a float that is at least 0 and below 1."},
    {"getrandbits(k, /)", twister_getrandbits, "Return an int of k random bits."},
    {"getstate()", twister_getstate, "Return the generator's state, as a tuple."},
    {"setstate(state, /)", twister_setstate, "Go back to a state from getstate()."},
    {0},
};

DEFINE_TYPE(twister_type) = {
    TYPE_HEADER("_random.Random"),
    .doc = "A generator of pseudo-random numbers, not fit for cryptography.",
    .flags = TYPE_BASE,
    .size = sizeof(Twister),
    .methods = twister_methods,
};

DEFINE_MODULE(random) = {
    .name = "_random",
    .doc = "The generator behind the random module.",
    .types = (Type *const[]){&twister_type, NULL},
};
