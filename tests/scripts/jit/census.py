"""The number of objects does not depend on when a loop enters compiled code."""

import gc


def count_twice():
    try:
        raise KeyError
    except KeyError:
        pass
    before = len(gc.get_objects())
    for _ in range(20_000):
        pass
    return len(gc.get_objects()) - before


gc.disable()
print(count_twice())
