# A folder of type stubs beside a C extension is not mistaken for the module.
import pathlib
import sys
import tempfile

with tempfile.TemporaryDirectory() as folder:
    sys.path.insert(0, folder)
    for name in "fast", "plain":
        pathlib.Path(folder, name).mkdir()
    pathlib.Path(folder, "fast.abi3.so").touch()
    try:
        import fast
    except ImportError as error:
        print(error.name, "fast.abi3.so" in str(error), "fast" in sys.modules)
    import plain
    print(plain.__file__)
