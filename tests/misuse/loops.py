"""Makes up loops in which a finalizer or a special method changes what the loop is working on.

Prints a line for each loop, which must be the same whether or not the JIT has compiled it.
"""

import argparse
import gc
import random
import sys
import warnings
import zlib

WORLD = """
class Bomb:
    def __del__(self): tick()
    def __hash__(self): return tick() or 1
    def __eq__(self, other): return bool(tick())
    def __lt__(self, other): return not tick()
    def __index__(self): return tick() or 1
    def __float__(self): return tick() or 1.5
    def __bool__(self): return not tick()
    def __len__(self): return tick() or 2
    def __add__(self, other): return tick() or 1
    __radd__ = __getitem__ = __contains__ = __add__
    def __iter__(self): return tick() or iter((1, 2))

class Base:
    constant = 3
    def method(self, a=1): return tick() or a
    @classmethod
    def of_class(cls): return cls.constant
    @staticmethod
    def static(): return 4

class Thing(Base):
    def __init__(self, x=1): self.x, self.y, self.held = x, 2.5, [1]
    def method(self, a=2): return super().method(a) + self.x
    @property
    def computed(self): return tick() or self.x
    def __getitem__(self, index): return tick() or self.held[0]

class Other(Base):
    y = x = computed = 7

class Slotted:
    __slots__ = "x", "y"

def helper(a, b=2, *, c=3): return tick() or a + b + c
def stranger(a, b=5, *, c=6): return a * b
def source():
    while True:
        yield tick() or 1

thing, items, table = Thing(), [1, 2, 3, 4], {1: 2, 2: 3, "a": 4}
members, data, numbers = {1, 2}, bytearray(b"abcd"), source()
slotted, setting, bomb, boxed = Slotted(), 5, Bomb(), [2**70]
slotted.x = slotted.y = 1
"""

STATEMENTS = """
total += thing.x; total += thing.y; total += thing.computed; total += thing.constant
total += thing.method(); total += thing.method(a=i); total += Thing.static() + thing.of_class()
total += thing.held[0]; total += thing[0]; total += Thing(i).x; thing.x = i; thing.z = Bomb()
total += slotted.x; slotted.y = Bomb(); total += setting; total += helper(i); total += helper(1, c=i)
total += items[2]; total += items[-1] + len(items); items[0] = Bomb(); items[1] = i; items[bomb] = i
items.append(i) or items.pop(); total += bomb in items; total += table[1]; table[2] = Bomb()
total += table.get(bomb, 0); table[bomb] = i; total += table["a"]; total += bomb in members
total += data[3]; data[bomb] = 1; total += next(numbers); spare = Bomb(); Bomb(); tick()
total += bomb + i; total += i + bomb; total += bomb[i]; total += len(bomb); total += float(bomb)
total += 1 if bomb else 2; first, second = bomb; total += bomb < i; total += min(i, bomb) is i
total += isinstance(thing, Thing); total += boxed[0] % 7; held = thing.held; total += held[0]
total += len((thing.held, tick())[0]); total += (boxed[0], tick())[0] % 5; total += local; local = i
total += sum(each for each in (i, local)); total += len([tick() for _ in items]); *_, spare = i, Bomb()
for each in items: total += tick() or 1
for key, each in table.items(): total += tick() or 1
for each in members: total += tick() or 1
for index, each in enumerate(items): spare = Bomb()
for each, other in zip(items, data): total += tick() or other
"""

SABOTAGE = """
items.clear(); items.extend(range(50)); items.pop(); items[:] = [0.5] * 4
table.clear(); table.update(dict.fromkeys(range(40), 1)); table.pop(1); members.clear()
members.update(range(40)); data.clear(); data.extend(bytes(999)); boxed[0] = 3**50; numbers.close()
thing.__class__ = Other; thing.__dict__ = {"x": 8}; vars(thing).clear(); vars(thing)["x"] = 0.5
del thing.x; thing.x = 2**62; thing.held = [9]; thing.held.clear(); thing.method = stranger
thing = Other(); del slotted.x; Thing.__bases__ = (Other,); del Thing.method; Base.method = stranger
Base.constant = 9; del Base.constant; Thing.x = property(lambda self: 6); del Thing.computed
Thing.computed.__init__(lambda self: 9); Thing.__init__ = lambda self, x: None; del Thing.__getitem__
Thing.__getattribute__ = lambda self, name: 1; Thing.__setattr__ = lambda *_: None; Thing = Other
gc.get_referents(vars(Base))[0].pop("constant"); gc.get_referents(vars(Thing))[0].pop("method")
helper.__code__ = stranger.__code__; helper.__defaults__ = (9,); helper.__defaults__ = None
helper.__kwdefaults__["c"] = 8; helper.__kwdefaults__ = None; helper = stranger; del helper
Base.method.__code__ = (lambda self, a: 7).__code__; loop.__code__ = (lambda: 0).__code__
del Bomb.__add__, Bomb.__radd__; del Bomb.__del__; Bomb.__len__ = lambda self: 0; bomb = 1
setting = 0.5; del setting; len = lambda value: 0; gc.collect(); 1 / 0; gc.get_referrers(items)
frame.f_locals["local"] = 0.5; frame.f_locals["held"] = [7]; frame.f_locals["spare"] = None
sys.setprofile(lambda *_: None); sys.settrace(lambda *_: None); frame.f_trace = lambda *_: None
"""


def split(text):
    return [part for line in text.strip().split("\n") for part in line.split("; ")]


def make_loop(generator):
    body = "".join(f"        {line}\n" for line in generator.sample(split(STATEMENTS), 5))
    # The loop works on globals, or on variables of its own.
    names = generator.sample("thing items table members data bomb helper Thing".split(), 3)
    parameters = ", ".join(f"{name}={name}" for name in names)
    return (
        f"def loop(*, {parameters}):\n    total = local = 0\n    held = [1]\n"
        f"    for i in range(30):\n{body}        trace.append(total)\n"
    )


def run(seed):
    generator = random.Random(seed)
    source = make_loop(generator)
    plan = {generator.randrange(150): generator.choice(split(SABOTAGE)) for _ in range(3)}
    world = {"gc": gc, "sys": sys, "trace": [], "ticks": 0, "plan": plan, "strike": strike}
    exec(TICK + WORLD + source, world)
    for _ in range(4):
        try:
            world["loop"]()
        except Exception as error:
            world["trace"].append(type(error).__name__)
    sys.settrace(None)
    sys.setprofile(None)
    outcome = zlib.crc32(repr([each for each in world["trace"] if type(each) in PLAIN]).encode())
    plan.clear()
    return outcome


def strike(world, sabotage):
    frame = sys._getframe() if "frame" in sabotage else None
    while frame and frame.f_code.co_name != "loop":
        frame = frame.f_back
    world["frame"] = frame
    try:
        exec(sabotage, world)
    finally:
        world["frame"] = None


PLAIN = int, float, str
TICK = """
def tick():
    global ticks
    ticks += 1
    if ticks in plan:
        strike(globals(), plan[ticks])
"""

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("count", type=int)
parser.add_argument("--first", type=int, default=0, help="the first seed")
options = parser.parse_args()

warnings.simplefilter("ignore")
sys.unraisablehook = lambda unraisable: None
gc.disable()
gc.freeze()
for seed in range(options.first, options.first + options.count):
    print(seed, run(seed), flush=True)
    gc.collect()
