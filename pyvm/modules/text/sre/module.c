/* _sre: the engine behind `re`. */
#include "pyvm/modules/text/sre/objects.h"

static uint32_t lower_of(Folding folding, const Arg *args) {
    uint32_t character = (uint32_t)args[0].integer;
    return character > CEILING_UNICODE ? character : fold_to_lower(folding, character);
}

static Value sre_ascii_tolower(Value module, const Arg *args) {
    return small_int((int32_t)lower_of(FOLD_ASCII, args));
}

static Value sre_unicode_tolower(Value module, const Arg *args) {
    return small_int((int32_t)lower_of(FOLD_UNICODE, args));
}

static Value sre_ascii_iscased(Value module, const Arg *args) {
    return bool_from(lower_of(FOLD_ASCII, args) - 'a' < 26);
}

static Value sre_unicode_iscased(Value module, const Arg *args) {
    uint32_t character = (uint32_t)args[0].integer;
    return bool_from(character <= CEILING_UNICODE &&
                     (fold_to_lower(FOLD_UNICODE, character) != character ||
                      fold_to_upper(FOLD_UNICODE, character) != character));
}

static Value sre_getcodesize(Value module, const Arg *args) {
    return small_int(sizeof(uint32_t));
}

static const NativeDef sre_functions[] = {
    {"compile(pattern, flags: int32, code: list, groups: index, groupindex: dict, indexgroup: "
     "tuple)",
     pattern_compile, "Make a pattern from compiled code."},
    {"template(pattern, items: list, /)", template_create,
     "Make a template from literals and group numbers."},
    {"getcodesize()", sre_getcodesize, "Return the size of a word of code, in bytes."},
    {"ascii_iscased(character: int32, /)", sre_ascii_iscased,
     "Tell whether it is an ASCII letter."},
    {"unicode_iscased(character: int32, /)", sre_unicode_iscased,
     "Tell whether it has another case."},
    {"ascii_tolower(character: int32, /)", sre_ascii_tolower, "Put an ASCII letter in lower case."},
    {"unicode_tolower(character: int32, /)", sre_unicode_tolower, "Put any letter in lower case."},
    {0},
};

static const IntConstant constants[] = {
    {"MAGIC", SRE_MAGIC},
    {"CODESIZE", sizeof(uint32_t)},
    {"MAXREPEAT", SRE_UNBOUNDED},
    {"MAXGROUPS", SRE_MAX_GROUPS},
    {0},
};

DEFINE_MODULE(sre) = {
    .name = "_sre",
    .doc = "The engine behind the re package.",
    .functions = sre_functions,
    .constants = constants,
};
