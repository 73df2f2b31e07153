"""A shop's orders as a domain model: value objects, properties, inheritance and exceptions."""

ORDERS = 62_000


class Record:
    """Gives a class a constructor, equality and a repr from its annotations."""

    fields = ()

    def __init_subclass__(cls, **options):
        super().__init_subclass__(**options)
        cls.fields = (*cls.fields, *cls.__annotations__)

    def __init__(self, *values, **named):
        for name, value in (*zip(self.fields, values), *named.items()):
            setattr(self, name, value)

    def values(self):
        return tuple(getattr(self, name) for name in self.fields)

    def __eq__(self, other):
        return type(other) is type(self) and self.values() == other.values()

    def __repr__(self):
        return f"{type(self).__name__}({', '.join(map(repr, self.values()))})"


class Money:
    __slots__ = ("cents",)

    def __init__(self, cents: int = 0):
        self.cents = cents

    def __add__(self, other):
        return Money(self.cents + other.cents)

    def __sub__(self, other):
        return Money(self.cents - other.cents)

    def __mul__(self, factor):
        return Money(round(self.cents * factor))

    def __lt__(self, other):
        return self.cents < other.cents

    def __repr__(self):
        return f"${self.cents // 100:,}.{self.cents % 100:02}"


class OutOfStock(Exception):
    def __init__(self, product):
        super().__init__(f"{product.name} is sold out")
        self.product = product


class Product(Record):
    name: str
    price: Money
    tax_rate = 0.2
    weight = 0.0

    def reserve(self, quantity):
        pass


class Download(Product):
    megabytes: int


class Goods(Product):
    weight: float
    stock: int

    @property
    def stock(self):
        return self._stock

    @stock.setter
    def stock(self, count):
        if count < 0:
            raise OutOfStock(self)
        self._stock = count

    def reserve(self, quantity):
        self.stock -= quantity


class Food(Goods):
    chilled: bool

    @property
    def tax_rate(self):
        return super().tax_rate / (2 if self.chilled else 4)


class Line(Record):
    product: Product
    quantity: int

    @property
    def subtotal(self):
        return self.product.price * self.quantity

    @property
    def tax(self):
        return self.subtotal * self.product.tax_rate


class Customer(Record):
    name: str
    spent: Money

    def discount_on(self, order):
        return Money()


class Member(Customer):
    def discount_on(self, order):
        return order.subtotal * (0.1 if Money(500_000) < self.spent else 0.03)


class Wholesaler(Member):
    def discount_on(self, order):
        bulk = sum((line.subtotal * 0.15 for line in order if line.quantity > 3), Money())
        return max(bulk, super().discount_on(order))


class Order:
    def __init__(self, customer):
        self.customer = customer
        self._lines = []

    def __iter__(self):
        return iter(self._lines)

    def add(self, product, quantity=1):
        product.reserve(quantity)
        line = Line(product, quantity=quantity)
        if line in self._lines:
            self._lines[self._lines.index(line)].quantity += quantity
        else:
            self._lines.append(line)

    @property
    def subtotal(self):
        return sum((line.subtotal for line in self), Money())

    @property
    def shipping(self):
        weight = sum(line.product.weight * line.quantity for line in self)
        return Money(395) + Money(60) * weight if weight else Money()

    @property
    def total(self):
        tax = sum((line.tax for line in self), Money())
        return self.subtotal - self.customer.discount_on(self) + tax + self.shipping


def catalogue():
    for number in range(20):
        yield Download(f"album {number}", Money(499 + 50 * number), megabytes=80 + number)
        yield Goods(f"tool {number}", Money(1250 + 311 * number), 0.25 * number + 0.5, stock=40)
        yield Food(f"cheese {number}", Money(320 + 45 * number), 0.25, 60, chilled=number % 3 == 0)


def main():
    products = list(catalogue())
    kinds = (Customer, Customer, Member, Wholesaler)
    customers = [kinds[n % 4](f"customer {n}", spent=Money()) for n in range(301)]
    shortages = 0
    for number in range(ORDERS):
        order = Order(customers[number * 7919 % len(customers)])
        for item in range(1 + number % 6):
            try:
                order.add(products[(number * 31 + item * item * number // 7) % 60], 1 + (number + item) % 5)
            except OutOfStock as error:
                shortages += 1
                error.product.stock += 150
        order.customer.spent += order.total
    print(shortages, "shortages; takings", sum((each.spent for each in customers), Money()))
    print(*sorted(customers, key=lambda each: each.spent, reverse=True)[:3], *products[-3:], sep="\n")


main()
