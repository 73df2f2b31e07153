/* Classes of ASCII characters. Unlike those of <ctype.h>, they do not depend on the locale, and
 * take any char or code point. */
#pragma once

#include <stdbool.h>

enum { ASCII_CASE_BIT = 'a' - 'A', NOT_A_DIGIT = 255 };

#define HEX_DIGITS "0123456789abcdef"

static inline bool ascii_is_digit(int c) {
    return c >= '0' && c <= '9';
}

/* Whether `c` is the lower-case `letter`, or its capital. */
static inline bool ascii_matches(int c, char letter) {
    return (c | ASCII_CASE_BIT) == letter;
}

static inline bool ascii_is_letter(int c) {
    return (unsigned)(c | ASCII_CASE_BIT) - 'a' <= 'z' - 'a';
}

static inline bool ascii_is_alphanumeric(int c) {
    return ascii_is_letter(c) || ascii_is_digit(c);
}

static inline int ascii_to_lower(int c) {
    return c >= 'A' && c <= 'Z' ? c + ASCII_CASE_BIT : c;
}

static inline int ascii_to_upper(int c) {
    return c >= 'a' && c <= 'z' ? c - ASCII_CASE_BIT : c;
}

/* The value of a digit or letter in bases up to 36; otherwise NOT_A_DIGIT. */
static inline unsigned digit_value(char c) {
#define LETTERS                                                                                    \
    11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33,    \
        34, 35, 36
    static const unsigned char successors[256] = {
        ['0'] = 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, ['A'] = LETTERS, ['a'] = LETTERS};
#undef LETTERS
    return (unsigned char)(successors[(unsigned char)c] - 1);
}
