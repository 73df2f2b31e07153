"""Web analytics in a functional style: closures, decorators and pipelines of generators."""

from itertools import accumulate, chain, groupby, islice, pairwise, takewhile

EVENTS = 270_000
IDLE_LIMIT = 1800
PAGES = ("home", "search", "product", "product", "reviews", "cart", "checkout", "help")
FUNNEL = ("home", "product", "cart", "checkout")


def fold(function, items, start):
    for item in items:
        start = function(start, item)
    return start


def pipe(*stages):
    return lambda value: fold(lambda result, stage: stage(result), stages, value)


def curry(function):
    def with_first(*first):
        return lambda *rest: function(*first, *rest)

    return with_first


def memoize(function):
    known = {}

    def wrapper(*arguments):
        if arguments not in known:
            known[arguments] = function(*arguments)
        return known[arguments]

    return wrapper


def iterate(step, value):
    while True:
        yield value
        value = step(value)


def field(name):
    return lambda record: record[name]


mapping, keeping = curry(map), curry(filter)


@curry
def grouped_by(key, items):
    return ((name, tuple(group)) for name, group in groupby(sorted(items, key=key), key))


@curry
def split_when(is_gap, items):
    run = []
    for item in items:
        if run and is_gap(run[-1], item):
            yield tuple(run)
            run = []
        run.append(item)
    if run:
        yield tuple(run)


def tally(items):
    return {name: len(group) for name, group in grouped_by(lambda item: item)(items)}


def running_mean():
    count, total = 0, 0.0

    def add(value):
        nonlocal count, total
        count, total = count + 1, total + value
        return total / count

    return add


def events(count):
    noise = (state >> 8 for state in iterate(lambda x: (x * 69069 + 1) % 2**32, 7))
    draws = tuple(islice(zip(noise, noise, noise), count))
    times = accumulate(pause % 9 for pause, _, _ in draws)
    return (
        {"time": time, "user": user % 97 * (user % 13), "page": PAGES[page % 1009 % len(PAGES)]}
        for time, (_, user, page) in zip(times, draws)
    )


@memoize
def funnel_depth(pages):
    remaining = iter(pages)
    return sum(1 for _ in takewhile(lambda step: step in remaining, FUNNEL))


@memoize
def region_of(user):
    return ("north", "south", "east", "west")[sum(map(int, str(user))) % 4]


def summarize(session):
    pages = tuple(map(field("page"), session))
    return {
        "region": region_of(session[0]["user"]),
        "pages": pages,
        "seconds": session[-1]["time"] - session[0]["time"],
        "depth": funnel_depth(pages),
    }


sessions_of = pipe(
    keeping(lambda event: event["user"] != 0),
    grouped_by(field("user")),
    mapping(lambda entry: entry[1]),
    mapping(split_when(lambda before, after: after["time"] - before["time"] > IDLE_LIMIT)),
    chain.from_iterable,
    mapping(summarize),
    mapping(lambda session: {**session, "bounced": len(session["pages"]) == 1}),
    tuple,
)

commonest_moves = pipe(
    mapping(field("pages")),
    mapping(pairwise),
    chain.from_iterable,
    keeping(lambda move: move[0] != move[1]),
    tally,
    lambda counts: sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))[:3],
)


def report(region, sessions):
    *_, mean = map(running_mean(), map(field("seconds"), sessions))
    reached = [sum(s["depth"] > step for s in sessions) for step, _ in enumerate(FUNNEL)]
    yield f"{region}: {len(sessions)} sessions of {mean:.1f} s"
    yield f"  bounced {sum(map(field('bounced'), sessions)) / len(sessions):.1%}"
    yield "  " + " > ".join(f"{page} {count}" for page, count in zip(FUNNEL, reached))
    yield from (f"  {a} -> {b}: {count}" for (a, b), count in commonest_moves(sessions))


regions = grouped_by(field("region"))(sessions_of(events(EVENTS)))
print(*chain.from_iterable(report(*region) for region in regions), sep="\n")
