# Built-ins that bind their own arguments still describe themselves to inspect.
import atexit
import inspect
import operator

for callable_ in (map, set, complex, __import__, operator.call, atexit.register, str.format,
                  type.__prepare__, object.__init_subclass__, breakpoint):
    print(callable_.__name__, inspect.signature(callable_))


class Mapped(map):
    pass


print(list(Mapped(abs, [-1])), list(Mapped(pow, [2], [3])))
print(complex(), complex(imag=2), complex("1+j"), operator.call(dict, obj=1))
