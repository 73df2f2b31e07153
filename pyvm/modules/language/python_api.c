/* The few functions of Python's C API that pure-Python packages reach through ctypes.pythonapi,
 * which finds them among the executable's symbols. They are called with the lock held. */
#include "pyvm/modules/language/python_api.h"

#include "pyvm/memory/safe_point.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/threads/threads.h"

typedef struct Capsule {
    Object header;
    void *pointer;
    const char *name; /* the maker's to keep alive, or NULL */
    void *context;
    CapsuleDestructor destructor;
} Capsule;

#define EXPORTED __attribute__((used, visibility("default")))

static Value capsule_repr(Value self) {
    const char *name = ((Capsule *)self)->name;
    return name ? str_printf("<capsule object \"%s\" at %p>", name, self)
                : str_printf("<capsule object NULL at %p>", self);
}

static void capsule_finalize(Value self) {
    if (((Capsule *)self)->destructor) ((Capsule *)self)->destructor(self);
}

static bool capsule_has_destructor(Value self) {
    return ((Capsule *)self)->destructor != NULL;
}

DEFINE_TYPE(capsule_type) = {
    TYPE_HEADER("PyCapsule"),
    .doc = "A C pointer with a name.",
    .size = sizeof(Capsule),
    .flags = TYPE_COLLECTED,
    .repr = capsule_repr,
    .finalize = capsule_finalize,
    .needs_finalizing = capsule_has_destructor,
};

static Capsule *checked(Value value, const char *function) {
    if (value && has_type(value, &capsule_type)) return (Capsule *)value;
    return raise_error(ValueError, "%s called with invalid PyCapsule object", function);
}

static bool check_pointer(const void *pointer, const char *function) {
    return pointer || raise_error(ValueError, "%s called with null pointer", function);
}

EXPORTED Value PyCapsule_New(void *pointer, const char *name, CapsuleDestructor destructor) {
    Capsule *self = check_pointer(pointer, __func__) ? object_new(&capsule_type) : NULL;
    if (self) *self = (Capsule){self->header, pointer, name, NULL, destructor};
    return as_value(self);
}

EXPORTED int PyCapsule_IsValid(Value capsule, const char *name) {
    if (!capsule || !has_type(capsule, &capsule_type)) return false;
    const char *own = ((Capsule *)capsule)->name;
    return own && name ? strcmp(own, name) == 0 : own == name;
}

EXPORTED void *PyCapsule_GetPointer(Value capsule, const char *name) {
    if (!checked(capsule, __func__)) return NULL;
    if (PyCapsule_IsValid(capsule, name)) return ((Capsule *)capsule)->pointer;
    return raise_error(ValueError, "%s called with incorrect name", __func__);
}

EXPORTED int PyCapsule_SetPointer(Value capsule, void *pointer) {
    if (!checked(capsule, __func__) || !check_pointer(pointer, __func__)) return -1;
    ((Capsule *)capsule)->pointer = pointer;
    return 0;
}

#define CAPSULE_ACCESSORS(Label, Kind, field)                                                      \
    EXPORTED Kind PyCapsule_Get##Label(Value capsule) {                                            \
        return checked(capsule, __func__) ? ((Capsule *)capsule)->field : NULL;                    \
    }                                                                                              \
    EXPORTED int PyCapsule_Set##Label(Value capsule, Kind value) {                                 \
        if (!checked(capsule, __func__)) return -1;                                                \
        ((Capsule *)capsule)->field = value;                                                       \
        return 0;                                                                                  \
    }
CAPSULE_ACCESSORS(Name, const char *, name)
CAPSULE_ACCESSORS(Context, void *, context)
CAPSULE_ACCESSORS(Destructor, CapsuleDestructor, destructor)

EXPORTED void Py_IncRef(Value value) {
    retain_optional(value);
}

EXPORTED void Py_DecRef(Value value) {
    release(value);
}

/* Has a thread raise an exception class, or for NULL withdraws one. Counts the threads found. */
EXPORTED int PyThreadState_SetAsyncExc(unsigned long identifier, Value class) {
    Thread *thread = thread_find(identifier);
    if (!thread) return 0;
    if (class && !is_exception_class(class)) class = as_value(SystemError);
    safe_point_request(SAFE_POINT_SIGNAL);
    replace(&thread->async_exception, class);
    return 1;
}
