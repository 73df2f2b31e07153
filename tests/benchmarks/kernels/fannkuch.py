"""Flips the top of each pile of pancakes until the smallest is first, for every order of a pile."""


def count_flips(order):
    pile = order[:]
    flips = 0
    while top := pile[0]:
        pile[: top + 1] = pile[top::-1]
        flips += 1
    return flips


def advance(order):
    """Steps to the next permutation in dictionary order. False after the last one."""
    pivot = len(order) - 2
    while pivot >= 0 and order[pivot] > order[pivot + 1]:
        pivot -= 1
    if pivot < 0:
        return False
    larger = len(order) - 1
    while order[larger] < order[pivot]:
        larger -= 1
    order[pivot], order[larger] = order[larger], order[pivot]
    low, high = pivot + 1, len(order) - 1
    while low < high:
        order[low], order[high] = order[high], order[low]
        low += 1
        high -= 1
    return True


def fannkuch(size, last_top):
    """Tries the piles whose top pancake is no larger than last_top."""
    order = list(range(size))
    most = total = 0
    while order[0] <= last_top:
        flips = count_flips(order)
        total += flips
        if flips > most:
            most = flips
        if not advance(order):
            break
    return most, total


for size in range(5, 10):
    print(size, *fannkuch(size, size))
print(10, *fannkuch(10, 2))
