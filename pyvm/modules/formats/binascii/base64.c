/* The encodings with six bits to a character: base 64 and uuencode. */
#include "pyvm/modules/formats/binascii/base64.h"

#include <endian.h>

#include "pyvm/modules/formats/binascii/binascii.h"

enum { UU_LINE_BYTES = 45 };

const char BASE64_DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const uint8_t *base64_values(void) {
    static uint8_t values[256];
    if (values[0] == NOT_BASE64) return values;
    memset(values, NOT_BASE64, sizeof values);
    for (uint8_t digit = 0; digit < 64; digit++)
        values[(uint8_t)BASE64_DIGITS[digit]] = digit;
    return values;
}

/* Four characters for each three bytes, the last of which are filled up with zeros. */
static uint8_t *write_groups(uint8_t *restrict out, const uint8_t *bytes, ssize_t length,
                             const char *digits) {
    uint8_t last[3] = {0};
    for (; length > 0; length -= 3, bytes += 3, out += 4) {
        if (length < 3) bytes = memcpy(last, bytes, (size_t)length);
        uint32_t group = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
        out[0] = (uint8_t)digits[group >> 18];
        out[1] = (uint8_t)digits[group >> 12 & 63];
        out[2] = (uint8_t)digits[group >> 6 & 63];
        out[3] = (uint8_t)digits[group & 63];
    }
    return out;
}

/* Twelve bits at a time, for as long as a whole word can be read. Returns how many bytes it took.
 */
static ssize_t write_long_run(uint8_t *restrict out, const uint8_t *bytes, ssize_t length) {
    static char pairs[64 * 64][2];
    if (length < 256) return 0;
    for (size_t index = pairs[0][0] ? COUNT_OF(pairs) : 0; index < COUNT_OF(pairs); index++) {
        pairs[index][0] = BASE64_DIGITS[index / 64];
        pairs[index][1] = BASE64_DIGITS[index % 64];
    }
    ssize_t done = 0;
    for (uint64_t word; length - done >= (ssize_t)sizeof word; done += 6, out += 8) {
        memcpy(&word, bytes + done, sizeof word);
#pragma GCC unroll 4
        for (ssize_t pair = 0; pair < 4; pair++)
            memcpy(out + 2 * pair, pairs[be64toh(word) >> (52 - 12 * pair) & 0xFFF], 2);
    }
    return done;
}

Value binascii_b2a_base64(Value module, const Arg *args) {
    const uint8_t *bytes = args[0].view->data;
    ssize_t length = args[0].view->length, groups = (length + 2) / 3;
    Value text = bytes_new(groups * 4 + args[1].truth);
    if (!text) return FAILURE;
    ssize_t done = write_long_run(as_bytes(text)->data, bytes, length);
    uint8_t *end = write_groups(as_bytes(text)->data + done / 3 * 4, bytes + done, length - done,
                                BASE64_DIGITS);
    memset(end - (groups * 3 - length), '=', (size_t)(groups * 3 - length));
    if (args[1].truth) *end = '\n';
    return text;
}

typedef struct Base64Reader {
    const uint8_t *at, *end;
    uint8_t *out;
    uint32_t bits;
    int digits, pads; /* of the current group */
} Base64Reader;

static void read_whole_groups(Base64Reader *self, const uint8_t *values) {
    const uint8_t *at = self->at;
    uint8_t *out = self->out;
    for (; self->end - at >= 4; at += 4, out += 3) {
        uint32_t first = values[at[0]], second = values[at[1]], third = values[at[2]],
                 fourth = values[at[3]];
        if ((first | second | third | fourth) == NOT_BASE64) break;
        uint32_t group = first << 18 | second << 12 | third << 6 | fourth;
        out[0] = (uint8_t)(group >> 16);
        out[1] = (uint8_t)(group >> 8);
        out[2] = (uint8_t)group;
    }
    self->at = at;
    self->out = out;
}

static void read_digit(Base64Reader *self, uint8_t value) {
    self->bits = self->bits << 6 | value;
    if (self->digits > 0) *self->out++ = (uint8_t)(self->bits >> (6 - 2 * self->digits));
    self->digits = (self->digits + 1) % 4;
    self->pads = 0;
}

/* What strict mode has against this character, or NULL. */
static const char *objection(const Base64Reader *self, uint8_t character, bool is_digit,
                             bool is_first) {
    if (character != '=' && !is_digit) return "Only base64 data is allowed";
    if (self->digits >= 2 && self->digits + self->pads >= 4)
        return character == '=' ? "Excess padding not allowed" : "Excess data after padding";
    if (character == '=' && self->digits == 0)
        return is_first ? "Leading padding not allowed" : "Excess padding not allowed";
    return is_digit && self->pads > 0 ? "Discontinuous padding not allowed" : NULL;
}

static bool read_base64(Base64Reader *self, bool is_strict) {
    const uint8_t *values = base64_values(), *first = self->at, *output = self->out;
    for (; self->at < self->end; self->at++) {
        if (self->digits == 0) read_whole_groups(self, values);
        if (self->at == self->end) break;
        uint8_t character = *self->at, value = values[character];
        const char *problem =
            is_strict ? objection(self, character, value != NOT_BASE64, self->at == first) : NULL;
        if (problem) return raise_error(binascii_error, "%s", problem);
        if (is_strict && character == '=' && self->digits == 1) break;
        if (value != NOT_BASE64) read_digit(self, value);
        self->pads += character == '=' && self->digits > 0;
    }
    if (self->digits == 1)
        return raise_error(
            binascii_error,
            "Invalid base64-encoded string: number of data characters (%zd) cannot be 1 "
            "more than a multiple of 4",
            (self->out - output) / 3 * 4 + 1);
    return self->digits == 0 || self->digits + self->pads >= 4 ||
           raise_error(binascii_error, "Incorrect padding");
}

Value binascii_a2b_base64(Value module, const Arg *args) {
    OPERAND(text);
    if (!operand_read_ascii(&text, args[0].value)) return FAILURE;
    OWNED Value bytes = bytes_new((text.span.length + 3) / 4 * 3);
    if (!bytes) return FAILURE;
    Base64Reader reader = {text.span.data, text.span.data + text.span.length,
                           as_bytes(bytes)->data};
    if (!read_base64(&reader, args[1].truth)) return FAILURE;
    ssize_t length = reader.out - as_bytes(bytes)->data;
    return bytes_resize_steal(take(&bytes), length);
}

Value binascii_b2a_uu(Value module, const Arg *args) {
    ssize_t length = args[0].view->length;
    if (length > UU_LINE_BYTES) return raise_error(binascii_error, "At most 45 bytes at once");
    char digits[64];
    for (int digit = 0; digit < 64; digit++)
        digits[digit] = (char)(digit == 0 && args[1].truth ? '`' : ' ' + digit);
    uint8_t line[UU_LINE_BYTES / 3 * 4 + 2] = {(uint8_t)digits[length]};
    uint8_t *end = write_groups(line + 1, args[0].view->data, length, digits);
    *end++ = '\n';
    return bytes_from(line, end - line);
}

/* Mail programs drop trailing spaces, so a line that ends early is read as if it had them. */
Value binascii_a2b_uu(Value module, const Arg *args) {
    OPERAND(text);
    if (!operand_read_ascii(&text, args[0].value)) return FAILURE;
    const Span line = text.span;
    uint8_t bytes[64];
    Base64Reader reader = {.out = bytes};
    ssize_t length = line.length > 0 ? (line.data[0] - ' ') & 63 : 0, at = 1;
    for (; reader.out - bytes < length; at++) {
        uint8_t character = at >= line.length || line.data[at] == '\n' || line.data[at] == '\r'
                                ? ' '
                                : line.data[at];
        if (character < ' ' || character > '`') return raise_error(binascii_error, "Illegal char");
        read_digit(&reader, (character - ' ') & 63);
    }
    for (; at < line.length; at++) {
        if (!memchr(" `\r\n", line.data[at], 4))
            return raise_error(binascii_error, "Trailing garbage");
    }
    return bytes_from(bytes, length);
}
