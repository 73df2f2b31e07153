/* The four normalization forms. */
#pragma once

#include "lib/base/buffer.h"

typedef enum NormalForm { UNICODE_NFD, UNICODE_NFC, UNICODE_NFKD, UNICODE_NFKC } NormalForm;

/* Text made only of characters that are stable in a form is in that form. */
bool unicode_is_stable(uint32_t c, NormalForm form);

/* Appends the normal form of `text`. */
void unicode_normalize(Buffer *out, Text text, NormalForm form);

/* The same, but leaves alone the characters that are newer than Unicode 3.2. */
void unicode_normalize_3_2(Buffer *out, Text text, NormalForm form);

/* Appends what unicodedata.decomposition() gives, such as "<compat> 0020 0308", or nothing. */
void unicode_append_decomposition(Buffer *out, uint32_t c);
