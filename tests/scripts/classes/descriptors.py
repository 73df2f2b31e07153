"""Properties, class and static methods, and the descriptors of built-in types."""


def attempt(action):
    try:
        print(action())
    except Exception as error:
        print(type(error).__name__, error)


class Account:
    @property
    def balance(self):
        "What is left."
        return self._balance

    @balance.setter
    def balance(self, amount):
        self._balance = amount

    @classmethod
    def kind(cls):
        return cls.__name__

    @staticmethod
    def twice(amount=1, *, extra: int = 0):
        return 2 * amount + extra

    def method(self):
        "A method."


account = Account()
account.balance = 3
vars(account)["balance"] = "hidden"
print(account.balance, Account.balance.__doc__, Account.balance.__name__)
attempt(lambda: delattr(account, "balance"))
print(account.kind(), Account.twice(2), vars(Account)["twice"](4), vars(Account)["kind"].__name__)
print(account.method == account.method, account.method == Account().method, account.method.__doc__)

twice = Account.twice
twice.__defaults__, twice.__kwdefaults__ = (5,), {"extra": 1}
print(twice(), twice.__qualname__, twice.__annotations__)
twice.__code__ = (lambda amount, *, extra: -amount).__code__
print(twice(), twice.__name__)
attempt(lambda: setattr(twice, "__name__", 1))

print(list.append, int.__add__, vars(dict)["fromkeys"], vars(type)["__name__"], len, object.__init__)
print([].append.__qualname__, dict.fromkeys.__qualname__, (1).__add__.__name__, len.__module__)
print(list.pop.__text_signature__, len.__text_signature__, str.split.__text_signature__)
for action in (
    lambda: list.append(),
    lambda: list.append((), 1),
    lambda: [].append(),
    lambda: [].clear(1),
    lambda: [].pop(1, 2),
    lambda: [].pop(index=1),
    lambda: [].pop(""),
    lambda: [].insert(1),
    lambda: [].sort(1),
    lambda: "".split(" ", 1, 2),
    lambda: "".split(" ", sep=" "),
    lambda: "".split(max_split=1),
    lambda: "".encode(1),
    lambda: "".replace(1, ""),
    lambda: len(),
    lambda: round(),
    lambda: sum(),
    lambda: list(x=1),
):
    attempt(action)


class Late:
    pass


class Holder(list):
    shadowed = alone = Late()

    def __init__(self):
        self.shadowed = "own"


def survey(holder):
    for _ in range(3000):
        seen = holder.shadowed, holder.alone, Holder.alone
    return [item if isinstance(item, str) else "itself" for item in seen]


holder = Holder()
print(survey(holder))
Late.__get__ = lambda self, instance, owner: "computed"
print(survey(holder))
Late.__set__ = lambda self, instance, value: print("set", value)
print(survey(holder), vars(Holder()))
vars(Holder)["alone"].__class__ = type("Inert", (), {})
print(survey(holder))
