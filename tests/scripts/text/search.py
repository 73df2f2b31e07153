# Substring search agrees with a naive one, also on the periodic inputs that change its algorithm.
state = 12345


def pick(limit):
    global state
    state = (state * 1103515245 + 12345) % 2**31
    return (state >> 8) % limit


def word(alphabet, length):
    return "".join(alphabet[pick(len(alphabet))] for _ in range(length))


found = 0
for round in range(600):
    alphabet = ["ab", "aaab", "a\u20ac", "a\xe9\U0001f40d"][round % 4]
    unit = word(alphabet, 1 + pick(3))
    needle = unit * pick(30) + word(alphabet, pick(3)) + unit * pick(30)
    haystack = "".join([unit * pick(90), needle[pick(2):], word(alphabet, pick(20))][pick(3)] for _ in range(5))
    places = [at for at in range(len(haystack) + 1) if haystack[at:at + len(needle)] == needle]
    assert haystack.find(needle) == (places[0] if places else -1), (haystack, needle)
    assert haystack.rfind(needle) == (places[-1] if places else -1), (haystack, needle)
    if needle:
        assert haystack.count(needle) == len(haystack.split(needle)) - 1
    found += bool(places)
print(found)

# A quadratic search would not finish.
needle = "a" * 100_000 + "b" + "a" * 100_000
haystack = "a" * 1_000_000
print(haystack.find(needle), haystack.rfind(needle), (haystack + needle).find(needle))
