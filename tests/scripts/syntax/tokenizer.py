"""_tokenize: both kinds of token stream, laziness, and failures."""

from _tokenize import TokenizerIter


def show(text, **options):
    lines = iter(text.splitlines(keepends=True))
    try:
        for token in TokenizerIter(lines.__next__, **options):
            print(token)
    except SyntaxError as error:
        print(type(error).__name__, error.msg, error.lineno, error.offset)


SAMPLE = "if é:  # why\r\n\tf'{a:>{b}}}}' + '''x\ny'''\n\nz"
show(SAMPLE, extra_tokens=True)
show(SAMPLE, extra_tokens=False)
show(b"'\xe9'\n", extra_tokens=True, encoding="latin-1")
for text in ") 07 1a", "(a\n", "'''a\n", "if a:\n  b\n c\n", "a \\ b", "a\0":
    show(text, extra_tokens=True)
show(") a", extra_tokens=False)


def announce():
    print("reading")
    return "a\n"


tokens = TokenizerIter(announce, extra_tokens=True)
for _ in range(3):
    print(next(tokens)[1:3])

for readline in (lambda: b"a"), (lambda: 1 / 0):
    try:
        next(TokenizerIter(readline, extra_tokens=True))
    except (TypeError, ZeroDivisionError) as error:
        print(error)
