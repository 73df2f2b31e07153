/* Source decoding. UTF-8 is not copied. As in Python, only a file that is run must be valid UTF-8
 * throughout: elsewhere a comment may hold anything, and only names and strings are checked. */
#include "pytok/decode.h"

#include "lib/base/ascii.h"
#include "lib/encoding/encoding.h"
#include "lib/unicode/utf8.h"

#define UTF8 TEXT("utf-8")

/* Where Python places an error that concerns the whole input. */
#define WHOLE_SOURCE ((Span){0, -1, 0, 0})

static Text describe_failure(Arena *arena, const char *codec, Text bytes, Conversion failure) {
    if (failure.end == failure.start + 1)
        return text_format(arena, "'%s' codec can't decode byte 0x%02x in position %zu: %s", codec,
                           (unsigned char)bytes.data[failure.start], failure.start, failure.reason);
    return text_format(arena, "'%s' codec can't decode bytes in position %zu-%zu: %s", codec,
                       failure.start, failure.end - 1, failure.reason);
}

Text source_utf8_problem(Arena *arena, Text bytes) {
    Utf8Check check = utf8_check(bytes, false);
    if (check.problem == UTF8_VALID) return (Text){0};
    Conversion failure = {utf8_problem_reason(check.problem), check.start, check.end};
    return describe_failure(arena, "utf-8", bytes, failure);
}

static bool decode_with_built_in(void *context, Arena *arena, Text name, Text bytes, Text *result) {
    const Encoding *encoding = encoding_find(name);
    if (!encoding) {
        *result = text_format(arena, "unknown encoding: %s", name.data);
        return false;
    }
    Buffer text = {.arena = arena};
    Conversion conversion = encoding_decode(encoding, bytes, &text);
    *result = conversion.reason
                  ? describe_failure(arena, encoding_error_name(encoding), bytes, conversion)
                  : buffer_text(&text);
    return !conversion.reason;
}

/* The name after the first `coding:` or `coding=` that has one. */
static Text coding_in_comment(Text comment) {
    for (; comment.length > 0; comment = text_slice(comment, 1, comment.length)) {
        if (!text_starts_with(comment, TEXT("coding:")) &&
            !text_starts_with(comment, TEXT("coding=")))
            continue;
        Text rest = text_skip_any(text_slice(comment, strlen("coding:"), comment.length), " \t");
        size_t length = 0;
        while (length < rest.length && rest.data[length] > 0 &&
               (ascii_is_alphanumeric(rest.data[length]) || strchr("-_.", rest.data[length])))
            length++;
        if (length > 0) return text_slice(rest, 0, length);
    }
    return (Text){0};
}

/* A coding line is the first line, or the second if the first holds no code. */
static Text find_coding(Text bytes) {
    for (int number = 1; number <= 2; number++) {
        Text line = text_skip_any(text_take_line(&bytes), " \t\f");
        if (line.length > 0 && line.data[0] != '#') break;
        Text name = coding_in_comment(line);
        if (name.data) return name;
    }
    return (Text){0};
}

/* Whether `name` is `family`, perhaps with an editor's suffix as in "utf-8-unix". */
static bool is_of_family(Text name, const char *family) {
    size_t length = strlen(family);
    if (name.length < length) return false;
    for (size_t i = 0; i < length; i++)
        if ((name.data[i] == '_' ? '-' : ascii_to_lower(name.data[i])) != family[i]) return false;
    return name.length == length || name.data[length] == '-' || name.data[length] == '_';
}

static Text usual_name(Arena *arena, Text name) {
    if (is_of_family(name, "utf-8")) return UTF8;
    if (is_of_family(name, "latin-1") || is_of_family(name, "iso-8859-1") ||
        is_of_family(name, "iso-latin-1"))
        return TEXT("iso-8859-1");
    return text_copy(arena, name);
}

/* Gives the last error the line that holds the byte at `offset`, up to that byte. */
static bool blame_line(Diagnostics *diagnostics, Text bytes, size_t offset) {
    Source source = {.text = text_slice(bytes, 0, offset)};
    source_index_lines(diagnostics->arena, &source);
    int line = (int)source_line_at(&source, offset);
    diagnostics->last_error->span = (Span){line, 0, line, 0};
    source_quote_line(&source, diagnostics->arena, diagnostics->last_error, false);
    return false;
}

static bool looks_like_utf16(Text bytes) {
    if (text_starts_with(bytes, TEXT("\xFF\xFE")) || text_starts_with(bytes, TEXT("\xFE\xFF")))
        return true;
    return bytes.length >= 4 && !bytes.data[0] != !bytes.data[1] &&
           !bytes.data[0] == !bytes.data[2] && !bytes.data[1] == !bytes.data[3];
}

static bool check_no_nul(Diagnostics *diagnostics, Text bytes, const DecodeOptions *options) {
    const char *nul = memchr(bytes.data, 0, bytes.length);
    if (!nul) return true;
    if (!options->file_name)
        return diagnostics_error(diagnostics, DIAGNOSTIC_SYNTAX_ERROR, NO_SPAN,
                                 "source code string cannot contain null bytes");
    if (looks_like_utf16(bytes))
        return diagnostics_error(diagnostics, DIAGNOSTIC_SYNTAX_ERROR, NO_SPAN,
                                 "source code cannot contain null bytes: this looks like UTF-16, "
                                 "which Python does not read; save it as UTF-8");
    diagnostics_error(diagnostics, DIAGNOSTIC_SYNTAX_ERROR, NO_SPAN,
                      "source code cannot contain null bytes");
    return blame_line(diagnostics, bytes, nul - bytes.data);
}

static bool check_utf8_file(Diagnostics *diagnostics, Text bytes, const char *file_name,
                            bool is_declared) {
    Utf8Check check = utf8_check(bytes, false);
    if (check.problem == UTF8_VALID) return true;
    if (is_declared) {
        diagnostics_error(diagnostics, DIAGNOSTIC_SYNTAX_ERROR, NO_SPAN, "(unicode error) %s",
                          source_utf8_problem(diagnostics->arena, bytes).data);
        return blame_line(diagnostics, bytes, check.start);
    }
    Source source = {.text = bytes};
    source_index_lines(diagnostics->arena, &source);
    return diagnostics_error(diagnostics, DIAGNOSTIC_SYNTAX_ERROR, NO_SPAN,
                             "Non-UTF-8 code starting with '\\x%02x' in file %s on line %u, but no "
                             "encoding declared; see https://peps.python.org/pep-0263/ for details",
                             (unsigned char)bytes.data[check.start], file_name,
                             source_line_at(&source, check.start));
}

static bool check_size(Diagnostics *diagnostics, Text text) {
    return text.length <= MAX_SOURCE_SIZE ||
           diagnostics_error(diagnostics, DIAGNOSTIC_OVERFLOW_ERROR, NO_SPAN,
                             "the source is larger than the limit of %d MiB",
                             MAX_SOURCE_SIZE >> 20);
}

static bool decode_declared(Diagnostics *diagnostics, const DecodeOptions *options,
                            Source *source) {
    if (source->has_bom)
        return diagnostics_error(diagnostics, DIAGNOSTIC_SYNTAX_ERROR, WHOLE_SOURCE,
                                 "encoding problem: %s with BOM", source->encoding.data);
    SourceDecoder *decoder = options->decoder ? options->decoder : decode_with_built_in;
    Text result;
    if (!decoder(options->decoder_context, diagnostics->arena, source->encoding, source->text,
                 &result))
        return diagnostics_error(diagnostics, DIAGNOSTIC_SYNTAX_ERROR, WHOLE_SOURCE, "%.*s",
                                 TEXT_ARG(result));
    source->text = result;
    return check_size(diagnostics, result) && check_no_nul(diagnostics, result, options);
}

bool source_decode(Diagnostics *diagnostics, Text bytes, const DecodeOptions *options,
                   Source *source) {
    if (!bytes.data) bytes = TEXT("");
    *source = (Source){.text = bytes, .encoding = UTF8};
    if (!check_size(diagnostics, bytes) || !check_no_nul(diagnostics, bytes, options)) return false;
    if (options->is_text) return true;
    source->has_bom = text_starts_with(bytes, UTF8_BOM);
    if (source->has_bom) source->text = text_slice(bytes, UTF8_BOM.length, bytes.length);
    Text coding = find_coding(source->text);
    if (coding.data) source->encoding = usual_name(diagnostics->arena, coding);
    if (!text_equal(source->encoding, UTF8)) return decode_declared(diagnostics, options, source);
    return !options->file_name || check_utf8_file(diagnostics, source->text, options->file_name,
                                                  coding.data || source->has_bom);
}
