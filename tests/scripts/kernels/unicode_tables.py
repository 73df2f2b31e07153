# The generated tables are those of Unicode 15.1, whichever database they were built from.
import unicodedata


def facts(c):
    flags = c.isalpha(), c.isspace(), c.isprintable(), c.isidentifier(), ("a" + c).isidentifier()
    cases = c.lower(), c.upper(), c.title(), c.casefold()
    named = unicodedata.name(c, ""), unicodedata.category(c), unicodedata.east_asian_width(c)
    return flags, cases, named, unicodedata.numeric(c, None), unicodedata.normalize("NFKD", c)


for start in (0, 0x1000, 0xAC00, 0xFB00, 0x1D400):
    text = ascii([facts(chr(code)) for code in range(start, start + 0x1000, 13)])
    print(hex(start), int.from_bytes(text.encode()) % (2**61 - 1))

# Added or changed in 15.1; then one that came in 16.0.
for c in "\u2ffc\u31ef\U0002ebf0\u200c\u30fb\u4e24\u5146\u1c89":
    print(ascii(facts(c)))

for name in ("latin small letter a", "LF", "HANGUL SYLLABLE GAGG", "KEYCAP DIGIT ONE"):
    print(ascii(unicodedata.lookup(name)))
print(ascii(unicodedata.normalize("NFC", "a" + "\u0301\u0323" * 40 + "\u1100\u1161\u11a8")))
