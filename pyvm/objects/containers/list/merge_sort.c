/* The merge sort. It finds runs that are already in order, lengthens short ones by insertion, and
 * merges neighbours in the order of Munro and Wild's powersort. It stays within bounds whatever the
 * comparisons answer, so after one has raised it just finishes without asking again.
 *
 * Many shuffled records are first dealt out by the leading bits of their ranks, which leaves only
 * small groups to merge. */
#include "pyvm/objects/containers/list/merge_sort.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/containers/items.h"

enum {
    LONGEST_INSERTION = 64,
    /* Without keys to consult, a comparison costs less than the moves that insertion makes. */
    LONGEST_RANKED_INSERTION = 16,
    GALLOP_STREAK = 7,
};

typedef struct Sorter {
    SortRecord *scratch;
    const Value *keys;
    bool has_native_keys; /* to judge by the first */
    bool failed;
} Sorter;

/* Two instances of one built-in type, such as decimals, go straight to its slot. Nothing
 * can take the keys away during a sort, and asking such a slot a second time does not show. */
static NOINLINE int native_is_less(Value left, Value right) {
    const Type *type = type_of(left);
    if (type->flags & (TYPE_HEAP | TYPE_IS_TUPLE | TYPE_IS_LIST) || !has_type(right, type))
        return item_less(left, right);
    Value result = type->compare(left, right, RELATION_LESS);
    if (LIKELY(is_bool(result))) return result == TRUE;
    if (result == NOT_IMPLEMENTED) return item_less(left, right);
    OWNED Value held = result;
    return held ? value_truth(held) : -1;
}

static NOINLINE bool break_tie(Sorter *sorter, ssize_t left, ssize_t right) {
    if (sorter->failed) return false;
    Value first = sorter->keys[left], second = sorter->keys[right];
    int less = sorter->has_native_keys ? native_is_less(first, second) : item_less(first, second);
    sorter->failed = less < 0;
    return less > 0;
}

static ALWAYS_INLINE bool precedes(Sorter *sorter, const SortRecord *left,
                                   const SortRecord *right) {
    if (UNLIKELY((left->rank == right->rank) & (sorter->keys != NULL)))
        return break_tie(sorter, left->origin, right->origin);
    return left->rank < right->rank;
}

static void copy_records(SortRecord *target, const SortRecord *source, ssize_t count) {
    memmove(target, source, (size_t)count * sizeof(SortRecord));
}

/* Whether `record` goes before `pivot`, which comes after its equals if `after_equals`. */
static ALWAYS_INLINE bool goes_before(Sorter *sorter, const SortRecord *record,
                                      const SortRecord *pivot, bool after_equals) {
    return after_equals ? !precedes(sorter, pivot, record) : precedes(sorter, record, pivot);
}

/* How many of a run's records go before the pivot, given that it is between `low` and `high`. */
static ALWAYS_INLINE ssize_t bisect(Sorter *sorter, const SortRecord *run, ssize_t low,
                                    ssize_t high, const SortRecord *pivot, bool after_equals) {
    while (low < high) {
        ssize_t middle = (low + high) >> 1;
        bool before = goes_before(sorter, &run[middle], pivot, after_equals);
        low = before ? middle + 1 : low;
        high = before ? high : middle;
    }
    return low;
}

/* The same in time that grows with the logarithm of the answer. */
static ssize_t gallop(Sorter *sorter, const SortRecord *run, ssize_t count, const SortRecord *pivot,
                      bool after_equals) {
    ssize_t low = 0, probe = 0;
    while (probe < count && goes_before(sorter, &run[probe], pivot, after_equals)) {
        low = probe + 1;
        probe = 2 * probe + 1;
    }
    return bisect(sorter, run, low, probe < count ? probe : count, pivot, after_equals);
}

static void insert_into_run(Sorter *sorter, SortRecord *run, ssize_t sorted, ssize_t count) {
    for (; sorted < count; sorted++) {
        SortRecord pivot = run[sorted];
        ssize_t place = sorted;
        if (sorter->keys) {
            place = bisect(sorter, run, 0, sorted, &pivot, true);
            copy_records(run + place + 1, run + place, sorted - place);
        } else {
            for (; place > 0 && pivot.rank < run[place - 1].rank; place--)
                run[place] = run[place - 1];
        }
        run[place] = pivot;
    }
}

/* The length of the run at the start, which is turned around if it strictly descends. */
static ssize_t find_run(Sorter *sorter, SortRecord *records, ssize_t count) {
    if (count < 2) return count;
    bool descends = precedes(sorter, &records[1], &records[0]);
    ssize_t length = 2;
    while (length < count && precedes(sorter, &records[length], &records[length - 1]) == descends)
        length++;
    for (ssize_t low = 0, high = length - 1; descends && low < high; low++, high--) {
        SortRecord record = records[low];
        records[low] = records[high];
        records[high] = record;
    }
    return length;
}

typedef struct Merge {
    SortRecord *target, *left, *left_end, *right, *right_end;
} Merge;

/* Merges a record at a time, with no branch on the outcome, until one side has had a streak. */
static void merge_singly(Sorter *sorter, Merge *merge) {
    SortRecord *target = merge->target, *left = merge->left, *right = merge->right;
    const SortRecord *left_end = merge->left_end, *right_end = merge->right_end;
    const unsigned streak = (1U << (GALLOP_STREAK + 1)) - 1;
    unsigned history = 0x55555555;
    while (left < left_end && right < right_end && ((history + 1) & streak) > 1) {
        uintptr_t from_right = precedes(sorter, right, left);
        uintptr_t source = (uintptr_t)left ^ (((uintptr_t)left ^ (uintptr_t)right) & -from_right);
        *target++ = *(const SortRecord *)source;
        right += from_right;
        left += 1 - from_right;
        history = history << 1 | (unsigned)from_right;
    }
    merge->target = target;
    merge->left = left;
    merge->right = right;
}

/* Moves the records at the front of one side that go before the pivot, and counts them. */
static ssize_t move_stretch(Sorter *sorter, Merge *merge, SortRecord **side, const SortRecord *end,
                            const SortRecord *pivot) {
    ssize_t count = gallop(sorter, *side, end - *side, pivot, side == &merge->left);
    copy_records(merge->target, *side, count);
    merge->target += count;
    *side += count;
    return count;
}

static bool merge_is_open(const Merge *merge) {
    return merge->left < merge->left_end && merge->right < merge->right_end;
}

/* Merges a stretch at a time, for as long as the stretches are long. */
static void merge_stretches(Sorter *sorter, Merge *merge) {
    while (merge_is_open(merge)) {
        ssize_t lefts = move_stretch(sorter, merge, &merge->left, merge->left_end, merge->right);
        if (!merge_is_open(merge)) return;
        *merge->target++ = *merge->right++;
        ssize_t rights = move_stretch(sorter, merge, &merge->right, merge->right_end, merge->left);
        if (!merge_is_open(merge)) return;
        *merge->target++ = *merge->left++;
        if (lefts < GALLOP_STREAK && rights < GALLOP_STREAK) return;
    }
}

static void merge_runs(Sorter *sorter, SortRecord *start, SortRecord *middle, SortRecord *end) {
    start += gallop(sorter, start, middle - start, middle, true);
    if (start == middle) return;
    copy_records(sorter->scratch, start, middle - start);
    Merge merge = {start, sorter->scratch, sorter->scratch + (middle - start), middle, end};
    *merge.target++ = *merge.right++;
    while (merge_is_open(&merge)) {
        merge_singly(sorter, &merge);
        merge_stretches(sorter, &merge);
    }
    copy_records(merge.target, merge.left, merge.left_end - merge.left);
}

/* A length that divides the records into a power of two of nearly equal runs. */
static ssize_t shortest_run(ssize_t count, ssize_t limit) {
    bool has_remainder = false;
    for (; count >= limit; count >>= 1)
        has_remainder |= count & 1;
    return count + has_remainder;
}

/* How deep in a balanced tree over all the records the boundary between two runs lies. */
static int boundary_depth(ssize_t start, ssize_t middle, ssize_t end, uint64_t scale) {
    return __builtin_clzll(((uint64_t)(start + middle) * scale) ^
                           ((uint64_t)(middle + end) * scale));
}

static ssize_t next_run(Sorter *sorter, SortRecord *records, ssize_t count, ssize_t shortest) {
    ssize_t length = find_run(sorter, records, count);
    if (length >= shortest) return length;
    ssize_t wanted = shortest < count ? shortest : count;
    insert_into_run(sorter, records, length, wanted);
    return wanted;
}

static bool sort_by_merging(SortRecord *records, SortRecord *scratch, ssize_t count,
                            const Value *keys) {
    const uint32_t usual = TYPE_HEAP | TYPE_IS_STR | TYPE_IS_TUPLE | TYPE_IS_LIST;
    Sorter sorter = {scratch, keys, keys && !has_type_flag(keys[0], usual)};
    ssize_t shortest = shortest_run(count, keys ? LONGEST_INSERTION : LONGEST_RANKED_INSERTION);
    ssize_t start = 0, middle = next_run(&sorter, records, count, shortest);
    if (middle == count) return !sorter.failed;

    /* Depths strictly increase up the stack, so there are at most 64 runs on it. */
    struct {
        ssize_t start;
        int depth;
    } waiting[65];
    int height = 0;
    uint64_t scale = ((UINT64_C(1) << 62) + (uint64_t)count - 1) / (uint64_t)count;
    while (!sorter.failed) {
        ssize_t end = middle + next_run(&sorter, records + middle, count - middle, shortest);
        int depth = end == middle ? -1 : boundary_depth(start, middle, end, scale);
        while (height > 0 && waiting[height - 1].depth >= depth) {
            ssize_t earlier = waiting[--height].start;
            merge_runs(&sorter, records + earlier, records + start, records + middle);
            start = earlier;
        }
        if (end == middle) break;
        waiting[height].start = start;
        waiting[height++].depth = depth;
        start = middle;
        middle = end;
    }
    return !sorter.failed;
}

/* How the leading bits in which ranks differ are read as digits. */
typedef struct Radix {
    uint64_t least;
    int shift, digit_bits;
} Radix;

enum { FEWEST_FOR_RADIX = 200, MOST_DIGIT_BITS = 11 };

static ALWAYS_INLINE uint64_t leading_bits(const SortRecord *record, Radix radix) {
    return ((uint64_t)record->rank - radix.least) >> radix.shift;
}

/* False if the records are in long runs, which merging deals with faster. */
static bool choose_radix(const SortRecord *records, ssize_t count, Radix *radix) {
    int64_t least = records[0].rank, greatest = least;
    ssize_t rises = 0, falls = 0;
    for (ssize_t index = 1; index < count; index++) {
        int64_t rank = records[index].rank;
        rises += rank > records[index - 1].rank;
        falls += rank < records[index - 1].rank;
        least = rank < least ? rank : least;
        greatest = rank > greatest ? rank : greatest;
    }
    if (rises < count / 8 || falls < count / 8) return false;
    int bits = 64 - __builtin_clzll((uint64_t)greatest - (uint64_t)least);
    int digit_bits = count < 4096 ? 8 : MOST_DIGIT_BITS;
    *radix =
        (Radix){(uint64_t)least, bits > 2 * digit_bits ? bits - 2 * digit_bits : 0, digit_bits};
    return true;
}

/* A stable counting sort by the lowest digit of the leading bits. */
static NOINLINE void distribute(SortRecord *target, const SortRecord *source, ssize_t count,
                                Radix radix) {
    uint32_t places[1 << MOST_DIGIT_BITS], mask = (1U << radix.digit_bits) - 1;
    memset(places, 0, (mask + 1) * sizeof *places);
    for (ssize_t index = 0; index < count; index++)
        places[leading_bits(&source[index], radix) & mask]++;
    for (uint32_t digit = 0, total = 0; digit <= mask; digit++) {
        total += places[digit];
        places[digit] = total - places[digit];
    }
    for (ssize_t index = 0; index < count; index++)
        target[places[leading_bits(&source[index], radix) & mask]++] = source[index];
}

/* Each level of recursion uses up 16 bits of the ranks or more. */
bool merge_sort(SortRecord *records, SortRecord *scratch, ssize_t count, const Value *keys) {
    Radix radix;
    if (count < FEWEST_FOR_RADIX || count > UINT32_MAX || !choose_radix(records, count, &radix))
        return sort_by_merging(records, scratch, count, keys);
    distribute(scratch, records, count, radix);
    distribute(records, scratch, count,
               (Radix){radix.least, radix.shift + radix.digit_bits, radix.digit_bits});
    if (radix.shift == 0 && !keys) return true;
    for (ssize_t start = 0, end; start < count; start = end) {
        uint64_t bits = leading_bits(&records[start], radix);
        for (end = start + 1; end < count && leading_bits(&records[end], radix) == bits;)
            end++;
        if (end - start > 1 && !merge_sort(records + start, scratch, end - start, keys))
            return false;
    }
    return true;
}
