/* Hangul syllables are numbered by their three parts. */
#pragma once

enum {
    HANGUL_FIRST = 0xAC00,
    HANGUL_FIRST_LEAD = 0x1100,
    HANGUL_FIRST_VOWEL = 0x1161,
    HANGUL_NO_TAIL = 0x11A7,
    HANGUL_LEADS = 19,
    HANGUL_VOWELS = 21,
    HANGUL_TAILS = 28, /* with none */
    HANGUL_COUNT = HANGUL_LEADS * HANGUL_VOWELS * HANGUL_TAILS,
};
