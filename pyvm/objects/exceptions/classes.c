/* The exception classes that add nothing to their base, and the list of all of them. */
#include "pyvm/objects/exceptions/definition.h"

#define PLAIN_CLASSES(X)                                                                           \
    X(GeneratorExit, BaseException, "A generator or coroutine is being closed.")                   \
    X(KeyboardInterrupt, BaseException, "The user pressed the interrupt key.")                     \
    X(Exception, BaseException, "The base of every exception that does not end the program.")      \
    X(ArithmeticError, Exception, "The base of errors in arithmetic.")                             \
    X(FloatingPointError, ArithmeticError, "A floating-point operation went wrong.")               \
    X(OverflowError, ArithmeticError, "A result is out of range.")                                 \
    X(ZeroDivisionError, ArithmeticError, "The divisor is zero.")                                  \
    X(AssertionError, Exception, "An assert statement found its condition false.")                 \
    X(BufferError, Exception, "A buffer cannot be exported or resized.")                           \
    X(EOFError, Exception, "The input ended too early.")                                           \
    X(LookupError, Exception, "The base of errors for a missing key or index.")                    \
    X(IndexError, LookupError, "An index is outside its sequence.")                                \
    X(MemoryError, Exception, "There is no memory left.")                                          \
    X(UnboundLocalError, NameError, "A local variable was read before it had a value.")            \
    X(ReferenceError, Exception, "The object behind a weak proxy is gone.")                        \
    X(RuntimeError, Exception, "An error that fits no other class.")                               \
    X(NotImplementedError, RuntimeError, "The operation has no implementation.")                   \
    X(PythonFinalizationError, RuntimeError,                                                       \
      "The operation is refused because the interpreter is ending.")                               \
    X(RecursionError, RuntimeError, "Calls are nested too deeply.")                                \
    X(StopAsyncIteration, Exception, "An asynchronous iterator has no more items.")                \
    X(SystemError, Exception, "The interpreter found a fault in itself.")                          \
    X(TypeError, Exception, "A value has the wrong type.")                                         \
    X(ValueError, Exception, "A value has the right type, but is not acceptable.")                 \
    X(UnicodeError, ValueError, "The base of errors in encoding and decoding.")                    \
    X(Warning, Exception, "The base of all warnings.")                                             \
    X(BytesWarning, Warning, "Warns that bytes were mixed up with text.")                          \
    X(DeprecationWarning, Warning, "Warns developers of a feature that will be removed.")          \
    X(EncodingWarning, Warning, "Warns that an encoding was left to the locale.")                  \
    X(FutureWarning, Warning, "Warns users of behaviour that will change.")                        \
    X(ImportWarning, Warning, "Warns of a likely mistake in an import.")                           \
    X(PendingDeprecationWarning, Warning, "Warns of a feature that will be deprecated.")           \
    X(ResourceWarning, Warning, "Warns that a resource was not released.")                         \
    X(RuntimeWarning, Warning, "Warns of doubtful behaviour at run time.")                         \
    X(SyntaxWarning, Warning, "Warns of doubtful syntax.")                                         \
    X(UnicodeWarning, Warning, "Warns of a problem with Unicode.")                                 \
    X(UserWarning, Warning, "The default category of warnings.warn().")

/* Their bases' __init__ has work to do. */
#define DERIVED_CLASSES(X)                                                                         \
    X(ModuleNotFoundError, ImportError, "No module has this name.")                                \
    X(BlockingIOError, OSError, "The operation would have blocked.")                               \
    X(ChildProcessError, OSError, "There is no such child process.")                               \
    X(ConnectionError, OSError, "The base of errors in connections.")                              \
    X(BrokenPipeError, ConnectionError, "The other end was closed for reading.")                   \
    X(ConnectionAbortedError, ConnectionError, "The connection was given up.")                     \
    X(ConnectionRefusedError, ConnectionError, "The peer refused to connect.")                     \
    X(ConnectionResetError, ConnectionError, "The peer reset the connection.")                     \
    X(FileExistsError, OSError, "The file is already there.")                                      \
    X(FileNotFoundError, OSError, "There is no such file.")                                        \
    X(InterruptedError, OSError, "A signal interrupted the call.")                                 \
    X(IsADirectoryError, OSError, "The path is a directory.")                                      \
    X(NotADirectoryError, OSError, "The path is not a directory.")                                 \
    X(PermissionError, OSError, "The operation is not permitted.")                                 \
    X(ProcessLookupError, OSError, "There is no such process.")                                    \
    X(TimeoutError, OSError, "The time allowed ran out.")                                          \
    X(IndentationError, SyntaxError, "A line is indented wrongly.")                                \
    X(TabError, IndentationError, "Indentation mixes tabs and spaces ambiguously.")                \
    X(_IncompleteInputError, SyntaxError, "The source could be the start of a valid program.")

#define X(name, base, doc) DEFINE_QUICK_EXCEPTION(name, base, doc);
PLAIN_CLASSES(X)
#undef X

#define X(name, base, doc) DEFINE_EXCEPTION(name, base, doc);
DERIVED_CLASSES(X)
#undef X

static Type *const classes_with_details[] = {
    BaseException,         BaseExceptionGroup, SystemExit,         AttributeError,
    ImportError,           KeyError,           NameError,          OSError,
    StopIteration,         SyntaxError,        UnicodeDecodeError, UnicodeEncodeError,
    UnicodeTranslateError,
};

#define X(name, base, doc) name,
static Type *const classes_without_details[] = {PLAIN_CLASSES(X) DERIVED_CLASSES(X)};
#undef X

static bool add_class(Value dict, const char *name, Type *type) {
    OWNED Value key = str_intern_string(name);
    return key && dict_set(dict, key, as_value(type));
}

static bool add_classes(Value dict, Type *const *classes, size_t count) {
    for (size_t index = 0; index < count; index++)
        if (!add_class(dict, classes[index]->name, classes[index])) return false;
    return true;
}

bool exception_classes_add(Value dict) {
    Type *group = exception_group_class_peek();
    return group && add_classes(dict, classes_with_details, COUNT_OF(classes_with_details)) &&
           add_classes(dict, classes_without_details, COUNT_OF(classes_without_details)) &&
           add_class(dict, "ExceptionGroup", group) &&
           add_class(dict, "EnvironmentError", OSError) && add_class(dict, "IOError", OSError);
}
