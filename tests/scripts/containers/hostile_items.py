"""No method may crash when the items' own methods change the containers that it is working on."""

import _heapq
import itertools
from _collections import OrderedDict, defaultdict, deque

state, victims, depth = 1, [], 0


def roll(limit):
    global state
    state = (state * 48271) % 2147483647
    return state % limit


def meddle():
    global depth
    if depth or not victims or roll(4):
        return
    depth += 1
    victim = victims[roll(len(victims))]
    try:
        if roll(3) == 0:
            victim.clear()
        elif isinstance(victim, dict):
            victim.popitem() if roll(2) else victim.update(dict.fromkeys(range(roll(30))))
        elif roll(2):
            victim.pop()
        else:
            (victim.update if isinstance(victim, set) else victim.extend)(range(roll(30)))
    except LookupError:
        pass
    depth -= 1


class Hostile:
    def __hash__(self):
        meddle()
        return roll(2)

    def __eq__(self, other):
        meddle()
        return roll(3) == 0

    def __index__(self):
        meddle()
        return roll(5)

    def __repr__(self):
        meddle()
        return "hostile"

    def __del__(self):
        meddle()

    __lt__ = __gt__ = __eq__


def items():
    return [Hostile() if roll(4) else (Hostile(),) for _ in range(roll(9))]


def pairs():
    return [(item, Hostile()) for item in items()]


MAKERS = [
    items,
    lambda: set(items()),
    lambda: deque(items(), 6),
    lambda: dict(pairs()),
    lambda: OrderedDict(pairs()),
    lambda: defaultdict(Hostile, pairs()),
]
FUNCTIONS = [
    sorted, min, repr, set, dict, _heapq.heappop, _heapq.heappush, _heapq.heapify,
    lambda *sources: [list(group) for _, group in itertools.groupby(*sources)],
    lambda left, right: (left.items() ^ right.items(), left.keys() & right, left.items() <= right.items()),
]
UNWANTED = ("__class__", "__init_subclass__", "__setattr__", "__delattr__")
NAMES = [[name for name in dir(make()) if name not in UNWANTED] for make in MAKERS]

finished = 0
for turn in range(ROUNDS := 6000):
    kind = turn % len(MAKERS)
    subject, other = MAKERS[kind](), MAKERS[kind if roll(2) else roll(len(MAKERS))]()
    choices = [other, subject, Hostile(), slice(Hostile(), None, roll(3) or None)]
    arguments = [choices[roll(4)] for _ in range(roll(3))]
    victims = [subject, other]
    try:
        if roll(5):
            getattr(subject, NAMES[kind][roll(len(NAMES[kind]))])(*arguments)
        else:
            FUNCTIONS[roll(len(FUNCTIONS))](subject, *arguments)
    except (TypeError, ValueError, LookupError, RuntimeError, AttributeError, ImportError):
        pass
    victims = []
    finished += all(len(container) == sum(1 for _ in container) for container in (subject, other))
print(finished == ROUNDS)
