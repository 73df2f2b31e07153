"""compile(), eval() and exec(), with their namespaces and their errors."""

scope = {}
exec("x = 2\ndef f(): return x", scope)
print(sorted(scope), eval("  f() + y", scope, {"y": 1}))
print(eval(b"# coding: latin-1\n'\xe9'"), eval("# coding: latin-1\n'\xe9'"))
exec(compile("1 + 1", "<test>", "single"))
exec(compile("assert False; print(__debug__)", "<test>", "exec", optimize=1))


def make():
    value = "first"

    def show():
        print(value)

    return show


cell = type(make().__closure__[0])("second")
exec(make().__code__, {}, closure=(cell,))

try:
    compile("a = (1,\n 2 +)\n", "f.py", "exec")
except SyntaxError as error:
    print(error.args, error)

for attempt in (
    lambda: eval(1),
    lambda: eval("1", []),
    lambda: exec("1", {}, 1),
    lambda: eval(make().__code__),
    lambda: compile("1", "", "other"),
    lambda: compile("1", "", "eval", 1),
    lambda: compile("\0", "", "eval"),
    lambda: compile("return", "nowhere.py", "exec"),
):
    try:
        attempt()
    except (TypeError, ValueError, SyntaxError) as refusal:
        print(type(refusal).__name__, refusal)

scope = {}
type(make)(compile("x = 1; y = x + 1", "<test>", "exec"), scope)()
print(scope)
