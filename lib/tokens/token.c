/* The names and spellings of token symbols. */
#include "lib/tokens/token.h"

static const char *const type_names[] = {
#define X(name, spelling) #name,
    TOKEN_TYPES(X)
#undef X
};

static const struct {
    char text[9];
    uint8_t length;
} spellings[] = {
#define X(name, spelling) {spelling, sizeof spelling - 1},
    TOKEN_TYPES(X) KEYWORDS(X)
#undef X
};

const char *token_type_name(Symbol type) {
    return type_names[type];
}

bool token_type_from_name(Text name, Symbol *type) {
    for (*type = 0; *type < TOKEN_TYPE_COUNT; ++*type) {
        const char *candidate = type_names[*type];
        if (name.length > 0 && candidate[0] == name.data[0] && text_is(name, candidate))
            return true;
    }
    return false;
}

const char *token_spelling(Symbol symbol) {
    return spellings[symbol].text;
}

/* An open-addressed table, sparse enough that most names miss at the first probe. */
static Symbol keyword_slots[256];

static uint8_t keyword_hash(Text name) {
    return (uint8_t)(name.data[0] * 7 + name.data[name.length - 1] * 29 + name.length * 3);
}

__attribute__((constructor)) static void fill_keyword_slots(void) {
    for (int keyword = TOKEN_TYPE_COUNT; keyword < TOKEN_SYMBOL_COUNT; keyword++) {
        uint8_t slot = keyword_hash((Text){spellings[keyword].text, spellings[keyword].length});
        while (keyword_slots[slot])
            slot++;
        keyword_slots[slot] = keyword;
    }
}

Symbol token_keyword(Text name) {
    for (uint8_t slot = keyword_hash(name); keyword_slots[slot]; slot++) {
        Symbol keyword = keyword_slots[slot];
        if (text_equal(name, (Text){spellings[keyword].text, spellings[keyword].length}))
            return keyword;
    }
    return TOKEN_NAME;
}
