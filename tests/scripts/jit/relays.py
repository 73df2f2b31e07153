"""A chain of `yield from` is skipped in both directions, but every link is there to be seen."""

import sys


def stack():
    frame, names = sys._getframe(1), []
    while frame.f_code.co_name in ("link", "leaf"):
        names.append((frame.f_code.co_name, frame.f_lineno))
        frame = frame.f_back
    return names


def leaf():
    sent = None
    while sent != "stop":
        try:
            sent = yield sent, stack(), repr(sys.exception()), [each.gi_running for each in chain]
        except KeyError:
            sent = "caught"
        if sent == "fail":
            raise IndexError
    return "stopped"


def link(inner, handles):
    try:
        try:
            if handles:
                raise ValueError
        except ValueError:
            return (yield from inner)
        return (yield from inner)
    except IndexError:
        yield "recovered"


def start():
    global chain
    chain = [leaf()]
    for handles in False, True, False:
        chain.append(link(chain[-1], handles))
    next(chain[-1]), next(chain[-1])
    return chain[-1]


def attempt(action):
    try:
        return action()
    except (StopIteration, RecursionError) as error:
        return type(error).__name__, getattr(error, "value", None)


def at_depth(depth, action):
    return at_depth(depth - 1, action) if depth else action()


outer = start()
print(outer.send(1), outer.throw(KeyError), outer.send(2), sep="\n")
print([(each.gi_frame.f_lineno, each.gi_suspended) for each in chain], outer.gi_yieldfrom is chain[2])
print(chain[1].send("from the middle"), outer.send(3), sep="\n")
print(outer.send("fail"), attempt(outer.__next__))
print(attempt(lambda: start().send("stop")))
for index in range(3):
    outer = start()
    chain[index].close()
    print(attempt(outer.__next__), [each.gi_frame is None for each in chain])

outer, events = start(), []
sys.setprofile(lambda frame, event, _: frame.f_code.co_name == "link" and events.append(event))
next(outer)
sys.setprofile(None)
print(events)

sys.setrecursionlimit(50)
print({attempt(lambda: at_depth(depth, outer.__next__))[0] for depth in range(30, 50) if (outer := start())} == {None, "RecursionError"})
