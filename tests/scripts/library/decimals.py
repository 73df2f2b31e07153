import _pydecimal
import decimal
import operator
import random
from decimal import Decimal
from fractions import Fraction

price = Decimal("19.99")
print(price * 3, price / 7, divmod(price, 3), price.sqrt(), round(price, 1), f"{price * 1000:,.1f}")
print(Decimal(0.1), Decimal(" ١_٢ "), Decimal((1, (1, 5), -1)), Decimal(10**50 + 1), int(Decimal("1e40")))
print(price.as_integer_ratio(), price.as_tuple(), price > Fraction(59, 3), hash(Decimal("2.50")) == hash(2.5))
with decimal.localcontext(prec=3, rounding=decimal.ROUND_UP) as context:
    print(+price, context.flags[decimal.Inexact], context.flags[decimal.Overflow])
for attempt in (lambda: price / 0, lambda: Decimal("1,5"), lambda: Decimal("1e999999") * 10, lambda: price + 0.5):
    try:
        attempt()
    except (ArithmeticError, TypeError) as error:
        print(type(error).__name__)


def outcome(module, settings, operation, *texts):
    with module.localcontext(module.Context(**settings, traps=[])) as context:
        result = operation(*map(module.Decimal, texts))
        return str(result), sorted(signal.__name__ for signal in context.flags if context.flags[signal])


def some_number():
    digits = chance.choice([1, 3, 18, 19, 20, 40])
    return f"{chance.choice('+-')}{chance.randrange(10**digits)}e{chance.choice([-2, -2, -2, 0, 9, -25])}"


# The library's Python class is the reference, also for sums and products that fit a word.
chance = random.Random(1)
operations = [operator.add, operator.sub, operator.mul, operator.lt, lambda a, b: (hash(a), int(b))]
for _ in range(400):
    settings = {"prec": chance.choice([2, 19, 28]), "Emax": chance.choice([30, 999]), "Emin": -26,
                "clamp": chance.randrange(2)}
    case = settings, chance.choice(operations), some_number(), some_number()
    assert outcome(decimal, *case) == outcome(_pydecimal, *case), case
