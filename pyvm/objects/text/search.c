/* Substring search.
 *
 * Sixteen places at a time, a filter finds the places where the needle's first and last characters
 * both fit, and only those are compared. If comparing costs more than a few steps for each place
 * passed, the two-way algorithm of Crochemore and Perrin takes over, which is always linear. */
#include "pyvm/objects/text/search.h"

#include "pyvm/objects/text/lanes.h"

typedef enum { FORWARD, BACKWARD } Direction;
typedef enum { FIRST, LAST, TOTAL } Goal;

static ALWAYS_INLINE uint32_t directed_at(Span span, Direction direction, ssize_t index) {
    return span_at(span, direction == FORWARD ? index : span.length - 1 - index);
}

typedef struct Factorization {
    ssize_t cut, period;
} Factorization;

/* Where the greatest suffix starts, under the usual order of characters or its opposite. */
static Factorization greatest_suffix(Span needle, Direction direction, bool opposite) {
    ssize_t best = 0, rival = 1, offset = 0, period = 1;
    while (rival + offset < needle.length) {
        uint32_t held = directed_at(needle, direction, best + offset);
        uint32_t next = directed_at(needle, direction, rival + offset);
        if (next == held) {
            if (++offset < period) continue;
            rival += period;
        } else if ((next < held) != opposite) {
            rival += offset + 1;
            period = rival - best;
        } else {
            best = rival++;
            period = 1;
        }
        offset = 0;
    }
    return (Factorization){best, period};
}

static bool has_period(Span needle, Direction direction, Factorization split) {
    for (ssize_t index = 0; index < split.cut; index++) {
        if (directed_at(needle, direction, index) !=
            directed_at(needle, direction, index + split.period))
            return false;
    }
    return true;
}

/* The result counts from the end that the search starts at. */
static NOINLINE ssize_t two_way(Span haystack, Span needle, Direction direction, ssize_t place) {
    Factorization usual = greatest_suffix(needle, direction, false);
    Factorization opposite = greatest_suffix(needle, direction, true);
    Factorization split = usual.cut > opposite.cut ? usual : opposite;
    ssize_t length = needle.length, cut = split.cut;
    bool periodic = has_period(needle, direction, split);
    ssize_t shift = periodic ? split.period : (cut > length - cut ? cut : length - cut) + 1;
    for (ssize_t known = 0; place + length <= haystack.length;) {
        ssize_t right = cut > known ? cut : known;
        while (right < length && directed_at(needle, direction, right) ==
                                     directed_at(haystack, direction, place + right))
            right++;
        if (right < length) {
            place += right - cut + 1;
            known = 0;
            continue;
        }
        ssize_t left = cut;
        while (left > known && directed_at(needle, direction, left - 1) ==
                                   directed_at(haystack, direction, place + left - 1))
            left--;
        if (left <= known) return place;
        place += shift;
        known = periodic ? length - shift : 0;
    }
    return -1;
}

/* A bit for each of the `count` places from `place` on where both ends fit. */
static ALWAYS_INLINE unsigned candidates(int width, const uint8_t *data, ssize_t place,
                                         ssize_t count, ssize_t reach, uint32_t first,
                                         uint32_t last) {
    if (count == LANES_SIZE) {
        Lanes parts[4];
#pragma GCC unroll 4
        for (int part = 0; part < width; part++) {
            const uint8_t *heads = data + place * width + part * LANES_SIZE;
            parts[part] = lanes_equal(width, lanes_load(heads), first) &
                          lanes_equal(width, lanes_load(heads + reach * width), last);
        }
        return lanes_mask(1, lanes_narrow(width, parts));
    }
    unsigned mask = 0;
    for (ssize_t index = 0; index < count; index++) {
        if (unit_read(data, width, place + index) == first &&
            unit_read(data, width, place + index + reach) == last)
            mask |= 1U << index;
    }
    return mask;
}

/* How many characters agree, given that the first does. */
static ALWAYS_INLINE ssize_t agreement(int width, Span haystack, ssize_t place, Span needle) {
    if (needle.length > LANES_SIZE)
        return span_common_prefix(span_slice(haystack, place, haystack.length), needle);
    ssize_t same = 1;
    while (same < needle.length &&
           unit_read(haystack.data, width, place + same) == span_at(needle, same))
        same++;
    return same;
}

/* Goes on with a search that the filter has made too slow, after `passed` places. */
static ALWAYS_INLINE ssize_t finish_two_way(Span haystack, Span needle, Goal goal, ssize_t passed) {
    ssize_t found = two_way(haystack, needle, goal == LAST ? BACKWARD : FORWARD, passed);
    if (goal == LAST) return found < 0 ? found : haystack.length - needle.length - found;
    if (goal == FIRST) return found;
    ssize_t total = 0;
    for (; found >= 0; total++)
        found = two_way(haystack, needle, FORWARD, found + needle.length);
    return total;
}

/* The last block overlaps the one before it, so that only a very short haystack is filtered a
 * character at a time. */
static ALWAYS_INLINE ssize_t search(int width, Span haystack, Span needle, Goal goal) {
    const ssize_t reach = needle.length - 1, places = haystack.length - reach;
    const ssize_t count = places < LANES_SIZE ? places : LANES_SIZE;
    const uint32_t first = span_at(needle, 0), last = span_at(needle, reach);
    if (width < 4 && (first | last) >> 8 * width % 32) return goal == TOTAL ? 0 : -1;
    ssize_t compared = 0, total = 0, counted_end = 0;
    for (ssize_t passed = 0; passed < places; passed += count) {
        if (passed > places - count) passed = places - count;
        ssize_t base = goal == LAST ? places - passed - count : passed;
        unsigned mask = candidates(width, haystack.data, base, count, reach, first, last);
        while (UNLIKELY(mask)) {
            int bit = goal == LAST ? 31 - __builtin_clz(mask) : __builtin_ctz(mask);
            ssize_t place = base + bit;
            mask ^= 1U << bit;
            if (goal == TOTAL && place < counted_end) continue;
            ssize_t same = agreement(width, haystack, place, needle);
            if (same == needle.length) {
                if (goal != TOTAL) return place;
                total++;
                counted_end = place + same;
            } else if ((compared += same) > 8 * (passed + needle.length)) {
                return total +
                       finish_two_way(haystack, needle, goal, goal == TOTAL ? place : passed);
            }
        }
    }
    return goal == TOTAL ? total : -1;
}

/* One character in wide text. The C library finds its low byte several times as fast as the filter
 * runs, so that takes over after each stretch without it. */
static ALWAYS_INLINE ssize_t search_by_leaps(int width, Span haystack, Span needle, Goal goal) {
    enum { STRETCH = 256 };
    const uint8_t low_byte = (uint8_t)span_at(needle, 0);
    for (ssize_t start = 0, end = haystack.length;;) {
        ssize_t near = end - start < STRETCH ? end - start : STRETCH;
        ssize_t from = goal == FIRST ? start : end - near;
        ssize_t found = search(width, span_slice(haystack, from, from + near), needle, goal);
        if (found >= 0) return from + found;
        if (near == end - start) return -1;
        const uint8_t *rest = haystack.data + (goal == FIRST ? start + near : start) * width;
        size_t size = (size_t)(end - start - near) * (size_t)width;
        const uint8_t *hit =
            goal == FIRST ? memchr(rest, low_byte, size) : memrchr(rest, low_byte, size);
        if (!hit) return -1;
        if (goal == FIRST)
            start = (hit - haystack.data) / width;
        else
            end = (hit - haystack.data) / width + 1;
    }
}

static ALWAYS_INLINE ssize_t search_for_one(int width, Span haystack, Span needle, Goal goal) {
    return width > 1 && needle.length == 1 ? search_by_leaps(width, haystack, needle, goal)
                                           : search(width, haystack, needle, goal);
}

ssize_t search_bytes(const uint8_t *text, ssize_t length, const uint8_t *part, ssize_t size) {
    return search(1, byte_span(text, length), byte_span(part, size), FIRST);
}

ssize_t search_bytes_backward(const uint8_t *text, ssize_t length, const uint8_t *part,
                              ssize_t size) {
    return search(1, byte_span(text, length), byte_span(part, size), LAST);
}

ssize_t search_any_widths(const Span *haystack, const Span *needle) {
    return BY_WIDTH(haystack->width, search_for_one, *haystack, *needle, FIRST);
}

ssize_t search_any_widths_backward(const Span *haystack, const Span *needle) {
    return BY_WIDTH(haystack->width, search_for_one, *haystack, *needle, LAST);
}

ssize_t search_and_count(const Span *haystack, const Span *needle) {
    return BY_WIDTH(haystack->width, search, *haystack, *needle, TOTAL);
}

/* Each byte of `totals` counts its own lane, and is emptied before it can overflow. */
static ALWAYS_INLINE ssize_t count_character(int width, Span haystack, uint32_t character) {
    if (width < 4 && character >> 8 * width % 32) return 0;
    ssize_t count = 0, index = 0;
    const ssize_t step = LANES_SIZE / width;
    while (index + step <= haystack.length) {
        Lanes totals = {0};
        for (int round = 0; round < 255 && index + step <= haystack.length; round++, index += step)
            totals -= lanes_equal(width, lanes_load(haystack.data + index * width), character);
        count += lanes_sum(totals) / width;
    }
    if (index > 0 && index < haystack.length) {
        Lanes last = lanes_load(haystack.data + (haystack.length - step) * width);
        unsigned mask = lanes_mask(width, lanes_equal(width, last, character));
        for (mask >>= (index + step - haystack.length) * width; mask; mask &= mask - 1)
            count++;
        return count;
    }
    for (; index < haystack.length; index++)
        count += unit_read(haystack.data, width, index) == character;
    return count;
}

ssize_t units_count(const uint8_t *data, ssize_t length, int width, uint32_t unit) {
    return BY_WIDTH(width, count_character, ((Span){data, length, (uint8_t)width}), unit);
}
