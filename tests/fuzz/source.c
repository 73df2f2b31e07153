/* Fuzzes the front end with source. The first byte chooses the options. Besides the sanitizers'
 * checks: a tolerant run fails exactly when a strict one does, and its tree reads back from JSON.
 */
#include <stdlib.h>

#include "lib/cst/json.h"
#include "pyast/parse.h"
#include "pytok/check.h"
#include "pytok/tokenizer.h"

static Arena arena;

static void check_reads_back(const Cst *tree, bool full) {
    Output output = {.descriptor = -1};
    cst_write_json(&output, &arena, tree, "t.py", full);
    Diagnostics diagnostics = {&arena};
    JsonStream stream = {buffer_text(&output.buffer)};
    /* A large tree has been flushed, and a deep one is beyond jansson. */
    json_t *root = output.error ? NULL : json_stream_next(&stream, &diagnostics);
    const Cst *copy = root ? cst_read_json(&diagnostics, token_is_well_formed, root) : NULL;
    if (root && !copy) abort();
    if (copy && !text_equal(copy->tokens->source.text, tree->tokens->source.text)) abort();
    buffer_free(&output.buffer);
}

static bool parses(Text bytes, GrammarOptions options, bool full) {
    Diagnostics diagnostics = {&arena};
    TokenList list = {0};
    if (!source_decode(&diagnostics, bytes, &(DecodeOptions){.file_name = "t.py"}, &list.source))
        return false;
    tokenize_all(&diagnostics, &list,
                 &(TokenizerOptions){.tolerant = options.tolerant,
                                     .is_fragment = options.mode != PARSE_EXEC});
    const Cst *tree = cst_parse(&diagnostics, &list, &options);
    if (options.tolerant && !tree) abort();
    if (options.tolerant && options.mode != PARSE_FUNC_TYPE) check_reads_back(tree, full);
    return !diagnostics.error;
}

static bool read_line(void *context, Text *line) {
    Text *rest = context;
    const char *end = memchr(rest->data, '\n', rest->length);
    *line = text_slice(*rest, 0, end ? (size_t)(end + 1 - rest->data) : rest->length);
    *rest = text_slice(*rest, line->length, rest->length);
    return line->length > 0;
}

static void tokenize_by_line(Text text) {
    Diagnostics diagnostics = {&arena};
    TokenList list = {.source.text = TEXT("")};
    TokenizerOptions options = {true, .lenient = true, .read_line = read_line, .context = &text};
    Tokenizer *tokenizer = tokenizer_new(&diagnostics, &list, &options);
    while (tokenizer_advance(tokenizer))
        continue;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    Text text = {(const char *)data + 1, size - 1};
    ParseMode mode = data[0] & 3;
    ParseOptions options = {.grammar = {mode, .allow_incomplete_input = data[0] & 4},
                            .type_comments = data[0] & 8,
                            .feature_version = data[0] & 16 ? 4 : 0};
    Diagnostics diagnostics = {&arena};
    if (!parse_source(&diagnostics, text, &options) && !diagnostics.error) abort();
    if (parses(text, (GrammarOptions){mode}, false) !=
        parses(text, (GrammarOptions){mode, .tolerant = true}, data[0] & 32))
        abort();
    tokenize_by_line(text);
    arena_free(&arena);
    return 0;
}
