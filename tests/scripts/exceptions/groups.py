"""Splitting exception groups, by hand and by except*."""


def tree():
    inner = ExceptionGroup("inner", [KeyError(2), ValueError(3)])
    return ExceptionGroup("outer", [ValueError(1), inner, TypeError(4)])


print(tree(), tree().split(ValueError))
print(repr(tree().subgroup(lambda error: error.args == (2,))), tree().subgroup(OSError))
print(type(BaseExceptionGroup("", [ValueError()])), type(BaseExceptionGroup("", [SystemExit()])))

try:
    try:
        raise tree()
    except* ValueError as caught:
        print("caught", repr(caught))
        raise
    except* KeyError:
        raise OSError("new")
except ExceptionGroup as rest:
    print(repr(rest))

try:
    raise ValueError("bare")
except* ValueError as caught:
    print(repr(caught))

for arguments in [("m", []), ("m", [1]), (1, [ValueError()]), ("m", [SystemExit()]), ("m", {1})]:
    try:
        ExceptionGroup(*arguments)
    except (TypeError, ValueError) as refusal:
        print(repr(refusal))
