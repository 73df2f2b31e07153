/* The East Asian character tables. Each mapping is asked of iconv once, and remembered. */
#pragma once

#include "lib/encoding/mapper.h"
#include "pyvm/objects/text/builder.h"

/* clang-format off */
#define TABLES(X)                                                                                  \
    X(big5) X(big5hkscs) X(cp932) X(cp949) X(cp950) X(euc_jis_2004) X(euc_jisx0213) X(euc_jp)      \
    X(euc_kr) X(gb18030) X(gb2312) X(gbk) X(iso8859_7) X(johab) X(shift_jis) X(shift_jis_2004)     \
    X(shift_jisx0213)
/* clang-format on */

typedef enum {
#define X(name) TABLE_##name,
    TABLES(X)
#undef X
        TABLE_COUNT
} TableName;

/* Raises LookupError if this system's iconv lacks the table. The rest need it to be open. */
MUST_USE bool table_open(TableName name);

const Encoding *table_encoding(TableName name);

/* Appends what the sequence stands for, or returns false. */
bool table_decode(TableName name, uint32_t sequence, Builder *out);

/* These convert a batch from the start of the input, as far as its characters have been met before,
 * and return how much of it that was. */
int table_decode_known(TableName name, Text bytes, Builder *out);
int table_encode_known(TableName name, Span text, Builder *out);

/* The sequence of each 16-bit character that has been met and starts no pair; 0 for the others. */
const uint32_t *table_encoding_cache(TableName name);

typedef struct Encoded {
    uint32_t sequence; /* or NO_MAPPING */
    int taken;         /* 1 or 2 characters; 0 if the next character is needed to tell */
} Encoded;

/* Encodes the start of `text`, which is not empty. */
Encoded table_encode(TableName name, Span text, bool is_final);
