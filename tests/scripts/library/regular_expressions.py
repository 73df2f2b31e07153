# Each kind of instruction of the matcher, then seeded random patterns.
import binascii
import random
import re


def describe(match):
    return match and (match.regs, match.lastindex)


for pattern, text in [
    (r"(\w+)@(\w+)\.com\b", "mail bob@example.com."), (r"(a|ab)(c|bcd)(d*)", "abcd"),
    (r"(?i)stra\xdfe|\u03c3+", "\u03a3\u03c2"), (r"(?m)^\s*(#.*)?$", "a\n # b\n"),
    (r"(?:(a)|b)*?c", "abac"), (r"(a*)*b", "aab"), (r"(ab){2,3}+a", "abababa"), (r"(?>a|ab)c", "abc"),
    (r"(?<=\$)\d+(?!\.)", "$12.5"), (r"(<)?\w(?(1)>|!)", "<a! <b>"), (r"(?i)(.)\1", "abB"),
    (r"if|else|for|while|(\w)", " for"), (rb"[^\0-\x7f]{2}", b"a\xff\xfe"), (r'"[^"\\]*"', 'x"' + "y" * 40 + '"'),
]:
    print(ascii(pattern), describe(re.search(pattern, text)))

print(re.sub(r"(?P<x>a)(b)?", r"[\2\g<x>]", "aab"), re.subn("x*", "-", "axb"), re.split(r"(,)|;", "a,b;c"))
print(re.sub(rb"\d", lambda match: match[0] * 2, bytearray(b"a1")), re.findall(r"\b|\w+", "a::bc"))
print(re.compile("a", re.I | re.S), re.match("(?P<n>a)", "a").groupdict())
print(re.fullmatch("(?:a|b)*", "ab" * 100_000).span())

generator = random.Random(7)


def random_pattern(depth):
    if depth == 0:
        return generator.choice(["a", "b", "ab", ".", "[bc]", r"\w", " "]) + generator.choice(["", "", "*", "+", "?", "+?"])
    left, right = random_pattern(depth - 1), random_pattern(generator.randrange(depth))
    shapes = ["{}{}", "{}|{}", "({}){}", "(?:{})*{}", "(?:{}){{1,2}}?{}", "(?={}){}", "(?!{}){}", "(?>{}){}", r"{}\b{}", "{}{}$"]
    return generator.choice(shapes).format(left, right)


checksum = 0
for _ in range(300):
    compiled = re.compile(random_pattern(3))
    text = "".join(generator.choices("aabc ", k=9))
    spans = [match.span() for match in compiled.finditer(text)]
    checksum = binascii.crc32(repr(spans).encode(), checksum)
print(checksum)
