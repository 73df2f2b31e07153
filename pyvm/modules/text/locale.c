/* The _locale module: the C library's locales and message catalogues. */
#include <langinfo.h>
#include <libintl.h>
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <wchar.h>

#include "lib/unicode/utf8.h"
#include "pyvm/modules/system/calls.h"
#include "pyvm/objects/text/builder.h"

static Type *locale_error;

/* Text is in the encoding of its own category's locale, which LC_CTYPE need not share. */
static Value decode(const char *text, int category) {
    locale_t own =
        category == LC_CTYPE ? NULL : newlocale(LC_CTYPE_MASK, setlocale(category, NULL), NULL);
    const char *encoding = own ? nl_langinfo_l(CODESET, own) : nl_langinfo(CODESET);
    Value string = str_decode(text, (ssize_t)strlen(text), encoding, "surrogateescape");
    if (own) freelocale(own);
    return string;
}

static Value decode_text(const char *text, int category) {
    for (const char *letter = text; *letter; letter++)
        if ((uint8_t)*letter > INT8_MAX) return decode(text, category);
    return str_from(text);
}

static Value locale_setlocale(Value module, const Arg *args) {
    const char *name = setlocale(INT(0), args[1].text);
    if (name) return str_from_c_path(name);
    return raise_error(locale_error,
                       args[1].text ? "unsupported locale setting" : "locale query failed");
}

/* Its last item is the mark that ends it: 0 to repeat, CHAR_MAX to stop. */
static Value grouping_list(const char *grouping) {
    OWNED Value sizes = list_new(0);
    for (const char *size = grouping; sizes && *grouping; size++) {
        if (!list_append(sizes, small_int(*size))) return FAILURE;
        if (*size == 0 || *size == CHAR_MAX) break;
    }
    return take(&sizes);
}

/* clang-format off */
#define CONVENTIONS(TEXT, GROUPING, NUMBER)                                                        \
    TEXT(int_curr_symbol, LC_MONETARY) TEXT(currency_symbol, LC_MONETARY)                          \
    TEXT(mon_decimal_point, LC_MONETARY) TEXT(mon_thousands_sep, LC_MONETARY)                      \
    GROUPING(mon_grouping) TEXT(positive_sign, LC_MONETARY) TEXT(negative_sign, LC_MONETARY)       \
    NUMBER(int_frac_digits) NUMBER(frac_digits) NUMBER(p_cs_precedes) NUMBER(p_sep_by_space)       \
    NUMBER(n_cs_precedes) NUMBER(n_sep_by_space) NUMBER(p_sign_posn) NUMBER(n_sign_posn)           \
    TEXT(decimal_point, LC_NUMERIC) TEXT(thousands_sep, LC_NUMERIC) GROUPING(grouping)
/* clang-format on */

static Value locale_localeconv(Value module, const Arg *args) {
    const struct lconv *source = localeconv();
    OWNED Value dict = dict_new();
#define ADD_TEXT(field, category)                                                                  \
    &&dict_set_steal(dict, NAME(field), decode_text(source->field, category))
#define ADD_GROUPING(field) &&dict_set_steal(dict, NAME(field), grouping_list(source->field))
#define ADD_NUMBER(field) &&dict_set(dict, NAME(field), small_int(source->field))
    return dict CONVENTIONS(ADD_TEXT, ADD_GROUPING, ADD_NUMBER) ? take(&dict) : FAILURE;
}

static wchar_t *to_wide(Value string) {
    FREED wchar_t *wide = memory_allocate_array((size_t)str_length(string) + 1, sizeof *wide);
    if (!wide) return NULL;
    for (ssize_t i = 0; i <= str_length(string); i++)
        wide[i] = (wchar_t)str_character(string, i);
    return wcslen(wide) == (size_t)str_length(string)
               ? take(&wide)
               : raise_error(ValueError, "embedded null character");
}

static Value locale_strcoll(Value module, const Arg *args) {
    FREED wchar_t *left = to_wide(args[0].value);
    FREED wchar_t *right = left ? to_wide(args[1].value) : NULL;
    return right ? small_int(wcscoll(left, right)) : FAILURE;
}

static Value locale_strxfrm(Value module, const Arg *args) {
    FREED wchar_t *text = to_wide(args[0].value);
    if (!text) return FAILURE;
    size_t length = wcsxfrm(NULL, text, 0);
    FREED wchar_t *key = memory_allocate_array(length + 1, sizeof *key);
    if (!key) return FAILURE;
    wcsxfrm(key, text, length + 1);
    STR_BUILDER(out);
    for (size_t i = 0; i < length; i++) {
        if ((uint32_t)key[i] >= UNICODE_LIMIT)
            return raise_error(ValueError, "character U+%x is not in range [U+0000; U+10ffff]",
                               key[i]);
        builder_append_character(&out, (uint32_t)key[i]);
    }
    return builder_finish(&out);
}

static const IntConstant items[] = {
    INT_CONSTANT(ABDAY_1),   INT_CONSTANT(ABDAY_2),     INT_CONSTANT(ABDAY_3),
    INT_CONSTANT(ABDAY_4),   INT_CONSTANT(ABDAY_5),     INT_CONSTANT(ABDAY_6),
    INT_CONSTANT(ABDAY_7),   INT_CONSTANT(ABMON_1),     INT_CONSTANT(ABMON_10),
    INT_CONSTANT(ABMON_11),  INT_CONSTANT(ABMON_12),    INT_CONSTANT(ABMON_2),
    INT_CONSTANT(ABMON_3),   INT_CONSTANT(ABMON_4),     INT_CONSTANT(ABMON_5),
    INT_CONSTANT(ABMON_6),   INT_CONSTANT(ABMON_7),     INT_CONSTANT(ABMON_8),
    INT_CONSTANT(ABMON_9),   INT_CONSTANT(ALT_DIGITS),  INT_CONSTANT(AM_STR),
    INT_CONSTANT(CODESET),   INT_CONSTANT(CRNCYSTR),    INT_CONSTANT(DAY_1),
    INT_CONSTANT(DAY_2),     INT_CONSTANT(DAY_3),       INT_CONSTANT(DAY_4),
    INT_CONSTANT(DAY_5),     INT_CONSTANT(DAY_6),       INT_CONSTANT(DAY_7),
    INT_CONSTANT(D_FMT),     INT_CONSTANT(D_T_FMT),     INT_CONSTANT(ERA),
    INT_CONSTANT(ERA_D_FMT), INT_CONSTANT(ERA_D_T_FMT), INT_CONSTANT(ERA_T_FMT),
    INT_CONSTANT(MON_1),     INT_CONSTANT(MON_10),      INT_CONSTANT(MON_11),
    INT_CONSTANT(MON_12),    INT_CONSTANT(MON_2),       INT_CONSTANT(MON_3),
    INT_CONSTANT(MON_4),     INT_CONSTANT(MON_5),       INT_CONSTANT(MON_6),
    INT_CONSTANT(MON_7),     INT_CONSTANT(MON_8),       INT_CONSTANT(MON_9),
    INT_CONSTANT(NOEXPR),    INT_CONSTANT(PM_STR),      INT_CONSTANT(RADIXCHAR),
    INT_CONSTANT(THOUSEP),   INT_CONSTANT(T_FMT),       INT_CONSTANT(T_FMT_AMPM),
    INT_CONSTANT(YESEXPR),   INT_CONSTANT(_DATE_FMT),   {0},
};

/* glibc separates the parts of these two with NULs, where POSIX has semicolons. */
static Value join_parts(const char *part, size_t most) {
    STR_BUILDER(out);
    for (size_t i = 0; i < most && *part; i++, part += strlen(part) + 1) {
        if (i) builder_append_character(&out, ';');
        if (!builder_append_steal(&out, decode_text(part, LC_TIME))) return FAILURE;
    }
    return builder_finish(&out);
}

static Value locale_nl_langinfo(Value module, const Arg *args) {
    const IntConstant *item = items;
    while (item->name && item->number != INT(0))
        item++;
    if (!item->name) return raise_error(ValueError, "unsupported langinfo constant");
    const char *text = nl_langinfo(INT(0));
    if (INT(0) == ALT_DIGITS) return join_parts(text, 100);
    if (INT(0) == ERA)
        return join_parts(text, (uint32_t)(uintptr_t)nl_langinfo(_NL_TIME_ERA_NUM_ENTRIES));
    return decode_text(text, _NL_ITEM_CATEGORY(INT(0)));
}

static Value text_or_none(const char *text) {
    return text ? decode_text(text, LC_CTYPE) : NONE;
}

static Value locale_bindtextdomain(Value module, const Arg *args) {
    if (!*args[0].text) return raise_error(ValueError, "domain must be a non-empty string");
    const char *folder = bindtextdomain(args[0].text, args[1].text);
    return folder ? str_from_c_path(folder) : raise_os_error(NULL, NULL);
}

#define ONE_LINERS(X)                                                                              \
    X(getencoding, "()", str_from(nl_langinfo(CODESET)), "Name the locale's encoding.")            \
    X(gettext, "(msg: text, /)", text_or_none(gettext(args[0].text)), "Translate a message.")      \
    X(dgettext, "(domain: text?, msg: text, /)",                                                   \
      text_or_none(dgettext(args[0].text, args[1].text)), "Translate a message of a domain.")      \
    X(dcgettext, "(domain: text?, msg: text, category: int32, /)",                                 \
      text_or_none(dcgettext(args[0].text, args[1].text, INT(2))),                                 \
      "Translate a message of a domain, by a category's locale.")                                  \
    X(textdomain, "(domain: text?, /)", text_or_none(textdomain(args[0].text)),                    \
      "Set the default domain, and return it.")                                                    \
    X(bind_textdomain_codeset, "(domain: text, codeset: text?)",                                   \
      text_or_none(bind_textdomain_codeset(args[0].text, args[1].text)),                           \
      "Set the encoding of a domain's translations, and return it.")

ONE_LINERS(ONE_LINE_BODY)

static const NativeDef functions[] = {
    {"setlocale(category: int32, locale: text? = None, /)", locale_setlocale,
     "Set a category's locale if one is given, and return its name."},
    {"localeconv()", locale_localeconv, "Return the conventions for numbers and money."},
    {"strcoll(os1: str, os2: str, /)", locale_strcoll,
     "Compare two strings in the locale's order."},
    {"strxfrm(string: str, /)", locale_strxfrm, "Return a key that sorts in the locale's order."},
    {"nl_langinfo(key: int32, /)", locale_nl_langinfo, "Return an item of the locale."},
    {"bindtextdomain(domain: text, dir: path?, /)", locale_bindtextdomain,
     "Set the folder of a domain's catalogues, and return it."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};

static const IntConstant constants[] = {
    INT_CONSTANT(LC_ALL),      INT_CONSTANT(LC_COLLATE),  INT_CONSTANT(LC_CTYPE),
    INT_CONSTANT(LC_MESSAGES), INT_CONSTANT(LC_MONETARY), INT_CONSTANT(LC_NUMERIC),
    INT_CONSTANT(LC_TIME),     INT_CONSTANT(CHAR_MAX),    {0},
};

static bool initialize(Value module) {
    return module_add_exception(module, &locale_error, "locale.Error", Exception, NULL) &&
           module_add_constants(module, items);
}

DEFINE_MODULE(locale) = {
    .name = "_locale",
    .doc = "The C library's locales.",
    .functions = functions,
    .constants = constants,
    .initialize = initialize,
};
