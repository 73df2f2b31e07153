# The built-in codecs and error handlers, which need no library.
import _codecs
import binascii
import unicodedata


def show(label, action):
    try:
        print(label, ascii(action()))
    except Exception as error:
        print(label, type(error).__name__, ascii(str(error)))


TEXT = "a+\xe9\u20ac\U0001f40d\udc80\\"
BYTES = b"a\xc3\xa9\xed\xb2\x80\xff+\\u12\xf0\x9f"
for errors in ["strict", "ignore", "replace", "backslashreplace", "xmlcharrefreplace", "namereplace",
               "surrogateescape", "surrogatepass"]:
    for name in ["ascii", "latin_1", "utf_8", "utf_7", "utf_16", "utf_32_be", "unicode_escape"]:
        show(f"{name} {errors}", lambda: getattr(_codecs, name + "_encode")(TEXT, errors))
        show(f"{name} {errors}", lambda: getattr(_codecs, name + "_decode")(BYTES, errors))

_codecs.register_error("skip_ahead", lambda error: (f"<{error.start}>", error.end + 1))
show("handler", lambda: BYTES.decode("ascii", "skip_ahead"))
show("charmap", lambda: _codecs.charmap_encode("ba?", "ignore", _codecs.charmap_build("\0ab")))

for data in [b"", b"a", b"ab \n\xff=" * 7]:
    for kind in ["base64", "hex", "qp", "uu"]:
        encoded = getattr(binascii, "b2a_" + kind)(data)
        print(encoded, getattr(binascii, "a2b_" + kind)(encoded) == data)
    print(binascii.crc32(data), binascii.crc_hqx(data, 0))
show("padding", lambda: binascii.a2b_base64("YQ"))
show("strict", lambda: binascii.a2b_base64("Y Q==", strict_mode=True))

for character in "A\xbd\u0301\uac01":
    print(unicodedata.name(character), unicodedata.category(character), unicodedata.numeric(character, None),
          ascii(unicodedata.normalize("NFKD", character)))
print(ascii(unicodedata.lookup("snake")), unicodedata.is_normalized("NFC", "e\u0301"))
