/* Operations on a whole list of tokens. */
#include "lib/tokens/list.h"

void token_list_drop_trivia(TokenList *list) {
    size_t kept = 0;
    for (size_t i = 0; i < list->tokens.count; i++) {
        Token token = list->tokens.items[i];
        if (!symbol_is_trivia(token.symbol)) list->tokens.items[kept++] = token;
    }
    list->tokens.count = kept;
}
