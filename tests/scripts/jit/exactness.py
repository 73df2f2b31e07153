# What compiled code leaves out or puts off must not show. Each loop runs long enough to be compiled.
import sys

ROUNDS = 20000
LATE = ROUNDS - 2
events = []


class Noisy:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        events.append(self.name)

    def __iter__(self):
        return iter(())


def make(name, index):
    return Noisy(name) if index >= LATE else [name]


def drop_at_return(index):
    third = None
    second = None
    first = make("made first", index)
    second = make("made second", index)
    third = make("made third", index)
    return first is second is third


def note_call(*ignored):
    if events:
        events.append("called")


def finalizers_keep_their_order():
    for index in range(ROUNDS):
        drop_at_return(index)
        note_call(*make("spread", index))
    print(events)


def third(depth):
    return descend(depth + 1)


def second(depth):
    return third(depth + 1)


def descend(depth):
    global deepest
    deepest = depth
    return leaf(depth) if depth > goal else second(depth + 1)


def leaf(depth):
    global deepest
    deepest = depth + 1


def inlined_calls_keep_to_the_recursion_limit():
    global goal
    for limit in (60, 61, 62):
        goal = 20
        for _ in range(ROUNDS // 4):
            descend(0)
        goal = 1000
        sys.setrecursionlimit(limit)
        try:
            descend(0)
        except RecursionError:
            print(limit, deepest)
        sys.setrecursionlimit(1000)


def look_up(table, key):
    try:
        return table[key]
    except KeyError:
        if key == LATE:
            entry = sys.exception().__traceback__
            print(entry.tb_frame.f_code.co_name, entry.tb_lineno, entry.tb_frame.f_locals["key"])
        return 1 // (ROUNDS - 1 - key)


def caught_exceptions_have_tracebacks():
    try:
        for index in range(ROUNDS):
            look_up({0: 1}, index)
    except ZeroDivisionError as error:
        print(repr(error.__context__), error.__context__.__traceback__.tb_lineno)


def loop_starts_inside_a_handler():
    total = 0
    for key in range(600):
        try:
            total += {}[key]
        except KeyError:
            for index in range(ROUNDS if key == 1 else 2):
                total += index
            if key == 599:
                print(total, sys.exception().__traceback__.tb_lineno)


def closures_meet():
    total = 0
    for index in range(ROUNDS):
        step = (lambda: total + 1) if index % 2 else (lambda: total + 3)
        total = step()
    print(total)


def forward(*args, **options):
    return show(0, *args, **options, last=1)


def show(first, second, *, index, **rest):
    if index == LATE:
        print(sys._getframe(1).f_locals, rest)


def forwarded_arguments_are_real():
    for index in range(ROUNDS):
        forward(index / 2, index=index, name="x")


def one_object_escapes_once():
    kept = []
    for index in range(ROUNDS):
        pair = (index, [index])
        alias = pair
        if index % 3 == 0:
            kept.append(pair)
        if index % 6 == 0:
            assert alias is kept[-1]
    print(len(kept))


def loop_is_entered_from_the_side(limit):
    """The innermost loop is compiled first, so the others are entered past their heads."""
    total = 0
    for _ in range(3):
        total += limit
        for _ in range(3):
            total += limit * 2
            for index in range(ROUNDS):
                total += index
    return total


finalizers_keep_their_order()
inlined_calls_keep_to_the_recursion_limit()
caught_exceptions_have_tracebacks()
loop_starts_inside_a_handler()
closures_meet()
forwarded_arguments_are_real()
one_object_escapes_once()
print(loop_is_entered_from_the_side(5), loop_is_entered_from_the_side(0.5))
