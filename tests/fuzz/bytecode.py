"""Runs a marshalled module for bytecode.c, then calls its function `f` and uses what that gives.

The module gets few built-ins, and an audit hook refuses whatever could reach outside the process.
"""

import builtins
import gc
import marshal
import sys

HARMLESS_EVENTS = {
    *"exec marshal.loads object.__getattr__ object.__setattr__ object.__delattr__".split(),
    *"builtins.id sys._getframe sys.settrace sys.setprofile".split(),
    "sys.monitoring.register_callback",
}
BUILTINS = {
    name: getattr(builtins, name)
    for name in """__build_class__ abs all any divmod hash map reversed round bool bytes classmethod dict enumerate float int isinstance
    iter len list locals max min next object property range repr set sorted str sum super tuple
    type zip BaseException Exception ExceptionGroup GeneratorExit KeyError StopAsyncIteration
    StopIteration TypeError ValueError""".split()
}
HELPERS = compile(
    """
class Thing:
    __match_args__ = ("x",)
    def __init__(self, x=1): self.x = x
    def __add__(self, other): return self
    def __getitem__(self, index): return (1, 2.5)[index]
    def __setitem__(self, index, value): self.x = value
    def __len__(self): return 2
    def __lt__(self, other): return self.x
    def __contains__(self, item): return self.x
    def __call__(self, *rest, **named): return rest
    def __enter__(self): return self
    def __exit__(self, *error): return self.x
    def __await__(self): return (yield self.x)
    def __aenter__(self): return self
    def __aexit__(self, *error): return self
    def __aiter__(self): return self
    def __anext__(self):
        self.x += 1
        if self.x > 4: raise StopAsyncIteration
        return self
    def method(self, y=2, *, z=3): return self.x
    size = property(method)
class Mortal:
    def __del__(self): frame().f_back.f_locals.update(a=None, b=[])
__builtins__["__import__"] = lambda *arguments: Thing
ARGUMENTS = [(3, [1, 2])] * 4 + [(2.5, (Thing(), "x")), (Mortal(), {"x": 1}), (0, KeyError(1))]
""",
    "helpers",
    "exec",
)
monitoring = sys.monitoring
EVENTS = [1 << bit for bit in range(15)]


def refuse_outside(event, arguments):
    if event not in HARMLESS_EVENTS:
        raise PermissionError(event)


def attempt(function, *arguments):
    try:
        return function(*arguments)
    except BaseException as error:
        return error.__traceback__.tb_lineno


def inspect(frame):
    return frame.f_lineno, frame.f_lasti, frame.f_locals.copy()


def drive(generator, number):
    """Resumes a generator or a coroutine, and ends it in one of several ways."""
    for sent in (None, None, 1, None, None)[: number + 1]:
        attempt(generator.send, sent)
    if number % 3 == 1:
        attempt(generator.throw, StopIteration(1) if number > 1 else KeyError)
    elif number % 3 == 2:
        gc.collect(0)
        attempt(generator.close)


def use(result, number):
    kind = type(result).__name__
    if kind in ("generator", "coroutine"):
        drive(result, number)
    elif kind == "async_generator":
        for method in (result.__anext__, result.__anext__, result.aclose):
            drive(method(), 6 - number)
    elif kind == "function":
        repr((result.__annotations__, result.__closure__, result(number)))
    else:
        repr(result), result == result, hash(result)


class Meddler:
    """A trace function that looks at frames, and now and then jumps or assigns."""

    def __init__(self, period):
        self.period, self.count = period, 0

    def __call__(self, frame, event, argument):
        if frame.f_code.co_filename in ("helpers", __file__):
            return None
        self.count += 1
        frame.f_trace_opcodes = self.period == 1
        attempt(inspect, frame)
        if self.period > 1 and self.count % self.period == 0 and self.count < 60:
            attempt(setattr, frame, "f_lineno", self.count // self.period * 5 % 11)
            attempt(frame.f_locals.update, {"a": self.count})
        return self


def listen(code, offset, *details):
    return None


def listen_once(code, offset, *details):
    return monitoring.DISABLE


def watch(function, mode):
    if mode % 4 == 1:
        sys.settrace(Meddler(mode // 4))
    elif mode % 4 == 2:
        for event in EVENTS:
            once = mode & 4 and event <= monitoring.events.STOP_ITERATION
            monitoring.register_callback(2, event, listen_once if once else listen)
        if mode & 8:
            monitoring.set_events(2, sum(EVENTS[10:]))
        monitoring.set_local_events(2, function.__code__, sum(EVENTS[:10]))
    elif mode % 16 == 3:
        monitoring.register_callback(2, monitoring.events.LINE, listen_once)
        monitoring.set_local_events(2, function.__code__, monitoring.events.LINE)


def unwatch():
    if sys.gettrace():
        sys.settrace(None)
    if monitoring.get_events(2):
        monitoring.set_events(2, 0)


def exercise(program, mode):
    namespace = {"__builtins__": dict(BUILTINS), "__name__": "fuzzed", "frame": sys._getframe}
    # The program may start the watching itself, in the middle of a frame.
    namespace["watch"] = lambda: watch(function, mode)
    exec(HELPERS, namespace)
    all_arguments = namespace["ARGUMENTS"]
    attempt(exec, marshal.loads(program), namespace)
    function = namespace["f"]
    for number, arguments in enumerate(all_arguments):
        result = attempt(function, *arguments)
        if number == (3 if mode & 32 else 0):
            attempt(watch, function, mode % 32)
        attempt(use, result, number)


def run(program, mode):
    unwatch()
    attempt(exercise, program, mode)
    unwatch()


monitoring.use_tool_id(2, "fuzzer")
sys.stderr = sys.stdout = None
sys.unraisablehook = sys.displayhook = id
sys.setrecursionlimit(40)
gc.freeze()
sys.addaudithook(refuse_outside)
