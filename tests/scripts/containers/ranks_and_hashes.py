# Shortcuts that must not show: dates sort by rank, and a long tuple remembers its hash.
import itertools
from _datetime import UTC, date, datetime, time, timedelta, timezone

steps = [number * 7919 % 211 for number in range(200)]
east = timezone(timedelta(hours=9))
for make in (
    lambda step: date(2000, 1, 1) + timedelta(step),
    lambda step: datetime(2000, 1, 1) + timedelta(hours=step, microseconds=step),
    lambda step: datetime(2000, 1, 1, tzinfo=east if step % 2 else UTC) + timedelta(hours=step),
    lambda step: time(step % 24, step % 60),
    lambda step: timedelta(days=(step - 100) * 9_000_000),
    lambda step: (date(2000, 1, 1 + step % 5), -step),
):
    items = sorted(map(make, steps))
    print(all(first <= second for first, second in itertools.pairwise(items)))
for mixed in ([datetime(2000, 1, 1), datetime(2000, 1, 2, tzinfo=UTC)], [date(2000, 1, 1), datetime(2000, 1, 2)], [1j, 2j]):
    try:
        mixed.sort()
    except TypeError as error:
        print(error)


class Counted:
    calls = 0

    def __hash__(self):
        Counted.calls += 1
        return 1


for length in (32, 33, 100):
    plain, watched = tuple(range(-length, 0)), (*range(length), (Counted(),))
    print(hash(plain), hash(plain), hash(watched) == hash(watched), Counted.calls)
    print(len(set(map(hash, itertools.combinations(range(length + 1), length)))))
