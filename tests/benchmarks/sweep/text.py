"""What only str has, formatting and regular expressions."""

SETUP = """
import re, string, textwrap, unicodedata
words = ("the quick brown fox jumps over a lazy dog".split() * n)[:n]
line = " ".join(words)
accented, wide, astral = line.replace("o", "ö"), line + " 日本語", line + " 🦊"
digits, identifier, data = "7" * n, "_".join(words), line.encode()
decomposed = unicodedata.normalize("NFD", accented)
table, markup = str.maketrans("abc", "xyz"), str.maketrans({"o": "&#111;", "q": None})
word, blank, address = map(re.compile, (r"\\w+", r"\\s+", r"[\\w.]+@\\w+\\.\\w+"))
entry = re.compile(r'(?P<host>\\S+) \\[([^]]+)] "(?P<verb>\\w+) (\\S+)" (\\d+)')
found = entry.match('host [10/Oct/2000] "GET /a.gif" 200')
animal, folded, doubled = re.compile("cat|cow|wolf"), re.compile("(?i)LAZY CAT"), re.compile(r"\\b(\\w+) \\1\\b")
lazy, repeated, around = re.compile("(?s).*?!"), re.compile(r"(?:\\w+ ?)*"), re.compile(r"(?<=o)\\w(?!x)")
pair, binary, anchored = re.compile(r"(\\w+) (\\w+)"), re.compile(rb"[a-f]\\w*"), re.compile("(?m)^!")
name, real, layout, fields = "hello", 3.14159, "%8.3f %5d %-8s", {"name": "hello", "count": 3}
braces, percents, template = "{} " * n, "%s " * n, string.Template("$name has $count")
"""

SCALING = """
line + wide
astral[1:]
astral.split()
astral.find("lazy cat")
wide.find("語本")
line.casefold()
wide.casefold()
line.translate(table)
line.translate(markup)
wide.translate(table)
line.isprintable()
wide.isprintable()
digits.isdecimal()
digits.isnumeric()
identifier.isidentifier()
ascii(wide)
hash(line + name)
"".join(line)
set(line)
sorted(line)
list(map(ord, line))
text = ""; [text := text + item for item in words[:1000]]
braces.format(*words)
percents % tuple(words)
f"<{line}>"
f"{line:>{9 * n}}"
unicodedata.normalize("NFD", accented)
unicodedata.normalize("NFC", decomposed)
unicodedata.normalize("NFKC", wide)
unicodedata.is_normalized("NFC", accented)
word.findall(line)
word.findall(wide)
pair.findall(line)
binary.findall(data)
around.findall(line)
for match in word.finditer(line): pass
blank.split(line)
blank.sub("_", line)
pair.subn(r"\\2 \\1", line)
word.sub(lambda match: match[0], line)
address.search(line)
animal.search(line)
folded.search(line)
doubled.search(line)
anchored.search(line)
lazy.match(line)
repeated.fullmatch(line)
re.escape(line)
"""

SINGLE = """
str.maketrans("abc", "xyz")
str(name)
repr(name)
f"{name} {n}"
f"{real:.2f} {n:>6,} {name!r}"
f"{real}"
f"{n:02}:{n:02}"
f"{n:#x} {n:08b}"
f"{real:e} {real:g} {real:.1%}"
f"{name:^20}"
format(real, "10,.3f")
"{} {key}".format(n, key=name)
"{0.real} {1[name]}".format(n, fields)
"{name} {count:3d}".format_map(fields)
layout % (real, n, name)
"%s=%d" % (name, n)
"%(name)s has %(count)d" % fields
"%r %x %c" % (name, n, 65)
b"%s=%d" % (data, n)
template.substitute(fields)
string.Formatter().format("{0} {1.real}", name, n)
textwrap.fill(line, 12)
entry.match('host [10/Oct/2000] "GET /a.gif" 200')
entry.match(name)
word.match(line, 4)
re.fullmatch(r"\\d+", "2326")
re.purge(); re.compile(r"(\\w+)@([a-z]+)[.]com")
found.group(1)
found["verb"]
found.groups()
found.groupdict()
found.span(2)
found.start(); found.end()
found.lastgroup
found.expand(r"\\1 \\g<verb>")
unicodedata.category("é")
unicodedata.name("é")
unicodedata.lookup("LATIN SMALL LETTER E WITH ACUTE")
unicodedata.combining("é")
unicodedata.east_asian_width("語")
unicodedata.decimal("7")
unicodedata.decomposition("é")
"""
