/* The tokenizer as a stage. When a parser follows, the faults are left for it to weigh. */
#include "pytok/stage.h"

#include "lib/tokens/json.h"
#include "pytok/check.h"
#include "pytok/decode.h"
#include "pytok/tokenizer.h"

static bool run(Job *job) {
    TokenList *list = job->data = ARENA_NEW(job->arena, TokenList);
    if (!source_decode(job->diagnostics, job->bytes, &(DecodeOptions){.file_name = job->file},
                       &list->source))
        return false;
    job->text = list->source.text;
    bool is_last_stage = job->wanted_form == FORM_TOKENS;
    tokenize_all(job->diagnostics, list,
                 &(TokenizerOptions){.keep_trivia = is_last_stage,
                                     .tolerant = job->settings->tolerant,
                                     .is_fragment = strcmp(job->settings->mode, "exec") != 0});
    for (size_t i = 0; is_last_stage && i < list->faults.count; i++)
        source_report(job->diagnostics, &list->faults.items[i].error);
    return !job->diagnostics->error || job->settings->tolerant;
}

static bool read_json(Job *job, json_t *root, JsonStream *rest) {
    TokenList *list = job->data =
        tokens_read_json(job->diagnostics, token_is_well_formed, root, rest);
    if (!list) return false;
    job->text = list->source.text;
    if (job->wanted_form > FORM_TOKENS) token_list_drop_trivia(list);
    return true;
}

const Stage PYTOK_STAGE = {FORM_TOKENS, TOKENS_FORMAT, NULL, run, read_json};
