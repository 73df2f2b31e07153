"""The language and its built-in types, in the proportions of ordinary programs."""

import math


def numbers(count, seed=7):
    for _ in range(count):
        seed = (seed * 1103515245 + 12345) & 0x7FFFFFFF
        yield seed >> 8


def word(number):
    return "".join("aeioustrnlmdk"[(number >> shift) % 13] for shift in range(2 + number % 6))


class Point:
    __slots__ = ("x", "y")

    def __init__(self, x, y):
        self.x = x
        self.y = y

    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)

    def __mul__(self, factor):
        return Point(self.x * factor, self.y * factor)

    def __eq__(self, other):
        return isinstance(other, Point) and (self.x, self.y) == (other.x, other.y)

    def __lt__(self, other):
        return self.length < other.length

    def __hash__(self):
        return hash((self.x, self.y))

    @property
    def length(self):
        return math.sqrt(self.x * self.x + self.y**2)


class Item:
    tax = 0.2

    def __init__(self, name, price, *, tags=(), owner=None):
        self.name = name
        self.price = price
        self.tags = set(tags)
        self.owner = owner

    def cost(self, count=1):
        return self.price * count * (1 + self.tax)

    @classmethod
    def parse(cls, line):
        name, price, *tags = line.strip().split(",")
        return cls(name.title(), float(price), tags=tags)

    def __repr__(self):
        return f"{type(self).__name__}({self.name!r}, {self.price:.2f})"


class Book(Item):
    tax = 0.0

    def cost(self, count=1):
        return super().cost(count) - min(count, 3) / 4


class Tool(Item):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.uses = 0


class Shelf:
    def __init__(self):
        self.items = []
        self.depth = 0

    def __len__(self):
        return len(self.items)

    def __getitem__(self, index):
        return self.items[index]

    def __iter__(self):
        yield from self.items

    def __enter__(self):
        self.depth += 1
        return self

    def __exit__(self, kind, error, traceback):
        self.depth -= 1
        return kind is not None and issubclass(kind, LookupError)


def counted(function):
    calls = 0

    def wrapper(*arguments, **options):
        nonlocal calls
        calls += 1
        return function(*arguments, **options)

    return wrapper


@counted
def label(item, width=12, fill=" "):
    return item.name.ljust(width, fill) + "%6.1f %s" % (item.price, len(item.tags))


def shop(values):
    shelf = Shelf()
    for index, value in enumerate(values):
        line = f" {word(value)},{value % 9000 / 100},{word(index)},{value % 7}\n"
        item = (Item, Book, Tool)[value % 3].parse(line)
        item.owner = shelf if value % 50 == 0 else None
        with shelf as opened:
            opened.items.append(item)
            opened[value % (len(opened) + 1)].tags.add("seen")
    total = 0.0
    for item in shelf:
        total += item.cost() + item.cost(count=2)
        if hasattr(item, "uses") and not isinstance(item, (Book, str)):
            setattr(item, "us" + "es"[: len(item.name)], getattr(item, "uses", 0) + 1)
        try:
            total += int(sorted(item.tags)[-1 if total % 5 < 1 else 0])
        except ValueError:
            total -= 1
    ranked = sorted(shelf, key=lambda item: (-item.price, item.name))
    return [label(item, fill=".") + repr(item) + str(round(total, 2)) for item in ranked]


def prose(values):
    text = " ".join([word(value) for value in values])
    counts, places = {}, {}
    for index, each in enumerate(text.split()):
        counts[each] = counts.get(each, 0) + 1
        places.setdefault(each[:2], []).append(index)
        if each.startswith("a") or each.endswith(("s", "t")) or "ou" in each:
            counts[each.upper().replace("A", "4").lower()] = each.find("e")
    line = ""
    for letter in text:
        if letter == " " and len(line) > 30:
            line = line.encode().decode().partition(" ")[0]
        elif letter.isalpha() and letter not in "aeiou":
            line += chr(ord(letter) ^ 1)
    longest = {key: max(found) - min(found) for key, found in places.items() if len(found) > 1}
    for key in list(longest):
        if key in counts:
            del longest[key]
    return ["{:>8} {}".format(*pair) for pair in sorted(counts.items())], dict(longest)


def grid(values):
    side = 30
    rows = [[values[y * side + x] % 10 for x in range(side)] for y in range(side)]
    seen, pending, depths = {(0, 0)}, [(0, 0)], {(0, 0): 0}
    while pending:
        x, y = place = pending.pop()
        for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            near = (x + dx, y + dy)
            if 0 <= near[0] < side and 0 <= near[1] < side and near not in seen:
                seen.add(near)
                depths[near] = depths[place] + rows[y][x]
                pending.append(near)
    for row, column in zip(rows, zip(*rows)):
        for index in range(1, side):
            if row[index] < row[index - 1]:
                row[index], row[index - 1] = row[index - 1], row[index]
            row[index] += abs(column[index] - index) // 2 | index << 1
    odd = frozenset(place for place, depth in depths.items() if depth & 1)
    return len(seen - odd), len(seen & odd), sum(map(sum, rows)), any(0 in row for row in rows)


def geometry(values):
    points = [Point(value % 97 / 3, value % 89 - 40.5) for value in values]
    centre, energy = Point(0.0, 0.0), 0.0
    for point in points:
        centre = centre + point * 0.001
        energy += (point.x - centre.x) * (point.y - centre.y) / (1.0 + point.length)
        if energy > 100.0:
            energy = math.sin(energy) - math.floor(point.x)
    return len(set(points)), sorted(points[::4])[0], int(energy)


def tree(values):
    if len(values) < 3:
        return values[0] % 100
    middle = len(values) // 2
    return {"kind": "+-*"[values[0] % 3], "parts": [tree(values[:middle]), tree(values[middle:])]}


def evaluate(node):
    match node:
        case int():
            return node
        case {"kind": "*", "parts": [left, right]}:
            return evaluate(left) * evaluate(right) + 1
        case _:
            return sum(evaluate(part) for part in node["parts"])


def formula(values):
    large = abs(evaluate(tree(values))) + 2**70
    return [divmod(large * value, 10**20 + value)[1] % 1000 for value in values[:300]], str(large)


def octets(values):
    data = bytearray()
    for value in values:
        data += value.to_bytes(4, "big")
        data.append(value & 255)
    data, check = bytes(data), 0
    for start in range(0, len(data), 5):
        check = (check * 31 + int.from_bytes(data[start : start + 4], "big") ^ data[start]) % 65521
    source = numbers(len(values))
    while (value := next(source, None)) is not None:
        check -= value
    return check, data.hex()


results = []
for turn in range(30):
    values = list(numbers(1500, turn))
    results.append([job(values) for job in (shop, prose, grid, geometry, formula, octets)])
