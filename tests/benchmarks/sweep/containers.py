"""Containers, and the built-in functions and modules that work on them."""

SETUP = """
import bisect, collections, csv, datetime, functools, heapq, io, itertools, json, operator, random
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
records = [{"id": i, "name": s, "score": f, "tags": [1, None]} for (i, s), f in zip(pairs, floats)]
document = json.dumps(records)
lines = [f'{i},{s},"a, b",2.5' for i, s in pairs]
moment, day = datetime.datetime(2024, 5, 6, 7, 8), datetime.timedelta(1)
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
json.loads(document)
json.dumps(records)
list(csv.reader(lines))
csv.writer(io.StringIO()).writerows(pairs)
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
round(2.567, 1)
getattr(moment, "year")
hasattr(moment, "absent")
isinstance(n, (str, int))
ord(chr(n))
moment + day - moment
moment.isoformat()
moment.strftime("%Y-%m-%d %H:%M")
datetime.datetime(2024, 5, n, 7)
datetime.datetime.fromisoformat("2024-05-06T07:08:09")
datetime.datetime.strptime("06/05/2024", "%d/%m/%Y")
"""
