from _weakref import getweakrefcount, proxy, ref


class Box(list):
    pass


box = Box([1, 2])
plain, stand_in = ref(box), proxy(box)
noisy = [ref(box, lambda dead, n=n: print("callback", n, dead())) for n in range(3)]
print(plain is ref(box), box.__weakref__ is plain, getweakrefcount(box), plain == noisy[0])
stand_in.append(3)
print(stand_in + [4], len(stand_in), 2 in stand_in, stand_in[-1], isinstance(stand_in, Box))
del noisy[1]
del box
print(plain(), plain == noisy[0], ref(int)())
for action in (lambda: len(stand_in), lambda: hash(plain), lambda: ref(1)):
    try:
        action()
    except (ReferenceError, TypeError) as error:
        print(type(error).__name__, error)

boxes = [Box() for _ in range(3000)]
references = [ref(each) for each in boxes]
del boxes[::3]
print(sum(each() is None for each in references), all(ref(each)() is each for each in boxes))
