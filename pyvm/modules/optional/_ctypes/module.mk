OPTIONAL__ctypes := ffi.h -lffi libffi-dev
