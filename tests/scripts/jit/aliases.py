"""Two names for one object that was never allocated, of which a branch changes one."""


class Point:
    def __init__(self, x):
        self.x = x


def pick(index):
    chosen = kept = Point(index)
    if index % 3 == 0:
        chosen = Point(1)
    return chosen.x + kept.x + (chosen is kept)


def pick_otherwise(index):
    chosen = kept = Point(index)
    chosen = chosen if index % 3 else Point(1)
    return chosen.x + kept.x + (chosen is kept)


print(sum(map(pick, range(50_000))), sum(map(pick_otherwise, range(50_000))))
