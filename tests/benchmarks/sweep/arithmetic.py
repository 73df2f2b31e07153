"""Integers, floats and complex numbers."""

SETUP = """
import cmath, math, random
real, point, large = 1234.5678, 1.5 + 2j, 10**30 + 7
vast = 7**n
reals = [index / 7 for index in range(n)]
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
"""
