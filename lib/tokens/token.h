/* Tokens. A token is a range of its source's text, so what lies between two tokens is the prefix of
 * the second, and nothing of the source is lost.
 *
 * Token types, keywords and the grammar's rules share one space of symbols, so that the parser
 * decides with a single switch. To the outside a keyword is a NAME. */
#pragma once

#include "lib/base/ascii.h"
#include "lib/base/text.h"

/* In the order of Python's `token` module, whose numbers these are. */
#define TOKEN_TYPES(X)                                                                             \
    X(ENDMARKER, "")                                                                               \
    X(NAME, "")                                                                                    \
    X(NUMBER, "")                                                                                  \
    X(STRING, "")                                                                                  \
    X(NEWLINE, "")                                                                                 \
    X(INDENT, "")                                                                                  \
    X(DEDENT, "")                                                                                  \
    X(LPAR, "(")                                                                                   \
    X(RPAR, ")")                                                                                   \
    X(LSQB, "[")                                                                                   \
    X(RSQB, "]")                                                                                   \
    X(COLON, ":")                                                                                  \
    X(COMMA, ",")                                                                                  \
    X(SEMI, ";")                                                                                   \
    X(PLUS, "+")                                                                                   \
    X(MINUS, "-")                                                                                  \
    X(STAR, "*")                                                                                   \
    X(SLASH, "/")                                                                                  \
    X(VBAR, "|")                                                                                   \
    X(AMPER, "&")                                                                                  \
    X(LESS, "<")                                                                                   \
    X(GREATER, ">")                                                                                \
    X(EQUAL, "=")                                                                                  \
    X(DOT, ".")                                                                                    \
    X(PERCENT, "%")                                                                                \
    X(LBRACE, "{")                                                                                 \
    X(RBRACE, "}")                                                                                 \
    X(EQEQUAL, "==")                                                                               \
    X(NOTEQUAL, "!=")                                                                              \
    X(LESSEQUAL, "<=")                                                                             \
    X(GREATEREQUAL, ">=")                                                                          \
    X(TILDE, "~")                                                                                  \
    X(CIRCUMFLEX, "^")                                                                             \
    X(LEFTSHIFT, "<<")                                                                             \
    X(RIGHTSHIFT, ">>")                                                                            \
    X(DOUBLESTAR, "**")                                                                            \
    X(PLUSEQUAL, "+=")                                                                             \
    X(MINEQUAL, "-=")                                                                              \
    X(STAREQUAL, "*=")                                                                             \
    X(SLASHEQUAL, "/=")                                                                            \
    X(PERCENTEQUAL, "%=")                                                                          \
    X(AMPEREQUAL, "&=")                                                                            \
    X(VBAREQUAL, "|=")                                                                             \
    X(CIRCUMFLEXEQUAL, "^=")                                                                       \
    X(LEFTSHIFTEQUAL, "<<=")                                                                       \
    X(RIGHTSHIFTEQUAL, ">>=")                                                                      \
    X(DOUBLESTAREQUAL, "**=")                                                                      \
    X(DOUBLESLASH, "//")                                                                           \
    X(DOUBLESLASHEQUAL, "//=")                                                                     \
    X(AT, "@")                                                                                     \
    X(ATEQUAL, "@=")                                                                               \
    X(RARROW, "->")                                                                                \
    X(ELLIPSIS, "...")                                                                             \
    X(COLONEQUAL, ":=")                                                                            \
    X(EXCLAMATION, "!")                                                                            \
    X(OP, "")                                                                                      \
    X(TYPE_IGNORE, "")                                                                             \
    X(TYPE_COMMENT, "")                                                                            \
    X(SOFT_KEYWORD, "")                                                                            \
    X(FSTRING_START, "")                                                                           \
    X(FSTRING_MIDDLE, "")                                                                          \
    X(FSTRING_END, "")                                                                             \
    X(COMMENT, "")                                                                                 \
    X(NL, "")                                                                                      \
    X(ERRORTOKEN, "")

#define KEYWORDS(X)                                                                                \
    X(FALSE, "False")                                                                              \
    X(NONE, "None")                                                                                \
    X(TRUE, "True")                                                                                \
    X(AND, "and")                                                                                  \
    X(AS, "as")                                                                                    \
    X(ASSERT, "assert")                                                                            \
    X(ASYNC, "async")                                                                              \
    X(AWAIT, "await")                                                                              \
    X(BREAK, "break")                                                                              \
    X(CLASS, "class")                                                                              \
    X(CONTINUE, "continue")                                                                        \
    X(DEF, "def")                                                                                  \
    X(DEL, "del")                                                                                  \
    X(ELIF, "elif")                                                                                \
    X(ELSE, "else")                                                                                \
    X(EXCEPT, "except")                                                                            \
    X(FINALLY, "finally")                                                                          \
    X(FOR, "for")                                                                                  \
    X(FROM, "from")                                                                                \
    X(GLOBAL, "global")                                                                            \
    X(IF, "if")                                                                                    \
    X(IMPORT, "import")                                                                            \
    X(IN, "in")                                                                                    \
    X(IS, "is")                                                                                    \
    X(LAMBDA, "lambda")                                                                            \
    X(NONLOCAL, "nonlocal")                                                                        \
    X(NOT, "not")                                                                                  \
    X(OR, "or")                                                                                    \
    X(PASS, "pass")                                                                                \
    X(RAISE, "raise")                                                                              \
    X(RETURN, "return")                                                                            \
    X(TRY, "try")                                                                                  \
    X(WHILE, "while")                                                                              \
    X(WITH, "with")                                                                                \
    X(YIELD, "yield")

typedef uint8_t Symbol;

enum {
#define X(name, spelling) TOKEN_##name,
    TOKEN_TYPES(X)
#undef X
#define X(name, spelling) KEYWORD_##name,
        KEYWORDS(X)
#undef X
            TOKEN_SYMBOL_COUNT,
    TOKEN_TYPE_COUNT = TOKEN_ERRORTOKEN + 1,
};

/* Python's own limits. No token list goes beyond them. */
enum { MAX_BRACKET_DEPTH = 200, MAX_INDENT_DEPTH = 100 };

typedef struct Token {
    Symbol symbol;
    uint8_t depth;       /* of the brackets that are open after it */
    bool is_wide;        /* a NAME that is not ASCII, and so needs normalizing */
    uint32_t line;       /* where it starts, from 1 */
    uint32_t start, end; /* byte offsets in the text */
} Token;

static inline bool token_is_keyword(const Token *token) {
    return token->symbol >= TOKEN_TYPE_COUNT;
}

/* The type as Python's `tokenize` knows it. */
static inline Symbol token_type(const Token *token) {
    return token_is_keyword(token) ? TOKEN_NAME : token->symbol;
}

static inline bool symbol_is_operator(Symbol symbol) {
    return symbol >= TOKEN_LPAR && symbol <= TOKEN_OP;
}

static inline bool symbol_opens_bracket(Symbol symbol) {
    return symbol == TOKEN_LPAR || symbol == TOKEN_LSQB || symbol == TOKEN_LBRACE;
}

static inline bool symbol_closes_bracket(Symbol symbol) {
    return symbol == TOKEN_RPAR || symbol == TOKEN_RSQB || symbol == TOKEN_RBRACE;
}

/* Comments and the ends of blank or continued lines, which the grammar never sees. */
static inline bool symbol_is_trivia(Symbol symbol) {
    return symbol == TOKEN_COMMENT || symbol == TOKEN_NL || symbol == TOKEN_TYPE_IGNORE;
}

const char *token_type_name(Symbol type);

/* Returns false if no type has that name. */
bool token_type_from_name(Text name, Symbol *type);

/* How an operator or keyword is written; "" for other symbols. */
const char *token_spelling(Symbol symbol);

/* The keyword that the non-empty `name` spells, or TOKEN_NAME. */
Symbol token_keyword(Text name);

/* What the letters before a string's quote say. */
typedef struct StringPrefix {
    bool is_raw, is_bytes, is_formatted;
    uint8_t length;
} StringPrefix;

/* Reads up to the first quote, or to the end. */
static inline StringPrefix string_prefix(Text literal) {
    StringPrefix prefix = {0};
    for (; prefix.length < literal.length && literal.data[prefix.length] >= 'A'; prefix.length++) {
        int letter = ascii_to_lower(literal.data[prefix.length]);
        prefix.is_raw |= letter == 'r';
        prefix.is_bytes |= letter == 'b';
        prefix.is_formatted |= letter == 'f';
    }
    return prefix;
}
