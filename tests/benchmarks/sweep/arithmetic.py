"""Numbers of every kind, and the modules that work on them."""

SETUP = """
import cmath, math, random
real, point, large = 1234.5678, 1.5 + 2j, 10**30 + 7
vast = 7**n
reals = [index / 7 for index in range(n)]
import decimal, fractions, statistics, sys
sys.set_int_max_str_digits(0)
Decimal, twin, ints = decimal.Decimal, vast + 1 - 1, list(range(1, n + 1))
numeral, hexadecimal, octets = str(vast), hex(vast), vast.to_bytes(n)
price, rate, cent = Decimal("1234.56"), Decimal("1.21"), Decimal("0.01")
long, exact = Decimal(numeral), decimal.Context(prec=2 * n + 9)
third, generator = fractions.Fraction(1, 3), random.Random(1)
"""

SCALING = """
vast + vast
vast * vast
vast // large
vast >> 3
vast & large
hex(vast)
vast.bit_count()
math.isqrt(vast)
math.gcd(vast, large)
math.factorial(n)
math.fsum(reals)
math.sumprod(reals, reals)
random.shuffle(reals)
vast - 1
-vast
vast * 12345
vast % 12345
vast * vast // vast
divmod(vast, large)
vast << 67
vast ^ twin
-vast | twin
~vast
vast == twin
vast / (vast + 1)
7**n
pow(3, vast, large)
hash(vast)
str(vast)
bin(vast)
oct(vast)
int(numeral)
int(hexadecimal, 16)
vast.to_bytes(n)
int.from_bytes(octets)
int.from_bytes(octets, "little", signed=True)
math.log(vast)
math.comb(n, n // 2)
math.perm(n, n // 2)
math.prod(reals)
math.sumprod(ints, ints)
math.dist(reals, reals)
math.hypot(*reals)
random.getrandbits(8 * n)
random.randbytes(n)
random.choices(reals, k=n)
statistics.fmean(reals)
Decimal(numeral)
Decimal(vast)
str(long)
int(long)
exact.multiply(long, long)
"""

SINGLE = """
str(n * 1000)
int("123456")
int("ff", 16)
int(real)
repr(real)
float("1234.5678")
float(large)
str(large)
round(real)
abs(-real)
real**0.5
real // 7
real % 7
real.as_integer_ratio()
hash(real)
n**9
pow(n, 65537, large)
large * n % 1000003
bin(n)
n.bit_length()
int.from_bytes(n.to_bytes(4))
point * point + 1
abs(point)
cmath.exp(point)
math.sqrt(real)
math.sin(real)
math.log(real, 2)
math.floor(real)
math.hypot(real, n)
math.isclose(real, n)
math.comb(40, n)
random.random()
random.randrange(n)
int("123456789012345678901234567890123456789012345678")
int(" -1_000 ")
int(1e30)
int(n)
bool(n)
float(n)
float("1e-7")
repr(real / 7)
repr(1e22)
float.fromhex(real.hex())
real.is_integer()
real.conjugate()
round(real, 2)
round(large, -3)
divmod(real, 7)
real < large
hash(large)
large + large
large * large
large // 1000003
large >> 40 & 255
n / 7
abs(-n)
hex(n)
oct(n)
n.bit_count()
n.as_integer_ratio()
n.is_integer()
n.conjugate()
n.real
pow(n, 65537, 1000003)
pow(n, -1, 1000003)
complex(real, n)
complex("1.5+2j")
repr(point)
hash(point)
point / (point + 1)
point**2
point**point
point.conjugate()
point.real
cmath.sqrt(point)
cmath.log(point)
cmath.sin(point)
cmath.polar(point)
cmath.rect(real, 1)
cmath.phase(point)
cmath.isclose(point, point)
math.exp(0.5)
math.log(real)
math.log2(n)
math.log10(real)
math.pow(real, 0.5)
math.cos(real)
math.tan(real)
math.tanh(0.5)
math.asin(0.5)
math.atan2(real, n)
math.cbrt(real)
math.erf(0.5)
math.gamma(4.5)
math.lgamma(4.5)
math.ceil(real)
math.trunc(real)
math.fabs(real)
math.fmod(real, 7)
math.remainder(real, 7)
math.fma(real, real, real)
math.modf(real)
math.ldexp(*math.frexp(real))
math.copysign(real, -1)
math.nextafter(real, 0)
math.ulp(real)
math.radians(real)
math.isnan(real)
math.isfinite(real)
math.gcd(360, n)
math.lcm(360, n)
math.isqrt(1000003)
random.randint(1, n)
random.choice(reals)
random.gauss()
generator.seed(n)
generator.setstate(generator.getstate())
statistics.NormalDist().inv_cdf(0.3)
third + third * n
Decimal("1234.56")
Decimal(n)
Decimal(real)
price + rate
price * n
price / rate
price % rate
price**3
-price
price < rate
price == n
price.quantize(cent, decimal.ROUND_HALF_UP)
price.quantize(cent, rounding=decimal.ROUND_HALF_UP)
round(price, 1)
price.sqrt()
rate.ln()
rate.exp()
price.normalize()
price.as_tuple()
price.as_integer_ratio()
hash(price + 1)
float(price)
f"{price:,.2f}"
decimal.getcontext().prec
with decimal.localcontext(): pass
"""
