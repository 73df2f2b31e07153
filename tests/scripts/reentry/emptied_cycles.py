# No Python code gets to see an object whose cycle is being broken.
import gc


def lend_in_cycle(base):
    class Lender(base):
        def __buffer__(self, flags):
            return memoryview(b"bytes")

        def __release_buffer__(self, view):
            assert Lender.__name__ == "Lender"

    class Releaser(bytearray):
        def __release_buffer__(self, view):
            assert Releaser.__name__ == "Releaser"

    for kind in Lender, Releaser:
        instance = kind()
        instance.view = memoryview(instance)


for base in object, bytearray:
    lend_in_cycle(base)
    print(gc.collect() > 0)


class Late(map):
    pass


class Teacher:
    def __del__(self):
        Late.__del__ = lambda self: next(self, None)


for _ in range(3):
    late = [Late(str, "a"), Teacher(), Late(str, "a")]
    late.append(late)
    del late
    gc.collect()
    del Late.__del__
print("collected")
