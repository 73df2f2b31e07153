"""_heapq and _bisect."""


import _bisect as bisect
import _heapq as heapq


def attempt(action, *arguments, **keywords):
    try:
        print(repr(action(*arguments, **keywords)))
    except Exception as error:
        print(f"{type(error).__name__}: {error}")


heap = [(number * 37 % 11, str(number)) for number in range(12)]
heapq.heapify(heap)
heapq.heappush(heap, (2.5, "pushed"))
print(heapq.heapreplace(heap, (4, "x")), heapq.heappushpop(heap, (-1, "y")), heap)
print([heapq.heappop(heap)[0] for _ in range(len(heap))])
attempt(heapq.heappop, [])
attempt(heapq.heappush, (), 1)

numbers = [1, 2, 2, 2, 5]
print(bisect.bisect_left(numbers, 2), bisect.bisect_right(numbers, 2), bisect.bisect_left(numbers, 9, hi=2))
print(bisect.bisect_left(range(10**12), 10**18, key=lambda number: number**2))
bisect.insort_left(numbers, 2.0)
bisect.insort_right(numbers, 2.0)
print(numbers)
attempt(bisect.bisect_left, numbers, 1, -1)
