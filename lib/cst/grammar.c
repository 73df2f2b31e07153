/* Each rule is a regular expression over symbols, compiled at first use into an automaton whose
 * states are the places where it names one. A rule has at most 63 of them, so a set of states is a
 * word, and matching takes one step for each child. */
#include "lib/cst/grammar.h"

#include <assert.h>

static const char grammar_text[] =
#include "lib/cst/grammar_text.h"
    ;

typedef struct Place {
    Symbol symbol;
    Text word; /* of a soft keyword, whose symbol is NAME */
    Places next;
} Place;

typedef struct Automaton {
    Place *places; /* the first stands for the start */
    int count;
    Places last;
    bool reaches[SYMBOL_COUNT]; /* through single children */
} Automaton;

#define FOR_EACH_PLACE(index, set)                                                                 \
    for (Places left_ = (set), index; left_ && (index = __builtin_ctzll(left_), 1);                \
         left_ &= left_ - 1)

static Automaton automata[SYMBOL_COUNT - TOKEN_SYMBOL_COUNT];
static Place all_places[1024];

/* Compiling */

typedef struct Fragment {
    Places first, last;
    bool may_be_empty;
} Fragment;

typedef struct Compiler {
    const char *cursor;
    Automaton *automaton;
} Compiler;

static char peek(Compiler *compiler) {
    compiler->cursor += strspn(compiler->cursor, " ");
    return *compiler->cursor;
}

static Text read_until(Compiler *compiler, const char *stops) {
    Text text = {compiler->cursor, strcspn(compiler->cursor, stops)};
    compiler->cursor += text.length;
    return text;
}

static Place read_symbol(Compiler *compiler) {
    Symbol symbol = 0;
    if (*compiler->cursor != '\'') {
        Text name = read_until(compiler, " :()[]*+\n");
        if (!cst_rule_from_name(name, &symbol)) token_type_from_name(name, &symbol);
        return (Place){symbol};
    }
    compiler->cursor++;
    Text spelling = read_until(compiler, "'");
    compiler->cursor++;
    while (symbol < TOKEN_SYMBOL_COUNT && !text_is(spelling, token_spelling(symbol)))
        symbol++;
    return symbol < TOKEN_SYMBOL_COUNT ? (Place){symbol} : (Place){TOKEN_NAME, spelling};
}

static void connect(Automaton *automaton, Places from, Places to) {
    FOR_EACH_PLACE (index, from)
        automaton->places[index].next |= to;
}

static Fragment compile_choice(Compiler *compiler);

static Fragment compile_item(Compiler *compiler) {
    Automaton *automaton = compiler->automaton;
    char opening = peek(compiler);
    Fragment item;
    if (opening == '(' || opening == '[') {
        compiler->cursor++;
        item = compile_choice(compiler);
        item.may_be_empty |= *compiler->cursor++ == ']';
    } else {
        assert(automaton->count < 64);
        assert(automaton->places + automaton->count < all_places + COUNT_OF(all_places));
        item = (Fragment){(Places)1 << automaton->count, (Places)1 << automaton->count};
        automaton->places[automaton->count++] = read_symbol(compiler);
    }
    if (*compiler->cursor == '*' || *compiler->cursor == '+') {
        connect(automaton, item.last, item.first);
        item.may_be_empty |= *compiler->cursor++ == '*';
    }
    return item;
}

static Fragment compile_sequence(Compiler *compiler) {
    Fragment all = {.may_be_empty = true};
    while (!strchr("|)]\n", peek(compiler))) {
        Fragment item = compile_item(compiler);
        connect(compiler->automaton, all.last, item.first);
        all = (Fragment){all.first | (all.may_be_empty ? item.first : 0),
                         item.last | (item.may_be_empty ? all.last : 0),
                         all.may_be_empty && item.may_be_empty};
    }
    return all;
}

static Fragment compile_choice(Compiler *compiler) {
    Fragment all = compile_sequence(compiler);
    while (peek(compiler) == '|') {
        compiler->cursor++;
        Fragment other = compile_sequence(compiler);
        all = (Fragment){all.first | other.first, all.last | other.last,
                         all.may_be_empty || other.may_be_empty};
    }
    return all;
}

static Automaton *automaton_of(Symbol rule) {
    return &automata[rule - TOKEN_SYMBOL_COUNT];
}

static Places only_children(const Automaton *automaton) {
    return automaton->places ? automaton->places[0].next & automaton->last : 0;
}

static void mark_reachable(Automaton *from, Symbol symbol) {
    if (from->reaches[symbol]) return;
    from->reaches[symbol] = true;
    if (symbol < TOKEN_SYMBOL_COUNT) return;
    const Automaton *automaton = automaton_of(symbol);
    FOR_EACH_PLACE (index, only_children(automaton))
        mark_reachable(from, automaton->places[index].symbol);
}

COLD static void compile_grammar(void) {
    Place *unused = all_places;
    for (Compiler compiler = {grammar_text}; *compiler.cursor++ == '\n';) {
        Automaton *automaton = compiler.automaton = automaton_of(read_symbol(&compiler).symbol);
        *automaton = (Automaton){unused, 1};
        compiler.cursor += strlen(":");
        Fragment whole = compile_choice(&compiler);
        automaton->places[0].next = whole.first;
        automaton->last = whole.last;
        unused += automaton->count;
    }
    for (int rule = TOKEN_SYMBOL_COUNT; rule < SYMBOL_COUNT; rule++)
        mark_reachable(automaton_of(rule), rule);
}

/* Matching */

static bool stands_for(Symbol named, Symbol actual) {
    return named < TOKEN_SYMBOL_COUNT ? named == actual : automaton_of(named)->reaches[actual];
}

static Places places_after(Symbol rule, Places places) {
    if (UNLIKELY(!automata[0].places)) compile_grammar();
    Places next = 0;
    FOR_EACH_PLACE (index, places)
        next |= automaton_of(rule)->places[index].next;
    return next;
}

Places grammar_step(Symbol rule, Places before, Symbol child, Text text) {
    Places fitting = 0;
    FOR_EACH_PLACE (index, places_after(rule, before)) {
        const Place *place = &automaton_of(rule)->places[index];
        if (stands_for(place->symbol, child) &&
            (!place->word.data || text_equal(place->word, text)))
            fitting |= (Places)1 << index;
    }
    return fitting;
}

Places grammar_endings(Symbol rule, Places places) {
    return places & automaton_of(rule)->last;
}

Places grammar_leading_to(Symbol rule, Places places, Places following) {
    Places leading = 0;
    FOR_EACH_PLACE (index, places)
        if (automaton_of(rule)->places[index].next & following & -following)
            leading |= (Places)1 << index;
    return leading;
}

Symbol grammar_symbol_at(Symbol rule, Places places) {
    return automaton_of(rule)->places[__builtin_ctzll(places)].symbol;
}

Symbol grammar_only_child(Symbol rule, Symbol descendant) {
    const Automaton *automaton = automaton_of(rule);
    FOR_EACH_PLACE (index, only_children(automaton))
        if (stands_for(automaton->places[index].symbol, descendant))
            return automaton->places[index].symbol;
    return descendant;
}

void grammar_describe_symbol(Buffer *out, Symbol symbol) {
    if (symbol < TOKEN_SYMBOL_COUNT && *token_spelling(symbol))
        buffer_format(out, "'%s'", token_spelling(symbol));
    else
        buffer_append_string(out, cst_symbol_name(symbol));
}

void grammar_describe_next(Buffer *out, Symbol rule, Places places) {
    bool is_listed[SYMBOL_COUNT] = {[TOKEN_TYPE_COMMENT] = true};
    const char *separator = "";
    FOR_EACH_PLACE (index, places_after(rule, places)) {
        const Place *place = &automaton_of(rule)->places[index];
        if (is_listed[place->symbol]) continue;
        is_listed[place->symbol] = true;
        buffer_append_string(out, separator);
        separator = " or ";
        if (place->word.data)
            buffer_format(out, "'%.*s'", TEXT_ARG(place->word));
        else
            grammar_describe_symbol(out, place->symbol);
    }
    if (grammar_endings(rule, places)) buffer_format(out, "%sno more children", separator);
}
