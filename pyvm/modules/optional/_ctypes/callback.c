/* C functions that call Python ones. C may call them on any thread, even one that has never run
 * Python, and an exception has nowhere to go but sys.unraisablehook. */
#include "pyvm/modules/optional/_ctypes/ctypes.h"
#include "pyvm/runtime/state.h"
#include "pyvm/runtime/threads/lock.h"
#include "pyvm/runtime/threads/threads.h"

typedef struct Callback {
    Object header;
    Value callable;
    Value argument_types; /* a tuple of Layout */
    Layout *result;       /* NULL for void */
    ffi_closure *closure;
    ffi_cif interface;
    ffi_type **types;
    int flags;
} Callback;

static Value call_python(const Callback *self, void **values) {
    ssize_t count = tuple_length(self->argument_types);
    OWNED Value arguments = tuple_new(count);
    for (ssize_t index = 0; arguments && index < count; index++) {
        Layout *layout = (Layout *)tuple_peek(self->argument_types, index);
        void *memory = layout->kind == KIND_ARRAY ? read_address(values[index]) : values[index];
        if (!(tuple_items(arguments)[index] = data_load_copy(layout, memory))) return FAILURE;
    }
    return arguments ? value_call_unpacked(self->callable, arguments, NULL) : FAILURE;
}

/* Whatever a returned pointer leads to is never freed, as nothing says when C has done with it. */
static bool store_result(const Layout *layout, void *memory, Value value) {
    const Scalar *scalar = layout->scalar;
    Value kept = scalar_store(scalar, layout->is_swapped, memory, value);
    if (!kept) return false;
    /* libffi wants a small integer widened to a whole register. */
    if (scalar->kind == SCALAR_SIGNED && layout->size < (ssize_t)sizeof(ffi_sarg))
        *(ffi_sarg *)memory = small_int_value(scalar_load(scalar, false, memory));
    return kept == NONE || scalar->kind == SCALAR_OBJECT ||
           warn(RuntimeWarning, 1, "memory leak in callback function.");
}

static void respond(Callback *callback, void *result, void **values) {
    OWNED Callback *self = retain_object(callback);
    if (!self->callable) return;
    OWNED Value value = call_python(self, values);
    if (!value)
        report_unraisable(NULL, "Exception ignored on calling ctypes callback function %R",
                          self->callable);
    else if (self->result && !store_result(self->result, result, value))
        report_unraisable(NULL,
                          "Exception ignored on converting result of ctypes callback function %R",
                          self->callable);
}

/* Making a thread's state takes the lock, which is borrowed under a blank state meanwhile. */
static void respond_on_new_thread(Callback *self, void *result, void **values) {
    static Thread blank;
    interpreter_lock(&blank);
    Thread *thread = thread_new();
    error_clear();
    interpreter_unlock();
    if (!thread) return;
    thread_enter(thread);
    respond(self, result, values);
    thread_leave(thread);
}

static void on_call(ffi_cif *interface, void *result, void **values, void *data) {
    Callback *self = data;
    Caller caller = foreign_caller;
    int flags = self->flags;
    if (interface->rtype != &ffi_type_void)
        memset(result, 0,
               interface->rtype->size > sizeof(ffi_arg) ? interface->rtype->size : sizeof(ffi_arg));
    swap_errno(flags);
    int real_errno = errno;
    if (caller.thread) {
        if (!caller.holds_lock) interpreter_lock(caller.thread);
        foreign_caller.holds_lock = true;
        respond(self, result, values);
        foreign_caller = caller;
        if (!caller.holds_lock) interpreter_unlock();
    } else if (!runtime.is_finalizing) {
        respond_on_new_thread(self, result, values);
    }
    errno = real_errno;
    swap_errno(flags);
}

static void callback_dispose(Value value) {
    Callback *self = (Callback *)value;
    if (self->closure) ffi_closure_free(self->closure);
    memory_free(self->types);
}

DEFINE_TYPE(c_callback_type) = {
    TYPE_HEADER("_ctypes.CThunkObject"),
    .flags = TYPE_COLLECTED,
    .size = sizeof(Callback),
    .references = FIELDS(Callback, callable, result),
    .dispose = callback_dispose,
};

static bool describe(Callback *self, const Prototype *prototype) {
    if (!prototype->argument_types)
        return raise_error(TypeError, "cannot construct instance of this class: no argtypes");
    if (prototype->result_type != NONE) {
        Layout *result = prototype->result_type ? layout_find(prototype->result_type) : NULL;
        if (!result || !result->scalar)
            return raise_error(TypeError, "invalid result type for callback function");
        self->result = retain_object(result);
    }
    if (!(self->argument_types = tuple_from_iterable(prototype->argument_types))) return false;
    ssize_t count = tuple_length(self->argument_types);
    if (!(self->types = memory_allocate_array((size_t)count, sizeof(ffi_type *)))) return false;
    for (ssize_t index = 0; index < count; index++) {
        Value class = tuple_peek(self->argument_types, index);
        if (!layout_find(class))
            return raise_error(TypeError, "cannot build parameter of type %R", class);
        if (!(self->types[index] = layout_passed_as(layout_find(class)))) return false;
    }
    ffi_type *result = self->result ? layout_passed_as(self->result) : &ffi_type_void;
    return ffi_prep_cif(&self->interface, FFI_DEFAULT_ABI, (unsigned)count, result, self->types) ==
               FFI_OK ||
           raise_error(RuntimeError, "ffi_prep_cif failed");
}

Value callback_new(Value callable, Layout *function, void **address) {
    OWNED Callback *self = object_new(&c_callback_type);
    if (!self || !describe(self, &function->prototype)) return FAILURE;
    self->callable = retain(callable);
    self->flags = function->call_flags;
    if (!(self->closure = ffi_closure_alloc(sizeof(ffi_closure), address)))
        return raise_memory_error();
    if (ffi_prep_closure_loc(self->closure, &self->interface, on_call, self, *address) != FFI_OK)
        return raise_error(RuntimeError, "ffi_prep_closure failed");
    lock_share();
    return as_value(take(&self));
}
