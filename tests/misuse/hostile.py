"""Objects whose special methods damage whatever the call in progress is using."""

import gc
import io
import operator
import sys
import types


class Plot:
    """What happens at the next special method: `act`, once `delay` of them have passed."""

    act = None
    delay = 0
    strikes_left = 0
    victims = ()
    repeat_call = call_others = constructor_arguments = None


class Refusal(Exception):
    pass


def strike():
    if not Plot.act:
        return
    Plot.delay -= 1
    if Plot.delay >= 0 or Plot.strikes_left == 0:
        return
    Plot.strikes_left -= 1
    act, Plot.act = Plot.act, None
    try:
        if act is refuse:
            raise Refusal
        for victim in Plot.victims:
            attempt(act, victim)
    finally:
        Plot.act = act


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except BaseException:
        return None


def call_each(victim, names, *arguments):
    for name in names.split():
        method = None if issubclass(type(victim), type) else attempt(getattr, victim, name)
        if method:
            attempt(method, *arguments)


def fields(victim):
    """The names of the attributes that the victim's built-in types define."""
    kinds = (types.GetSetDescriptorType, types.MemberDescriptorType)
    bases = [base for base in type(victim).__mro__ if base not in (Duck, object)]
    return [name for base in bases for name, value in vars(base).items() if type(value) in kinds]


def empty(victim):
    call_each(victim, "clear cache_clear clear_memo")
    call_each(victim, "truncate", 0)
    attempt(operator.delitem, victim, slice(None))


def grow(victim):
    call_each(victim, "extend write", b"x" * 600)
    call_each(victim, "update", dict.fromkeys(range(100, 140)))
    call_each(victim, "resize", 9000)


def shrink(victim):
    call_each(victim, "pop popitem")
    call_each(victim, "resize truncate", 1)


def close(victim):
    call_each(victim, "close release cancel disable")


def detach(victim):
    call_each(victim, "detach flush")


def advance(victim):
    for _ in range(8):
        attempt(next, victim)


def initialize_again(victim):
    call_each(victim, "__init__", *Plot.constructor_arguments())


def initialize_badly(victim):
    call_each(victim, "__init__")
    call_each(victim, "__init__", Broken())


def restore_state(victim):
    victim.__setstate__(victim.__reduce__()[2])


def delete_attributes(victim):
    for name in fields(victim):
        attempt(delattr, victim, name)
    vars(victim).clear()


def replace_attributes(victim):
    for name in fields(victim):
        for value in (None, [0], (0,), {0: 0}, str(id(name)), lambda *_: 0):
            attempt(setattr, victim, name, value)


def change_class(victim):
    old = type(victim)
    if "is_disposable" in vars(old):
        old.__name__ = old.__qualname__ = f"Renamed{Plot.strikes_left}"
        victim.__class__ = type(old)("Other", old.__bases__, {"is_disposable": True})
        del old
        gc.collect(1)


def call_again(victim):
    if victim is Plot.victims[0]:
        Plot.repeat_call()


def call_others(victim):
    if victim is Plot.victims[0]:
        Plot.call_others()


def is_disposable(container):
    """One with few references was made for this case."""
    return type(container) in (list, dict, set) and sys.getrefcount(container) < 7


def empty_parts(victim):
    if not isinstance(victim, (type, types.ModuleType, types.FunctionType, types.FrameType)):
        for part in filter(is_disposable, gc.get_referents(victim)):
            part.clear()


def inspect_heap(victim):
    if victim is Plot.victims[0]:
        for found in gc.get_objects(0)[-60:]:
            if type(found) in (tuple, list):
                attempt(list, found)


def collect(victim):
    gc.collect(0)


def refuse(victim):
    """Raises from the special method; `strike` does that."""


ACTS = [
    *(empty, grow, shrink, close, detach, advance, initialize_again, initialize_badly),
    *(restore_state, delete_attributes, replace_attributes, change_class, call_again),
    *(empty_parts, inspect_heap, collect, refuse),
]

HOOKS = {
    **{f"__{name}__": getattr(operator, name) for name in "eq ne lt le gt ge index".split()},
    **{f"__{name}__": getattr(operator, name) for name in "getitem setitem contains".split()},
    **{f"__{name}__": getattr(operator, name) for name in "add sub mul call".split()},
    **{f"__{kind.__name__}__": kind for kind in (int, float, complex, bool, str, bytes)},
    **{f"__{each.__name__}__": each for each in (hash, len, iter, next, repr, format, getattr)},
    "__radd__": lambda value, other: other + value,
    "__buffer__": lambda value, flags: memoryview(value),
    "__release_buffer__": lambda value, view: None,
    "__length_hint__": lambda value: 2,
    "__fspath__": lambda value: value,
    "__reduce__": lambda value: (str, ("reduced",)),
}


def forward(function):
    def hook(self, *arguments):
        strike()
        plain = [each._value[0] if type(each) is Duck else each for each in arguments]
        return function(self._value[0], *plain)

    return hook


class Duck:
    """Acts like a value, without being of its type."""

    __slots__ = ("_value", "__weakref__")
    locals().update({name: forward(function) for name, function in HOOKS.items()})

    def __init__(self, value):
        self._value = (value,)

    def __del__(self):
        if Plot.act is not refuse:
            strike()


class Broken:
    """Raises at any use."""

    def fail(self, *arguments):
        raise Refusal

    locals().update(dict.fromkeys(HOOKS.keys() - {"__release_buffer__", "__repr__"}, fail))


def preceded_by_strike(method):
    def hook(*arguments, **keywords):
        strike()
        return method(*arguments, **keywords)

    return hook


def subclass(base, cache={}):
    """A subclass all of whose methods strike first."""
    if base not in cache:
        kinds = (types.MethodDescriptorType, types.WrapperDescriptorType)
        names = {name for each in base.__mro__ for name in vars(each)}
        names -= {"__getattribute__", "__del__", "__init__", "__release_buffer__"}
        methods = {name: getattr(base, name, None) for name in sorted(names)}
        hooks = {
            name: preceded_by_strike(method)
            for name, method in methods.items()
            if type(method) in kinds
        }
        cache[base] = type(base)("Sub", (base,), {**hooks, "__del__": Duck.__del__})
    return cache[base]


def sub(value):
    return subclass(type(value))(value)


def inside(value):
    """The container, with hostile contents."""
    if isinstance(value, dict):
        return {Duck(key): Duck(item) for key, item in value.items()}
    return type(value)(map(Duck, value))


def subs_inside(value):
    if isinstance(value, dict):
        return {sub(key): sub(item) for key, item in value.items()}
    return type(value)(map(sub, value))


def ducks():
    return [Duck(number) for number in (3, 1, 2, 1, 9)]


def returns(value):
    def function(*arguments, **keywords):
        strike()
        return value

    return function


def echo(*arguments, **keywords):
    strike()
    return arguments[0] if arguments else None


def yields(*values):
    for value in values:
        strike()
        yield value


class Raw(io.RawIOBase):
    """A stream that strikes at each operation."""

    def __init__(self, data=b"one\ntwo\r\n\xc3\xa9" * 3):
        self.stream = io.BytesIO(data)

    def passed_on(name):
        return preceded_by_strike(lambda self, *rest: getattr(self.stream, name)(*rest))

    readinto, write, seek, tell = map(passed_on, "readinto write seek tell".split())
    readable, writable, seekable = map(passed_on, "readable writable seekable".split())
    truncate, flush = map(passed_on, "truncate flush".split())


class Liar:
    """Gives one answer to every method that is called on it."""

    def __init__(self, answer):
        self.answer = answer

    def __getattr__(self, name):
        return False if name == "closed" else returns(self.answer)
