"""Containers, and the built-in functions and modules that work on them."""

SETUP = """
import bisect, collections, functools, heapq, itertools, operator, random, types
random.seed(1)
ints = [random.randrange(10 * n) for _ in range(n)]
floats = [random.random() for _ in range(n)]
strs = [f"key{number}" for number in ints]
pairs = list(zip(ints, strs))
ordered, frozen = sorted(ints), tuple(ints)
by_int, by_str, by_pair = dict(pairs), dict(zip(strs, ints)), dict.fromkeys(pairs)
first, second = set(ints), set(range(0, 10 * n, 7))
twin_list, twin_dict, key, pair = ints[:], dict(by_str), strs[0], pairs[0]
queue, recent = collections.deque(ints), collections.OrderedDict(pairs)
cached = functools.lru_cache(n)(max)
immutable, proxy, twin_tuple = frozenset(ints), types.MappingProxyType(by_str), tuple(twin_list)
twin_set, far, twin_queue, twin_recent = set(ints), set(range(-n, 0)), queue.copy(), recent.copy()
Point = collections.namedtuple("Point", "x y")
point, tally, get_first, get_real = Point(1, 2), collections.Counter(strs), operator.itemgetter(0), operator.attrgetter("real")
by_difference = functools.cmp_to_key(lambda left, right: left - right)
"""

SCALING = """
list(ints)
list(range(n))
tuple(strs)
ints[::2]
strs + strs
[None] * n
ints == twin_list
-1 in ints
"absent" in strs
ints.count(3)
list(reversed(strs))
repr(ints)
repr(by_str)
hash(frozen)
sorted(ints)
sorted(ordered)
sorted(floats)
sorted(strs)
sorted(pairs)
sorted(pairs, key=operator.itemgetter(1))
sorted(ints, key=lambda item: -item, reverse=True)
sum(ints)
sum(floats)
sum(range(n))
max(ints)
min(strs)
max(by_str, key=by_str.get)
all(strs)
list(enumerate(strs))
list(zip(ints, strs))
list(map(abs, ints))
list(filter(None, ints))
dict(pairs)
dict(zip(strs, ints))
dict.fromkeys(strs)
by_str.copy()
by_str | by_int
by_str == twin_dict
list(by_str.items())
list(by_str.values())
for item in pairs: by_pair[item]
for item in strs: by_str.get(item)
for item in ints: item in first
set(ints)
set(strs)
set(pairs)
first.copy()
first & second
first | second
first - second
first ^ second
first <= first
list(first)
by_int.keys() & second
collections.Counter(strs)
collections.deque(ints)
collections.OrderedDict(pairs)
for item in ints: recent.move_to_end(item)
for item in ints: cached(item, 1)
heap = ints[:]; heapq.heapify(heap); [heapq.heappop(heap) for _ in ints]
heap = []; [heapq.heappush(heap, item) for item in pairs]; [heapq.heappop(heap) for _ in ints]
for item in ints: bisect.bisect(ordered, item)
functools.reduce(operator.add, ints)
list(itertools.chain(ints, strs))
list(itertools.accumulate(ints))
list(itertools.islice(itertools.count(), n))
list(itertools.product(ints, "ab"))
for _ in itertools.islice(itertools.permutations(range(9)), n): pass
[list(group) for _, group in itertools.groupby(ints)]
strs[:]
strs.copy().clear()
strs * 3
frozen * 3
frozen + frozen
frozen[::-1]
frozen == twin_tuple
ints <= twin_list
[].extend(strs)
copy = strs[:]; copy[::2] = strs[::2]
copy = strs[:]; del copy[::2]
copy = ints[:]; copy.sort()
copy = ints[:]; copy.remove(ints[-1])
copy = ints[:]; [copy.pop() for _ in ints]
ints.reverse(); ints.reverse()
strs.insert(0, key); strs.pop(0)
strs.index(strs[-1])
frozen.index(ints[-1])
frozen.count(3)
0.5 in floats
(0, "") in pairs
repr(pairs)
repr(floats)
repr(first)
[*ints, *strs]
head, *rest = strs
hash(tuple(strs))
any(map(callable, ints))
max(floats)
min(pairs)
sorted(ints, key=by_difference)
list(zip(*pairs))
list(reversed(range(n)))
list(by_str)
list(reversed(by_str.keys()))
dict(by_str).clear()
{}.update(by_int)
{number: text for number, text in pairs}
for name, number in by_str.items(): pass
copy = by_str.copy(); [copy.popitem() for _ in by_str]
copy = by_int.copy(); [copy.pop(number) for number in by_int]
-1 in by_str.values()
by_str.keys() == twin_dict.keys()
by_str.items() ^ twin_dict.items()
by_int.keys() - second
by_int.keys().isdisjoint(far)
by_str.items().isdisjoint(ints)
proxy.copy()
first == twin_set
first.union(ints)
first.intersection(ints)
first.difference(ints)
first.symmetric_difference(ints)
first.issubset(twin_set)
first.issuperset(ints)
first.isdisjoint(far)
set().update(strs)
first.copy().intersection_update(second)
first.copy().difference_update(second)
first.copy().symmetric_difference_update(second)
first.copy().clear()
copy = first.copy(); [copy.pop() for _ in first]
{number for number in ints}
set(floats)
hash(frozenset(ints))
immutable.union(second)
immutable.intersection(second)
immutable.difference(second)
immutable.symmetric_difference(second)
immutable.issubset(first)
immutable.issuperset(first)
immutable.isdisjoint(far)
list(queue)
queue.copy()
queue == twin_queue
queue.rotate(n // 2); queue.rotate(-(n // 2))
queue.reverse(); queue.reverse()
queue.count(3)
-1 in queue
queue[n // 2]
queue.insert(n // 2, 0); del queue[n // 2]
collections.deque(ints, 3)
collections.deque().extendleft(strs)
list(recent.items())
recent.copy()
recent == recent
copy = twin_recent.copy(); [copy.popitem(last=False) for _ in twin_recent]
groups = collections.defaultdict(list); [groups[number].append(text) for number, text in pairs]
tally.most_common(3)
heapq.nsmallest(5, floats)
list(heapq.merge(ordered, ordered))
bisect.insort(ordered, -1); del ordered[0]
bisect.bisect_left(pairs, n, key=get_first)
list(itertools.chain.from_iterable(pairs))
list(itertools.islice(itertools.cycle("abc"), n))
list(itertools.islice(itertools.combinations(range(99), 3), n))
list(itertools.islice(itertools.combinations_with_replacement(range(99), 3), n))
list(itertools.repeat(key, n))
list(itertools.batched(ints, 3))
list(itertools.pairwise(ints))
for left, right in itertools.pairwise(ints): pass
list(itertools.compress(strs, ints))
list(itertools.takewhile(bool, strs))
list(itertools.dropwhile(bool, strs))
list(itertools.filterfalse(None, ints))
list(itertools.starmap(operator.eq, pairs))
for left, right in itertools.zip_longest(ints, strs): pass
list(zip(*itertools.tee(ints)))
operator.countOf(ints, 3)
"""

SINGLE = """
ints.append(1); ints.pop()
ints.insert(0, 1); del ints[0]
ints[1:3]
ints[1:3] = pair
frozen[1:]
pair < pair
{"a": n, "b": n, "c": n}
dict(a=n, b=n)
{**by_str, "extra": 1}
{n, 1, 2}
by_str.setdefault(key, 0)
by_str["new"] = 1; by_str.pop("new")
by_str.update(a=1)
first.add(-5); first.discard(-5)
queue.append(queue.popleft())
collections.defaultdict(list)[key]
range(n)[2]
next(iter(by_str))
min(n, 3)
divmod(n, 3)
isinstance(n, (str, int))
ord(chr(n))
list()
tuple()
dict()
set()
ints[2]
ints[-1] = ints[-1]
by_str[key]
by_str.get("absent")
key in by_str
len(by_str)
proxy.get(key); proxy.keys(); proxy.values(); proxy.items()
first.add(-5); first.remove(-5)
immutable.copy()
range(1, n, 2)
range(n)[1:]
range(n).index(2)
range(n).count(2)
3 in range(n)
slice(1, None).indices(n)
next(reversed(ints))
max(n, 3, key=abs)
queue.appendleft(queue.pop())
recent["new"] = 1; del recent["new"]
tally[key] += 0
tally["absent"]
Point(1, 2)
point.x
point._replace(x=2)
point._asdict()
heapq.heappushpop(ordered, -1)
heapq.heapreplace(ordered, ordered[0])
operator.add(n, 1)
operator.index(n)
operator.getitem(ints, 1)
operator.length_hint(ints)
operator.itemgetter(0, 1)(pair)
operator.methodcaller("upper")(key)
get_first(pair)
get_real(n)
"""
