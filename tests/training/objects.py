"""Classes, closures, generators and exceptions, as frameworks use them."""


class Setting:
    def __set_name__(self, owner, name):
        self.name = name

    def __get__(self, instance, owner=None):
        return self if instance is None else instance.values.get(self.name, 0)

    def __set__(self, instance, value):
        instance.values[self.name] = value


class Registry(type):
    classes = {}

    def __init__(cls, name, bases, namespace):
        super().__init__(name, bases, namespace)
        cls.classes[name.lower()] = cls


class Part(metaclass=Registry):
    weight = Setting()

    def __init__(self, name, *parts, parent=None, **values):
        self.name, self.parts, self.parent, self.values = name, list(parts), parent, values
        for part in parts:
            part.parent = self

    def __getattr__(self, name):
        try:
            return self.values[name]
        except KeyError:
            raise AttributeError(name) from None

    def __contains__(self, name):
        return any(part.name == name for part in self.parts)

    def __bool__(self):
        return self.name != ""

    def walk(self):
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def depth(self):
        return 0 if self.parent is None else self.parent.depth + 1

    def describe(self, indent="", *, upper=False):
        return indent + (self.name.upper() if upper else self.name)


def make_kind(number):
    class Kind(Part):
        rank = number

        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            setattr(self, f"extra{number % 3}", None)

        def describe(self, indent="", **options):
            return f"{super().describe(indent, **options)}:{self.rank}"

    return Registry(f"Kind{number}", (Kind,), {})


class Printer:
    def __init__(self):
        self.lines = []

    def __call__(self, part):
        getattr(self, "print_" + part.__class__.__name__.lower(), self.print_other)(part)

    def print_kind1(self, part):
        self.lines.append(part.describe("  " * part.depth, upper=True))

    def print_other(self, part):
        if isinstance(part, KINDS[:3]) or type(part) is Part or getattr(part, "size", 0) > 50:
            self.lines.extend((part.describe(), str(part.weight)))


KINDS = tuple(map(make_kind, range(9)))


def assemble(seed, depth):
    parts = [assemble(seed * 7 % 101 + index, depth - 1) for index in range(seed % 4 + 1) if depth]
    options = {"size": seed} if seed % 3 else {}
    part = KINDS[seed % len(KINDS)](f"part{seed}", *parts, **options)
    part.weight += seed % 10
    return part


def catalogue(seed):
    root, printer = assemble(seed, 5), Printer()
    groups, owners, seen = {}, {}, set()
    for part in root.walk():
        printer(part)
        groups.setdefault(type(part), set()).add(part.name)
        owners[part] = owners.get(part.parent, ()) + (part.name,)
        seen.add((part.name, part.depth))
        if part and "part3" in part and part.parent in (None, root):
            part.values = {**part.values, "marked": id(part) in owners}
    common = set()
    for names in sorted(groups.values(), key=len):
        common |= names - common if names.isdisjoint(common) else names & set(printer.lines)
    paths = list(owners.values())
    paths.remove(paths[len(paths) // 2])
    return "\n".join(printer.lines), min(paths), max(seen), dict(zip(common, paths))


class Link:
    def __init__(self, key, left=None, right=None):
        self.key, self.left, self.right = key, left, right


def inserted(link, key):
    if link is None:
        return Link(key)
    if key < link.key:
        return Link(link.key, inserted(link.left, key), link.right)
    return link if key == link.key else Link(link.key, link.left, inserted(link.right, key))


def index_of(seed):
    names = numbers = None
    for number in range(300):
        names = inserted(names, f"{number * seed % 997:03}")
        numbers = inserted(numbers, (number * 61 + seed) % 257)
    return names, numbers


class RefusedError(Exception):
    def __init__(self, job, cause="busy"):
        super().__init__(f"{job}: {cause}")
        self.job = job


def retrying(function, times=2):
    def wrapper(*arguments, **options):
        for attempt in range(times):
            try:
                return function(*arguments, attempt=attempt, **options)
            except RefusedError as error:
                last = error
            finally:
                wrapper.calls += 1
        raise LookupError(last.job) from last

    wrapper.calls = 0
    return wrapper


@retrying
def serve(job, table, attempt):
    if job % 5 == attempt or job % 23 == 0:
        raise RefusedError(job)
    first, *others = table[job % 8]
    return first + sum(other * 0.5 for other in others if other)


def averages():
    total = count = 0
    while True:
        try:
            total += yield total / (count or 1)
            count += 1
        except LookupError:
            total = count = 0


def jobs(seed):
    table = [[(row * column + seed) % 7 for column in range(5)] for row in range(8)]
    meter, results = averages(), []
    next(meter)
    for job in range(500):
        try:
            results.append(meter.send(serve(job, table=table)))
        except LookupError as error:
            meter.throw(error)
        results[-3:] = reversed(results[-3:])
    return all(map(lambda result: result >= 0, results))


for turn in range(1, 120):
    catalogue(turn), index_of(turn), jobs(turn)
