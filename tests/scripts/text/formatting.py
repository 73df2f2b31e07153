# Format specs, str.format and the % operator.
def show(label, action):
    try:
        print(label, ascii(action()))
    except Exception as error:
        print(label, type(error).__name__, ascii(str(error)))


SPECS = ["", "8", "*^9", "+010,", "#_x", "#012_b", "X", " =7", "c", ".2", "z.1f", "#.0e", "12,.3%",
         "G", "n", "\u20ac<6", "08.2s", ",_", ",s", ".", "5xx"]
VALUES = [65, -1234567, 2**70, True, -0.04, 1234567.891, float("inf"), 1e16, 3 - 4j, 2j, "h\xe9llo"]
for value in VALUES:
    for spec in SPECS:
        show(f"{value!a}:{spec!a}", lambda: format(value, spec))

for template in ["{}{}", "{1}{0}", "{0[a]}{1.imag}", "{k!r:>{w}}", "{{}}", "{}{1}", "{2}", "{", "}",
                 "{0!x}", "{0[}", "{z}", "{0.}", "{1:{w:{w}}}", "{k!a}"]:
    show(template, lambda: template.format({"a": 1}, 2, k="\xe9", w=5))
show("map", lambda: "{a}".format_map({"a": 1}))

for template, arguments in [
    ("%s %r %a", ("\xe9",) * 3), ("%5.2s|%-5d|%05d", ("abc", -1, -1)), ("%#x %#o %+.3d", (255, 8, 7)),
    ("%*.*f", (8, 2, 1.005)), ("%(a)s %(b)05.1e%%", {"a": 1, "b": 2}), ("%c%c", (8364, "x")),
    ("%d", 3.9), ("%x", 3.9), ("%s", ()), ("", 1), ("%y", 1), ("%", ()), ("%(a", {}), ("%c", -1),
    (b"%s %b %r %c %3d", (b"a", bytearray(b"b"), "\xe9", 200, 5)), (b"%s", "text"),
    (bytearray(b"%(k)s"), {b"k": memoryview(b"v")}),
]:
    show(ascii(template), lambda: template % arguments)
