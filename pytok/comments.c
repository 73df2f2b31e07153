/* Comments, and the type comments among them. */
#include "pytok/scanner.h"

static const char *skip_blanks(const char *cursor) {
    while (*cursor == ' ' || *cursor == '\t')
        cursor++;
    return cursor;
}

static bool scan_type_comment(Tokenizer *tokenizer) {
    const char *start = skip_blanks(tokenizer->start + 1);
    if (!text_starts_with((Text){start, tokenizer->cursor - start}, TEXT("type:"))) return false;
    tokenizer->start = skip_blanks(start + strlen("type:"));
    const char *tag = tokenizer->start + strlen("ignore");
    if (text_starts_with((Text){tokenizer->start, tokenizer->cursor - tokenizer->start},
                         TEXT("ignore")) &&
        (*tag == '_' || !is_name_byte(*tag))) {
        Token token = {TOKEN_TYPE_IGNORE, .line = tokenizer->line, scanner_offset(tokenizer, tag),
                       scanner_offset(tokenizer, tokenizer->cursor)};
        VECTOR_PUSH(tokenizer->arena, &tokenizer->list->type_ignores, token);
    } else {
        scanner_emit(tokenizer, TOKEN_TYPE_COMMENT);
        tokenizer->line_is_blank = false;
    }
    return true;
}

void scan_comment(Tokenizer *tokenizer) {
    const char *end = tokenizer->cursor;
    while ((unsigned char)*end > '\r' || !is_line_end(*end)) /* one test for most bytes */
        end++;
    tokenizer->cursor = end;
    if (tokenizer->options.type_comments && scan_type_comment(tokenizer)) return;
    if (tokenizer->options.keep_trivia) scanner_emit(tokenizer, TOKEN_COMMENT);
}
