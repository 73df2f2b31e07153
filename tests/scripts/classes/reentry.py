"""Classes that recurse without end, or change in the middle of a lookup, raise or carry on."""

import gc


def outcome(action):
    try:
        return action()
    except (RecursionError, TypeError) as error:
        return type(error).__name__


wrapper = staticmethod(len)
wrapper.__init__(wrapper)
print(outcome(wrapper), outcome(lambda: repr(wrapper)))


class Looping:
    pass


looping = Looping()
Looping.__call__ = Looping.__len__ = looping
print(outcome(looping), outcome(lambda: len(looping)))
print(outcome(lambda: len(type("Borrower", (), {"__len__": list.__len__})())))


class Replacing(str):
    def __hash__(self):
        return hash("name")

    def __eq__(self, other):
        looping.__dict__ = {}
        gc.collect()
        return False


looping.__dict__ = {Replacing("other"): 1}
print(getattr(looping, "name", "absent"), vars(looping))


class Root:
    depth = 0


leaf = Root
for _ in range(300):
    leaf = type("Leaf", (leaf,), {})
print(leaf.depth)
Root.depth, Root.__len__ = 300, lambda self: 3
print(leaf.depth, len(leaf()))


class Changing:
    def __del__(self):
        self.__class__ = Root
        self.late = "set while dying"
        print(self.late, len(self))


Changing().early = 1
