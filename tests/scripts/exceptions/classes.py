"""The attributes, text and pickled form of the built-in exceptions."""


def show(error, *names):
    print(repr(error), "|", error, "|", [getattr(error, name, "-") for name in names])


show(Exception())
show(Exception("one"))
show(Exception("one", 2), "args")
show(KeyError(""))
show(StopIteration(1, 2), "value")
show(SystemExit(), "code")
show(SystemExit(1, 2), "code")
show(NameError("m", name="x"), "name")
show(AttributeError("m", name="x", obj=3), "name", "obj")
show(ImportError("m", name="n", path="p"), "msg", "name", "path")
for arguments in [(), (2,), (2, "gone"), (17, "there", "a"), (13, "no", "a", None, "b"), (11, "x", 5)]:
    show(OSError(*arguments), "errno", "strerror", "filename", "filename2", "characters_written")
show(SyntaxError("bad", ("dir/f.py", 3, 4, "text")), "lineno", "offset", "end_lineno")
show(UnicodeEncodeError("ascii", "a\xe9\u20ac", 1, 2, "why"), "start", "end")
show(UnicodeEncodeError("ascii", "a\xe9\u20ac", 1, 3, "why"))
show(UnicodeDecodeError("utf-8", bytearray(b"\xff"), 0, 1, "why"), "object")
show(UnicodeTranslateError("\U0001f600", 0, 1, "why"))

print(OSError(2, "gone", "a").__reduce__())
print(ImportError("m", name="n").__reduce__())
print(IOError is OSError, ExceptionGroup.__mro__)


class Custom(OSError):
    def __init__(self, extra):
        super().__init__(2, "gone")
        self.extra = extra


show(Custom("x"), "errno", "extra")

error = ValueError()
error.add_note("first")
error.__setstate__({"detail": 1})
print(error.__dict__)
for attempt in (
    lambda: Exception(x=1),
    lambda: ImportError(x=1),
    lambda: error.add_note(1),
    lambda: setattr(error, "__cause__", 1),
    lambda: setattr(error, "__traceback__", 1),
    lambda: delattr(error, "args"),
    lambda: UnicodeEncodeError("ascii"),
):
    try:
        attempt()
    except TypeError as refusal:
        print(refusal)
