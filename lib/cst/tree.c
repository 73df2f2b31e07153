/* The names of the grammar's rules. */
#include "lib/cst/tree.h"

static const char *const rule_names[] = {
#define X(constant, name) #name,
    CST_RULES(X)
#undef X
};

const char *cst_symbol_name(Symbol symbol) {
    if (symbol >= TOKEN_SYMBOL_COUNT) return rule_names[symbol - TOKEN_SYMBOL_COUNT];
    return token_type_name(symbol < TOKEN_TYPE_COUNT ? symbol : TOKEN_NAME);
}

bool cst_rule_from_name(Text name, Symbol *rule) {
    for (*rule = TOKEN_SYMBOL_COUNT; *rule < SYMBOL_COUNT; ++*rule) {
        const char *candidate = rule_names[*rule - TOKEN_SYMBOL_COUNT];
        if (name.length > 0 && candidate[0] == name.data[0] && text_is(name, candidate))
            return true;
    }
    return false;
}
