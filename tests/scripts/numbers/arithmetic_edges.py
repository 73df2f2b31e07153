# Seeded operands at the edges of each representation: a word, one limb, two limbs and more.
# Laws check each result on its own, and the digests compare all of them with CPython's.
import math

state = 2024


def draw(bits):
    global state
    number = 0
    for _ in range(bits // 32 + 1):
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        number = number << 32 | state >> 32
    return number % 2**bits


EDGES = (0, 31, 53, 62, 63, 64, 126, 127, 128, 192)
magnitudes = [2**bits + step for bits in EDGES for step in (-1, 0, 1)]
magnitudes += [draw(bits) for bits in (20, 61, 64, 65, 100, 128, 129, 300, 700)]
numbers = magnitudes + [-n for n in magnitudes] + [True, False]
digests = {}


def record(name, *results):
    for result in results:
        digests[name] = hash((digests.get(name, 0), result, len(repr(result))))


def check_pair(a, b):
    assert (a + b) - b == a and a * b == b * a
    assert (a & b) + (a | b) == a + b and a ^ b == (a | b) - (a & b)
    assert (a < b) == (a - b < 0) == (b > a) and (a == b) == (a - b == 0)
    record("add", a + b, a - b)
    record("multiply", a * b)
    record("bits", a & b, a | b, a ^ b)
    record("divisors", math.gcd(a, b), math.lcm(a, b))
    record("compare", a < float(b), a == float(b), float(a) >= b)
    if b:
        quotient, remainder = divmod(a, b)
        assert (quotient, remainder) == (a // b, a % b)
        assert quotient * b + remainder == a and abs(remainder) < abs(b)
        record("divide", quotient, remainder, a / b)
        record("power", pow(a, 65537, b))


def check_one(a):
    assert int(str(+a)) == int(hex(a), 16) == int(bin(a), 0) == a == -(-a) == -~(+a) - 1
    assert math.isqrt(a * a) == abs(a) and hash(a) == hash(a + 0)
    for order in ("little", "big"):
        packed = a.to_bytes(a.bit_length() // 8 + 1, order, signed=True)
        assert int.from_bytes(packed, order, signed=True) == a
        record("bytes", tuple(packed))
    for count in (0, 1, 61, 62, 63, 64, 65, 127, 128, 129, 200):
        assert a << count == a * 2**count and a >> count == a // 2**count
    record("convert", float(a), int(float(a)), a.bit_length(), a.bit_count())
    record("round", round(a, -1), round(a, -19), a**3)


for a in numbers:
    check_one(a)
    for b in numbers:
        check_pair(a, b)

# Floats are words for moderate exponents, and boxed beyond them.
reals = [math.ldexp(1 + draw(52) / 2**52, e) for e in (-1074, -1022, -128, -127, 0, 128, 129, 1023)]
reals += [0.0, 2.0**-127, 2.0**129, math.nextafter(2.0**129, 0)]
reals += [-x for x in reals]
for x in reals:
    numerator, denominator = x.as_integer_ratio()
    assert float(repr(x)) == float.fromhex(x.hex()) == numerator / denominator == x
    for y in reals:
        record("float", x + y, x - y, x * y, x < y, x % y if y else 0, x / y if y else 0)

for name, digest in digests.items():
    print(name, digest)
