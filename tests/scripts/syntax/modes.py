"""What compile() accepts in each mode, and when it calls the input incomplete."""

DONT_IMPLY_DEDENT, TYPE_COMMENTS, ONLY_AST, INCOMPLETE = 0x200, 0x1000, 0x400, 0x4000


def attempt(source, mode, flags=0):
    try:
        return compile(source, "<test>", mode, flags)
    except SyntaxError as error:
        print(repr(source), mode, type(error).__name__, error.args)


for source in "if a: b", "if a:\n b", "if a:\n b\n", "a\nb", "a +", "(a", "'''a", "", " a":
    attempt(source, "single")
    attempt(source, "single", DONT_IMPLY_DEDENT | INCOMPLETE)
for source in "a\n\n", "a\n ", "a = 1", "a\\", "*a,":
    attempt(source, "eval")

attempt("from __future__ import barry_as_FLUFL\na <> b\na != b", "exec")
attempt(b"# \xff\n", "exec")
attempt("'\\x' +", "exec")

source = "def f(a,  # type: int\n b):\n  # type: (...) -> str\n  c = 1  # type: ignore[tag]\n"
module = attempt(source, "exec", ONLY_AST | TYPE_COMMENTS)
function = module.body[0]
print(function.type_comment, [a.type_comment for a in function.args.args])
print([(ignore.lineno, ignore.tag) for ignore in module.type_ignores])
print([name.id for name in attempt("(a, *b, **c) -> d", "func_type", ONLY_AST).argtypes])

for source in "(a := 1)", "type A = b", "1_0", "match a:\n case b: c":
    try:
        compile(source, "<test>", "exec", ONLY_AST, _feature_version=5)
    except SyntaxError as error:
        print(error.msg)
