# A program can reach the real dict of a class. CPython's caches then hold freed values.
import gc


class Spy:
    def __eq__(self, other):
        return other

    __ror__ = __eq__


def by_proxy(cls):
    return cls.__dict__ == Spy()


def by_collector(cls):
    return gc.get_referents(cls.__dict__)[0]


def read(instance):
    return [instance.method() for _ in range(20)][-1]


for find in by_proxy, by_collector:

    class Base:
        def method(self):
            return "first"

    class Derived(Base):
        pass

    instance = Derived()
    print(read(instance))
    find(Base)["method"] = lambda self: "second"
    print(read(instance))
    exec(
        "for text in 'third', 'fourth', 'fifth':\n"
        "    method = lambda self, text=text: text\n"
        "    print(read(instance))",
        find(Base).update(read=read, instance=instance) or find(Base),
    )
    find(Base).clear()
    print(hasattr(instance, "method"))

# Those of built-in types stay out of reach.
by_proxy(list).clear()
(list.__dict__ | Spy()).clear()
print(gc.get_referents(list.__dict__), [1].count(1))
print(any(type(found) is dict for found in gc.get_referrers(list.count)))


# Looking up a name in a function's defaults runs no __eq__.
class Key:
    def __hash__(self):
        return hash("name")

    def __eq__(self, other):
        function.__kwdefaults__ = None
        return True


def function(*, name):
    pass


function.__kwdefaults__ = {Key(): 1}
try:
    function()
except TypeError as error:
    print(error)
