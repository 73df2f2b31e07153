# The parts of the C API that pure-Python packages call through ctypes.
import _ctypes
import threading
import time
import types
from ctypes import c_char_p, c_ulong, c_void_p, py_object, pythonapi

new, get = pythonapi.PyCapsule_New, pythonapi.PyCapsule_GetPointer
new.argtypes, new.restype = (c_void_p, c_char_p, c_void_p), py_object
get.argtypes, get.restype = (py_object, c_char_p), c_void_p
name = b"example"
capsule = new(1234, name, None)
print(type(capsule) is types.CapsuleType)
print(type(capsule), get(capsule, name), pythonapi.PyCapsule_IsValid(py_object(capsule), None))
for wrong in (capsule, b"other"), (1, name):
    try:
        get(*wrong)
    except ValueError as error:
        print(error)
print([_ctypes.PyObj_FromPtr(id(value)) for value in (name, -5, 0.25)])


def work(pause):
    try:
        started.set()
        while True:
            pause()
    except KeyError:
        print("stopped")


for pause in int, lambda: time.sleep(0.001):
    started = threading.Event()
    thread = threading.Thread(target=work, args=(pause,))
    thread.start()
    started.wait()
    time.sleep(0.02)
    count = pythonapi.PyThreadState_SetAsyncExc(c_ulong(thread.ident), py_object(KeyError))
    thread.join()
    print(count)
