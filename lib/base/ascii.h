/* Classes of ASCII characters. Unlike those of <ctype.h>, they do not depend on the locale, and
 * take any char or code point. */
#pragma once

#include <stdbool.h>

enum { ASCII_CASE_BIT = 'a' - 'A', NOT_A_DIGIT = 36 };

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
    if (ascii_is_digit(c)) return (unsigned)(c - '0');
    return ascii_is_letter(c) ? (unsigned)(c | ASCII_CASE_BIT) - 'a' + 10 : NOT_A_DIGIT;
}
