/* binascii: hexadecimal, checksums, and the table of the module's functions. */
#include "pyvm/modules/formats/binascii/binascii.h"

Type *binascii_error;

bool operand_read_ascii(Operand *operand, Value value) {
    if (is_str(value)) {
        operand->span = str_span(value);
        return operand->span.is_ascii ||
               raise_error(ValueError, "string argument should contain only ASCII characters");
    }
    if (value_has_buffer(value) && operand_read_buffer(operand, value)) return true;
    operand->span = byte_span("", 0);
    return raise_error(TypeError, "argument should be bytes, buffer or ASCII string, not '%T'",
                       value);
}

static Value binascii_hexlify(Value module, const Arg *args) {
    Span bytes = byte_span(args[0].view->data, args[0].view->length);
    return hex_from_span(bytes, FAMILY_BYTES, args[1].value, (int)args[2].integer);
}

static Value binascii_unhexlify(Value module, const Arg *args) {
    OPERAND(text);
    if (!operand_read_ascii(&text, args[0].value)) return FAILURE;
    if (text.span.length % 2) return raise_error(binascii_error, "Odd-length string");
    ssize_t length = text.span.length / 2;
    OWNED Value bytes = bytes_new(length);
    if (bytes && hex_decode(as_bytes(bytes)->data, text.span.data, length) < length)
        return raise_error(binascii_error, "Non-hexadecimal digit found");
    return take(&bytes);
}

bool checksum_read(Value value, uint32_t *checksum) {
    OWNED Value number = value_to_index(value);
    *checksum = number ? (uint32_t)int_low_bits(number) : 0;
    return number != FAILURE;
}

enum { CRC_SLICES = 16 };

/* What each byte adds to a CRC-32 when it is followed by 0 to 15 others. */
static uint32_t crc32_tables[CRC_SLICES][256];

static void fill_crc32_tables(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 1; bit <= 8 * CRC_SLICES; bit++) {
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
            if (bit % 8 == 0) crc32_tables[bit / 8 - 1][byte] = crc;
        }
    }
}

static Value binascii_crc32(Value module, const Arg *args) {
    uint32_t crc;
    if (!checksum_read(args[1].value, &crc)) return FAILURE;
    if (!crc32_tables[0][1]) fill_crc32_tables();
    const uint8_t *at = args[0].view->data, *end = at + args[0].view->length;
    for (crc = ~crc; end - at >= CRC_SLICES; at += CRC_SLICES) {
        uint32_t next = 0;
#pragma GCC unroll 16
        for (int index = CRC_SLICES - 1; index >= 0; index--)
            next ^= crc32_tables[CRC_SLICES - 1 - index]
                                [at[index] ^ (index < 4 ? crc >> 8 * index & 0xFF : 0)];
        crc = next;
    }
    for (; at < end; at++)
        crc = crc >> 8 ^ crc32_tables[0][(crc ^ *at) & 0xFF];
    return small_int(~crc);
}

static Value binascii_crc_hqx(Value module, const Arg *args) {
    uint32_t crc;
    if (!checksum_read(args[1].value, &crc)) return FAILURE;
    for (ssize_t index = 0; index < args[0].view->length; index++) {
        uint32_t top = (crc >> 8 ^ args[0].view->data[index]) & 0xFF;
        top ^= top >> 4;
        crc = crc << 8 ^ top << 12 ^ top << 5 ^ top; /* x^16 + x^12 + x^5 + 1 */
    }
    return small_int(crc & 0xFFFF);
}

static const NativeDef binascii_functions[] = {
    {"a2b_base64(data, /, *, strict_mode: bool = False)", binascii_a2b_base64, "Decode base 64."},
    {"b2a_base64(data: buffer, /, *, newline: bool = True)", binascii_b2a_base64,
     "Encode as one line of base 64."},
    {"a2b_uu(data, /)", binascii_a2b_uu, "Decode one uuencoded line."},
    {"b2a_uu(data: buffer, /, *, backtick: bool = False)", binascii_b2a_uu,
     "Uuencode up to 45 bytes as a line."},
    {"a2b_qp(data, header: bool = False)", binascii_a2b_qp, "Decode quoted-printable text."},
    {"b2a_qp(data: buffer, quotetabs: bool = False, istext: bool = True, header: bool = False)",
     binascii_b2a_qp, "Encode as quoted-printable text."},
    {"a2b_hex(hexstr, /)", binascii_unhexlify, "Decode pairs of hexadecimal digits."},
    {"unhexlify(hexstr, /)", binascii_unhexlify, "Decode pairs of hexadecimal digits."},
    {"b2a_hex(data: buffer, sep=?, bytes_per_sep: int32 = 1)", binascii_hexlify,
     "Encode as hexadecimal digits."},
    {"hexlify(data: buffer, sep=?, bytes_per_sep: int32 = 1)", binascii_hexlify,
     "Encode as hexadecimal digits."},
    {"crc32(data: buffer, crc=0, /)", binascii_crc32, "Continue a CRC-32 over more data."},
    {"crc_hqx(data: buffer, crc, /)", binascii_crc_hqx, "Continue a CRC-CCITT over more data."},
    {0},
};

static bool binascii_initialize(Value module) {
    static Type *incomplete_error;
    return module_add_exception(module, &binascii_error, "binascii.Error", ValueError,
                                "The data is not valid.") &&
           module_add_exception(module, &incomplete_error, "binascii.Incomplete", Exception,
                                "The data ends too soon.");
}

DEFINE_MODULE(binascii) = {
    .name = "binascii",
    .doc = "Conversions between binary data and ASCII.",
    .functions = binascii_functions,
    .initialize = binascii_initialize,
};
