"""Hot functions whose shape could make compiling them take for ever."""

SHAPES = {
    "doubled": ("h = i + 2**61", "h = h + h", "h & 0xFFFFFFFFFFFFFFFF"),
    "mixed": ("h = i + 2**61", "h = h ^ h << 1", "h % 2**32"),
    "kept whole": ("h = i + 2**61", "h = h + h", "h"),
    "nested pairs": ("t = i, i", "t = t, t", "len(t)"),
    "chosen pairs": ("t = u = i, i", "t, u = (u, (t, i)) if i & {n} else (t, t)", "len(t)"),
    "chained objects": ("o = Link(i)", "o = Link(o) if i & {n} else o", "type(o.rest) is int"),
    "closures": ("f = lambda: i", "f = (lambda g: lambda: g)(f)", "callable(f())"),
    "spread": ("t = (i,)", "t = (*t, *t)[:3]", "t[-1]"),
    "merged": ("d = {{'a': i}}", "d = {{**d, 'k{n}': i}}", "len(d)"),
    "ints or floats": ("x = i if i & 1 else 0.5", "x = x + (1 if i & {n} else 0.5)", "x"),
    "loops": ("x = 0", "for k{n} in range(i & 1): x += 0.5 if i & {n} else k{n}", "x"),
    "rotating": ("x0 = 0.5", "x{n} = 1", "rotate(i)"),
}


class Link:
    def __init__(self, rest):
        self.rest = rest


def rotate(count):
    a, b, c, d, e, f, g, h = 1, 2, 3, 4, 5, 6, 7, 8
    for _ in range(count % 11):
        a, b, c, d, e, f, g, h = b, c, d, e, f, g, h, a + 0.5
    return a + h


for name, (start, step, result) in SHAPES.items():
    lines = [start.format(), *(step.format(n=n) for n in range(60)), f"return {result}"]
    exec("def function(i):\n    " + "\n    ".join(lines))
    print(name, sum(map(function, range(18_000))))
