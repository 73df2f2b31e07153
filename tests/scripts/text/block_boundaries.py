# Operations that work on blocks of sixteen, on seeded text of every width and of lengths that end
# anywhere in a block. Each line is a checksum of all that one operation returned or raised.
import _codecs, _json, _random, array, binascii

source = _random.Random(7)
sums = {}


def below(limit):
    return source.getrandbits(30) % limit


def text_of(alphabet, length):
    runs = (alphabet[below(len(alphabet))] * (1 + below(4) // 3 * below(24)) for _ in range(length))
    return "".join(runs)[:length]


def note(name, function, *arguments):
    try:
        result = function(*arguments)
    except ValueError as error:
        result = type(error).__name__, str(error)
    is_narrowest = type(result) is not str or result == "".join(list(result))
    sums[name] = binascii.crc32(ascii((result, is_narrowest)).encode(), sums.get(name, 0))


def check_shared(text, other):
    for name in ("isalnum isalpha isdigit islower isupper istitle isspace lower upper title swapcase "
                 "capitalize strip lstrip rstrip split rsplit expandtabs").split():
        note(name, getattr(text, name))
    start = below(len(text) + 1)
    for part in (text[start:start + 1], text[start:start + 2 + below(20)], other[:1], other):
        for name in "find rfind count startswith endswith strip split rsplit".split():
            note(name, getattr(text, name), part)
        note("endswith", text.endswith, (other, part, text[start:]))
        note("replace", text.replace, part, other[-1:])


def check_codecs(text):
    for codec in ("utf-8", "utf-16", "UTF32", "ascii", "latin-1"):
        for errors in ("strict", "ignore", "replace", "backslashreplace", "xmlcharrefreplace"):
            note("encode " + codec, text.encode, codec, errors)
        data = text.encode(codec, "ignore")
        cut = below(len(data) + 1)
        for damaged in (data, data[:cut], data[:cut] + bytes([below(256)]) + data[cut:], data.replace(b"a", b"\xe9")):
            for errors in ("strict", "replace", "surrogateescape")[:3 if codec == "utf-8" else 2]:
                note("decode " + codec, damaged.decode, codec, errors)
            note("unfinished", _codecs.utf_8_decode, damaged, "replace", False)
            note("unaligned", _codecs.utf_16_le_decode, memoryview(damaged)[1:], "replace", True)
    for name in ("utf_16_be", "utf_32_be", "utf_7", "unicode_escape", "raw_unicode_escape"):
        note(name, getattr(_codecs, name + "_encode"), text)
    note("utf_7", _codecs.utf_7_decode, _codecs.utf_7_encode(text)[0], None, True)
    for quote in (_json.encode_basestring, _json.encode_basestring_ascii):
        note("json", quote, text)
        note("json", _json.scanstring, quote(text), 1)


def check_bytes(data):
    note("hex", data.hex)
    note("hex", data.hex, ":", below(41) - 20)
    cut = below(2 * len(data) + 1)
    for digits in (data.hex().upper(), data.hex(" ", 3), data.hex()[:cut] + "g"):
        note("fromhex", bytes.fromhex, digits)
        note("unhexlify", binascii.unhexlify, digits)
    note("translate", data.translate, bytes(range(256))[::-1], data[:below(2)])
    note("quoted", binascii.a2b_qp, binascii.b2a_qp(data) + data, below(2))
    for items in [bytearray(data), *(array.array(code, data[:len(data) & -8]) for code in "bhiq")]:
        items.reverse()
        note("reverse", list, memoryview(items))
        if type(items) is not bytearray:
            items.byteswap()
            note("byteswap", memoryview(items).tolist)


def check_number(number):
    for show, base in ((str, 10), (hex, 16), (oct, 8), (bin, 2)):
        note("show", show, number)
        note("int", int, show(number), base)
        note("int", int, "_".join(show(abs(number))[2:]), 32)
    for order in ("big", "little"):
        note("to_bytes", lambda: number.to_bytes(number.bit_length() // 8 + 1 + below(9), order, signed=True))


ALPHABETS = ["ab", " \t\x1c", "aZ 9", "Ab-", "09", 'a"\\\n\t\x7f+~=_', "aÀé ×\xa0", "aя Āš", "a語\u0161\uff20 ",
             "a🦊я ", "a\ud800\udc80"]
for length in [*range(36), 47, 48, 49, 64, 65, 130, 700]:
    for alphabet in ALPHABETS:
        text, other = text_of(alphabet, length), text_of(ALPHABETS[below(len(ALPHABETS))], 1 + below(18))
        data = text.encode("utf-8", "ignore")
        check_shared(text, other)
        check_shared(bytearray(data) if length % 2 else data, other.encode("utf-8", "ignore"))
        if (length + len(alphabet)) % 3 == 0:
            check_codecs(text)
            check_bytes(data)
for bits in [*range(1, 140), 192, 1199, 1600, 2500]:
    check_number(source.getrandbits(bits) * (-1) ** bits)
    check_number(10 ** (bits // 3))
for filler in ("a", "š", "\u0261", "🦊"):
    for length in (255, 256, 257, 1000):
        for place in (0, 255, 256, length):
            text = filler * place + "\u0161" + filler * length + "\u0161" + "-" * place
            note("far", lambda: (text.find("\u0161"), text.rfind("\u0161"), text.rfind("a"), text.find("-")))
note("periodic", ("a" * 3000 + "b" + "a" * 300).count, "a" * 40 + "b" + "a" * 40)
note("periodic", (("a" * 500 + "b") * 9 + "a" * 99).count, "a" * 60 + "b" + "a" * 60)
for name, total in sums.items():
    print(name, total)
