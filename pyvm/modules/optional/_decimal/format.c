/* Decimals as text. A format that libmpdec lacks is left to the library's _pydecimal. */
#include "pyvm/modules/optional/_decimal/decimal.h"

Value decimal_to_text(const mpd_t *number, const DecimalContext *context, bool is_engineering) {
    if (!context) return FAILURE;
    char *text;
    mpd_ssize_t length =
        (is_engineering ? mpd_to_eng_size : mpd_to_sci_size)(&text, number, context->uses_capitals);
    if (length < 0) return raise_memory_error();
    Value string = str_from_ascii(text, length);
    mpd_free(text);
    return string;
}

Value decimal_str(Value self) {
    OWNED DecimalContext *context = context_current();
    return decimal_to_text(number_of(self), context, false);
}

Value decimal_repr(Value self) {
    OWNED Value text = decimal_str(self);
    return text ? str_printf("Decimal('%U')", text) : FAILURE;
}

static Value format_in_python(Value self, Value spec, DecimalContext *context) {
    OWNED Value module = import_module("_pydecimal");
    OWNED Value text = module ? decimal_str(self) : NULL;
    OWNED Value twin = text ? value_call_method(module, NAME(Decimal), ARGUMENTS(text)) : NULL;
    OWNED Value rounding = twin ? value_get_attribute(as_value(context), NAME(rounding)) : NULL;
    if (!rounding) return FAILURE;
    OWNED Value rules =
        value_call_method(module, NAME(Context),
                          ARGUMENTS(NONE, rounding, NONE, NONE, small_int(context->uses_capitals)));
    Value result = rules ? value_call_method(twin, NAME(__format__), ARGUMENTS(spec, rules)) : NULL;
    return !result && error_catch(ValueError) ? raise_error(ValueError, "invalid format string")
                                              : result;
}

static bool override_one(Value overrides, Value key, const char **field) {
    Value text = dict_peek_name(overrides, key);
    if (text && !is_str(text)) return raise_error(TypeError, "%U must be a str", key);
    return !text || (*field = str_utf8(text, NULL));
}

/* The spec then points into the dict's strings. */
static bool override_locale(mpd_spec_t *spec, Value overrides) {
    if (!is_dict(overrides)) return raise_error(TypeError, "optional argument must be a dict");
    return override_one(overrides, NAME(decimal_point), &spec->dot) &&
           override_one(overrides, NAME(thousands_sep), &spec->sep) &&
           override_one(overrides, NAME(grouping), &spec->grouping) &&
           (mpd_validate_lconv(spec) == 0 || raise_error(ValueError, "invalid override dict"));
}

/* Other characters from the locale may not be UTF-8. */
static bool has_ascii_separators(const mpd_spec_t *spec) {
    return (uint8_t)spec->dot[0] < 0x80 && (uint8_t)spec->sep[0] < 0x80;
}

Value decimal_format(Value self, const Arg *args) {
    OWNED DecimalContext *context = context_current();
    size_t length;
    const char *format = context ? str_utf8(args[0].value, &length) : NULL;
    if (!format) return FAILURE;
    if (length > 0 && format[length - 1] == 'N' &&
        !warn(DeprecationWarning, 1, "Format specifier 'N' is deprecated"))
        return FAILURE;
    mpd_spec_t spec;
    if (strlen(format) != length || !mpd_parse_fmt_str(&spec, format, context->uses_capitals) ||
        (!args[1].value && !has_ascii_separators(&spec)))
        return format_in_python(self, args[0].value, context);
    if (args[1].value && !override_locale(&spec, args[1].value)) return FAILURE;
    uint32_t status = 0;
    char *text = mpd_qformat_spec(number_of(self), &spec, &context->rules, &status);
    if (!text && status & MPD_Malloc_error) return raise_memory_error();
    if (!text)
        return raise_error(ValueError, "format specification exceeds internal limits of _decimal");
    Value string = str_from(text);
    mpd_free(text);
    return string;
}
