"""Plans a delivery trip by dynamic programming over dicts and tuples, top-down and bottom-up."""

INFINITY = float("inf")
TOWNS = """ashford bexley carlow dunmore elgin fairlie girvan hexham irvine jedburgh kelso lanark
moffat nairn""".split()
PLACES = {town: (n * n * 37 % 101, n * 59 % 83) for n, town in enumerate(TOWNS)}
ROADS = {
    (a, b): abs(ax - bx) + abs(ay - by)
    for a, (ax, ay) in PLACES.items()
    for b, (bx, by) in PLACES.items()
    if a != b
}


def edit_distance(first, second):
    table = {(i, 0): i for i in range(len(first) + 1)}
    table.update({(0, j): j for j in range(len(second) + 1)})
    for i, a in enumerate(first, 1):
        for j, b in enumerate(second, 1):
            table[i, j] = min(
                table[i - 1, j] + 1,
                table[i, j - 1] + 1,
                table[i - 1, j - 1] + (a != b),
            )
    return table[len(first), len(second)]


def misspelled(number):
    town = TOWNS[number * 5 % len(TOWNS)]
    at = number % len(town)
    return town[:at] + "aeiou"[number % 5] + town[at + 1 + number % 2 :]


def load_van(parcels, most_weight, most_volume):
    """The most valuable choice of parcels, from the best one for each weight and volume."""
    best = {(0, 0): (0, ())}
    for name, weight, volume, value in parcels:
        for (used_weight, used_volume), (worth, chosen) in list(best.items()):
            state = (used_weight + weight, used_volume + volume)
            if state[0] > most_weight or state[1] > most_volume:
                continue
            if state not in best or best[state][0] < worth + value:
                best[state] = (worth + value, chosen + (name,))
    return max(best.values())


def shortest_tour(home, towns):
    """Held and Karp's method: the best way to have seen each set of towns, by where it ends."""
    layer = {(frozenset([town]), town): (ROADS[home, town], (home, town)) for town in towns}
    for _ in range(len(towns) - 1):
        following = {}
        for (seen, last), (length, route) in layer.items():
            for town in towns:
                if town in seen:
                    continue
                key = (seen | {town}, town)
                candidate = length + ROADS[last, town]
                if candidate < following.get(key, (INFINITY,))[0]:
                    following[key] = (candidate, route + (town,))
        layer = following
    return min((length + ROADS[route[-1], home], route + (home,)) for length, route in layer.values())


def cheapest_fuel(route, tank):
    prices = {town: 130 + sum(map(ord, town)) % 37 for town in route}
    memo = {}

    def cost(stop, fuel):
        if stop == len(route) - 1:
            return 0, ()
        if (stop, fuel) in memo:
            return memo[stop, fuel]
        needed = ROADS[route[stop], route[stop + 1]]
        best = (INFINITY, ())
        for bought in range(max(0, needed - fuel), tank - fuel + 1):
            rest, plan = cost(stop + 1, fuel + bought - needed)
            total = rest + bought * prices[route[stop]]
            if total < best[0]:
                best = (total, (bought, *plan))
        memo[stop, fuel] = best
        return best

    return cost(0, 0)


def ways_to_pay(amount, coins, memo):
    if amount == 0:
        return 1
    if amount < 0 or not coins:
        return 0
    key = (amount, coins)
    if key not in memo:
        memo[key] = sum(
            ways_to_pay(amount - count * coins[0], coins[1:], memo)
            for count in range(amount // coins[0] + 1)
        )
    return memo[key]


def chance_of_being_on_time(legs, slack):
    chances = {(0, False): 1.0}
    for _ in range(legs):
        after = {}
        for (delay, was_jammed), chance in chances.items():
            jam = 0.5 if was_jammed else 0.125
            for extra, is_jammed, share in ((0, False, 0.75 - jam), (2, False, 0.25), (7, True, jam)):
                state = (delay + extra, is_jammed)
                after[state] = after.get(state, 0.0) + chance * share
        chances = after
    return sum(chance for (delay, _), chance in chances.items() if delay <= slack)


def main():
    orders = {}
    for number in range(500):
        address = misspelled(number)
        _, town = min((edit_distance(address, town), town) for town in TOWNS)
        orders.setdefault(town, []).append(number)
    print("orders:", {town: len(numbers) for town, numbers in sorted(orders.items())})

    parcels = [(f"p{n}", 2 + n * 7 % 19, 1 + n * 11 % 13, 10 + n * n % 47) for n in range(80)]
    worth, chosen = load_van(parcels, most_weight=150, most_volume=90)
    print("load:", worth, *chosen)

    length, route = shortest_tour(TOWNS[0], TOWNS[1:])
    print("tour:", length, *route)
    print("fuel:", *cheapest_fuel(route, tank=200))
    print("change:", ways_to_pay(1500, (200, 100, 50, 20, 10, 5, 2, 1), {}))
    print(f"on time: {chance_of_being_on_time(120, slack=260):.6f}")


main()
