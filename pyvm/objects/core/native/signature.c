/* Reads the signature of a built-in function, and writes it out again for inspect. */
#include "pyvm/objects/core/native/signature.h"

#include <stdlib.h>

#include "lib/base/ascii.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/text/builder.h"

#define X(constant, annotation) annotation,
static const char *const annotations[] = {CONVERTERS(X)};
#undef X

const char *converter_annotation(Converter converter) {
    return annotations[converter];
}

static bool skip(const char **cursor, const char *token) {
    while (**cursor == ' ')
        ++*cursor;
    size_t length = strlen(token);
    if (strncmp(*cursor, token, length) != 0) return false;
    *cursor += length;
    return true;
}

static Text read_word(const char **cursor) {
    skip(cursor, "");
    const char *start = *cursor;
    while (ascii_is_alphanumeric(**cursor) || **cursor == '_')
        ++*cursor;
    return (Text){start, (size_t)(*cursor - start)};
}

static Text read_literal(const char **cursor) {
    skip(cursor, "");
    const char *start = *cursor;
    if (skip(cursor, "'") || skip(cursor, "b'")) {
        while (**cursor && *(*cursor)++ != '\'')
            if ((*cursor)[-1] == '\\') ++*cursor;
    } else if (!skip(cursor, "()")) {
        *cursor += strcspn(*cursor, ",) ");
    }
    return (Text){start, (size_t)(*cursor - start)};
}

static Value quoted_value(Text literal) {
    bool is_binary = literal.data[0] == 'b';
    FAMILY_BUILDER(out, is_binary ? FAMILY_BYTES : FAMILY_STR);
    for (size_t index = 1 + is_binary; index + 1 < literal.length; index++) {
        char letter = literal.data[index];
        if (letter == '\\') {
            letter = literal.data[++index];
            const char *escape = strchr("nrt0", letter);
            if (escape) letter = "\n\r\t\0"[strlen("nrt0") - strlen(escape)];
        }
        builder_append_character(&out, (uint8_t)letter);
    }
    return builder_finish(&out);
}

/* NULL, maybe with nothing raised, if it is not a literal. */
static Value literal_value(Text literal) {
    if (text_is(literal, "None")) return NONE;
    if (text_is(literal, "True")) return TRUE;
    if (text_is(literal, "False")) return FALSE;
    if (text_is(literal, "()")) return retain(EMPTY_TUPLE);
    if (text_is(literal, "MAX") || text_is(literal, "sys.maxsize")) return int_from(INT64_MAX);
    if (text_is(literal, "MIN")) return int_from(INT64_MIN);
    if (text_ends_with(literal, TEXT("'"))) return quoted_value(literal);
    char *end;
    bool is_octal = text_starts_with(literal, TEXT("0o"));
    int64_t integer = strtoll(literal.data + (is_octal ? 2 : 0), &end, is_octal ? 8 : 0);
    if (end == literal.data + literal.length) return int_from(integer);
    double real = strtod(literal.data, &end);
    return end == literal.data + literal.length ? float_from(real) : NULL;
}

/* The constant is kept for good, since the Arg may point into it. */
static bool literal_arg(Text literal, Converter converter, Arg *arg) {
    Value value = literal_value(literal);
    if (!value) return false;
    *arg = (Arg){0};
    if (converter <= CONVERTER_TYPE) {
        arg->value = value;
    } else if (converter == CONVERTER_BOOL) {
        arg->truth = value_truth(value) > 0;
    } else if (value == NONE) {
        return true;
    } else if (converter <= CONVERTER_FD) {
        return value_to_int64(value, &arg->integer);
    } else if (converter == CONVERTER_FLOAT) {
        return value_to_double(value, &arg->real);
    } else if (converter <= CONVERTER_PATH) {
        return is_str(value) && (arg->text = str_utf8(value, NULL));
    } else {
        BufferView *view = memory_allocate_zeroed(sizeof *view);
        return (arg->view = view) && view_acquire(value, view, VIEW_SIMPLE);
    }
    return true;
}

static bool read_annotation(const char **cursor, Parameter *parameter) {
    static const uint32_t kinds[COUNT_OF(annotations)] = {
        [CONVERTER_STR] = TYPE_IS_STR,   [CONVERTER_BYTES] = TYPE_IS_BYTES,
        [CONVERTER_INT] = TYPE_IS_INT,   [CONVERTER_TUPLE] = TYPE_IS_TUPLE,
        [CONVERTER_LIST] = TYPE_IS_LIST, [CONVERTER_DICT] = TYPE_IS_DICT,
        [CONVERTER_TYPE] = TYPE_IS_TYPE,
    };
    Text word = read_word(cursor);
    parameter->accepts_none = skip(cursor, "?");
    for (size_t converter = 0; converter < COUNT_OF(annotations); converter++) {
        if (!text_is(word, annotations[converter])) continue;
        parameter->converter = (uint8_t)converter;
        parameter->kind = kinds[converter];
        return true;
    }
    return false;
}

static bool read_default(const char **cursor, Parameter *parameter) {
    Text literal = parameter->default_text = read_literal(cursor);
    parameter->is_optional = true;
    if (skip(cursor, "->")) {
        if (skip(cursor, "?")) return true;
        if (!literal_arg(read_literal(cursor), parameter->converter, &parameter->fallback))
            return false;
        parameter->for_none = parameter->fallback;
    } else if (text_is(literal, "?") || (text_is(literal, "None") && parameter->accepts_none)) {
        return true;
    } else if (!literal_arg(literal, parameter->converter, &parameter->fallback)) {
        return false;
    }
    if (text_is(literal, "None") && parameter->converter != CONVERTER_ANY) {
        parameter->accepts_none = true;
        parameter->for_none = parameter->fallback;
    }
    return true;
}

static int next_place(const Signature *signature) {
    return signature->count + (signature->rest_place >= 0) + (signature->keywords_place >= 0);
}

static bool read_parameter(const char **cursor, Signature *signature, bool is_keyword_only) {
    Parameter *parameter = &signature->parameters[signature->count];
    parameter->place = (uint8_t)next_place(signature);
    parameter->name = read_word(cursor);
    if (parameter->name.length == 0 || parameter->place >= MOST_ARGS - 1) return false;
    if (skip(cursor, ":") && !read_annotation(cursor, parameter)) return false;
    if (skip(cursor, "=") && !read_default(cursor, parameter)) return false;
    signature->required |= (uint32_t)!parameter->is_optional << signature->count;
    signature->count++;
    if (!is_keyword_only) signature->positional_count = signature->count;
    if (!is_keyword_only && !parameter->is_optional) signature->required_count = signature->count;
    if (parameter->converter >= CONVERTER_PATH || (is_keyword_only && !parameter->is_optional))
        signature->is_simple = false;
    return true;
}

static bool read_parameters(const char *cursor, Signature *signature) {
    if (!skip(&cursor, "(")) return false;
    signature->is_unbound = skip(&cursor, "...");
    signature->is_opaque = signature->is_unbound && *cursor == ')';
    for (bool is_keyword_only = false; !skip(&cursor, ")"); skip(&cursor, ",")) {
        if (skip(&cursor, "/")) {
            signature->positional_only_count = signature->count;
        } else if (skip(&cursor, "**")) {
            signature->keywords_name = read_word(&cursor);
            signature->keywords_place = next_place(signature);
        } else if (skip(&cursor, "*")) {
            is_keyword_only = true;
            signature->rest_name = read_word(&cursor);
            if (signature->rest_name.length) signature->rest_place = next_place(signature);
        } else if (!read_parameter(&cursor, signature, is_keyword_only)) {
            return false;
        }
    }
    return true;
}

Signature *signature_parse(const char *text) {
    size_t most = 1;
    for (const char *letter = text; *letter; letter++)
        most += *letter == ',';
    FREED Signature *signature =
        memory_allocate_zeroed(sizeof(Signature) + most * sizeof(Parameter));
    if (!signature) return NULL;
    *signature = (Signature){.rest_place = -1, .keywords_place = -1, .is_simple = true};
    if (!read_parameters(text + strcspn(text, "("), signature))
        return error_pending() ? NULL : raise_error(SystemError, "malformed signature: %s", text);
    if (signature->is_unbound) signature->is_simple = false;
    return take(&signature);
}

static void show_item(Builder *out, const char *prefix, Text text) {
    if (out->length > 1) builder_append_ascii(out, ", ");
    builder_append_ascii(out, prefix);
    builder_append_text(out, text);
}

static void show_parameter(Builder *out, const Parameter *parameter) {
    show_item(out, "", parameter->name);
    if (!parameter->is_optional) return;
    Text shown = parameter->default_text;
    if (text_is(shown, "?")) shown = TEXT("<unrepresentable>");
    if (text_is(shown, "MAX")) shown = TEXT("sys.maxsize");
    builder_append_ascii(out, "=");
    builder_append_text(out, shown);
}

Value signature_show(const Signature *signature, const char *receiver) {
    STR_BUILDER(out);
    builder_append_ascii(&out, "(");
    if (receiver) builder_append_ascii(&out, receiver);
    for (int index = 0; index <= signature->count; index++) {
        if (index == signature->positional_only_count && out.length > 1)
            show_item(&out, "/", TEXT(""));
        if (index == signature->positional_count &&
            (signature->rest_place >= 0 || index < signature->count))
            show_item(&out, "*", signature->rest_name);
        if (index < signature->count) show_parameter(&out, &signature->parameters[index]);
    }
    if (signature->keywords_place >= 0) show_item(&out, "**", signature->keywords_name);
    if (signature->is_opaque) show_item(&out, "*", TEXT("args, **kwargs"));
    builder_append_ascii(&out, ")");
    return builder_finish(&out);
}
