/* The built-in exception classes. */
#pragma once

#include "pyvm/objects/core/type.h"

/* An array of one is its own address, so C code says `raise_error(TypeError, ...)`. */
extern Type BaseException[1], BaseExceptionGroup[1], GeneratorExit[1], KeyboardInterrupt[1],
    SystemExit[1], Exception[1], ArithmeticError[1], FloatingPointError[1], OverflowError[1],
    ZeroDivisionError[1], AssertionError[1], AttributeError[1], BufferError[1], EOFError[1],
    ImportError[1], ModuleNotFoundError[1], LookupError[1], IndexError[1], KeyError[1],
    MemoryError[1], NameError[1], UnboundLocalError[1], OSError[1], BlockingIOError[1],
    ChildProcessError[1], ConnectionError[1], BrokenPipeError[1], ConnectionAbortedError[1],
    ConnectionRefusedError[1], ConnectionResetError[1], FileExistsError[1], FileNotFoundError[1],
    InterruptedError[1], IsADirectoryError[1], NotADirectoryError[1], PermissionError[1],
    ProcessLookupError[1], TimeoutError[1], ReferenceError[1], RuntimeError[1],
    NotImplementedError[1], PythonFinalizationError[1], RecursionError[1], StopAsyncIteration[1],
    StopIteration[1], SyntaxError[1], IndentationError[1], TabError[1], _IncompleteInputError[1],
    SystemError[1], TypeError[1], ValueError[1], UnicodeError[1], UnicodeDecodeError[1],
    UnicodeEncodeError[1], UnicodeTranslateError[1], Warning[1], BytesWarning[1],
    DeprecationWarning[1], EncodingWarning[1], FutureWarning[1], ImportWarning[1],
    PendingDeprecationWarning[1], ResourceWarning[1], RuntimeWarning[1], SyntaxWarning[1],
    UnicodeWarning[1], UserWarning[1];

/* Adds every class, ExceptionGroup and the aliases of OSError to a dict, by name. */
MUST_USE bool exception_classes_add(Value dict);
