# open() on a real file, with no standard library.
import posix

path = f"/tmp/pyvm-files-{posix.getpid()}"


def attempt(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, str(error).replace(path, "PATH"))


try:
    with open(path, "x", encoding="utf-8", newline="\r\n") as file:
        print("één", 2, file=file)
        file.write("x" * 20_000 + "\n")
    attempt(lambda: open(path, "x"))
    with open(path, "ab") as file:
        print(type(file).__name__, file.mode, file.tell(), file.write(b"\xff"))
    with open(path, encoding="utf-8", errors="replace") as file:
        print(ascii([line[:6] for line in file]), repr(file.newlines))
    with open(path, "r+b", buffering=0) as file:
        print(file.read(5), file.truncate(), file.seek(0), file.readall(), file.read(1))
    with open(path, "r+", encoding="utf-8") as file:
        print(ascii(file.read(1)), file.tell(), file.seek(0, 2), file.write("!"))
    attempt(file.read)
    for mode in ("rw", "rbt", "q", ""):
        attempt(lambda: open(path, mode))
    attempt(lambda: open(path, "rb", encoding="ascii"))
    attempt(lambda: open(path, buffering=0))
    attempt(lambda: open("/"))
    attempt(lambda: open("a\0b"))
finally:
    posix.unlink(path)
