/* _multiprocessing: locks and semaphores between processes, on POSIX named semaphores. */
#include <fcntl.h>
#include <limits.h>
#include <semaphore.h>

#include "pyvm/modules/dates/time/duration.h"
#include "pyvm/objects/api.h"
#include "pyvm/runtime/threads/lock.h"

enum { KIND_RECURSIVE_LOCK, KIND_SEMAPHORE };

typedef struct SharedLock {
    Object header;
    Value name; /* NULL if it has been unlinked */
    sem_t *handle;
    uint64_t last_taker;
    int count; /* how often this process has taken it, less how often it has let go */
    int kind, greatest_value;
} SharedLock;

static SharedLock *as_lock(Value value) {
    return (SharedLock *)value;
}

static bool is_held_here(const SharedLock *lock) {
    return lock->count > 0 && lock->last_taker == current_thread->identifier;
}

static Value lock_wrap(Value type, sem_t *handle, const Arg *kind, const Arg *greatest,
                       const char *name) {
    OWNED SharedLock *lock = object_new(as_type(type));
    if (!lock) return FAILURE;
    if (name && !(lock->name = str_from(name))) return FAILURE;
    lock->handle = handle;
    lock->kind = (int)kind->integer;
    lock->greatest_value = (int)greatest->integer;
    return as_value(take(&lock));
}

static Value lock_create(Value type, const Arg *args) {
    const char *name = args[3].text;
    bool unlinks = args[4].truth;
    if (args[0].integer != KIND_RECURSIVE_LOCK && args[0].integer != KIND_SEMAPHORE)
        return raise_error(ValueError, "unrecognized kind");
    sem_t *handle = sem_open(name, O_CREAT | O_EXCL, 0600, (unsigned)args[1].integer);
    if (handle == SEM_FAILED) return raise_os_error(NULL, NULL);
    Value lock = unlinks && sem_unlink(name) < 0
                     ? raise_os_error(NULL, NULL)
                     : lock_wrap(type, handle, &args[0], &args[2], unlinks ? NULL : name);
    if (!lock) sem_close(handle);
    return lock;
}

static Value lock_rebuild(Value type, const Arg *args) {
    const char *name = args[3].text;
    /* The handle is an address in another process. */
    if (!name) return raise_error(ValueError, "a lock without a name cannot be rebuilt");
    sem_t *handle = sem_open(name, 0);
    if (handle == SEM_FAILED) return raise_os_error(NULL, NULL);
    Value lock = lock_wrap(type, handle, &args[1], &args[2], name);
    if (!lock) sem_close(handle);
    return lock;
}

static void lock_dispose(Value self) {
    if (as_lock(self)->handle) sem_close(as_lock(self)->handle);
}

/* 1 if taken, 0 if the time ran out, or -1 on failure. `seconds` is NULL for no limit. */
static int wait_for(sem_t *handle, Value seconds) {
    int64_t timeout = INT64_MAX;
    if (seconds && !timeout_from_seconds(seconds, &timeout)) return -1;
    if (sem_trywait(handle) == 0) return 1;
    if (timeout <= 0) return 0;
    struct timespec deadline = timespec_from_nanoseconds(deadline_after(timeout));
    if (BLOCKING(seconds ? sem_clockwait(handle, CLOCK_MONOTONIC, &deadline) : sem_wait(handle)) ==
        0)
        return 1;
    if (errno == ETIMEDOUT && !error_pending()) return 0;
    raise_os_error(NULL, NULL);
    return -1;
}

static Value take_lock(SharedLock *lock, Value seconds) {
    if (lock->kind != KIND_RECURSIVE_LOCK || !is_held_here(lock)) {
        int outcome = wait_for(lock->handle, seconds);
        if (outcome <= 0) return bool_or_failure(outcome);
    }
    lock->count++;
    lock->last_taker = current_thread->identifier;
    return TRUE;
}

static Value lock_acquire(Value self, const Arg *args) {
    Value seconds = args[1].value == NONE ? NULL : args[1].value;
    return take_lock(as_lock(self), args[0].truth ? seconds : small_int(0));
}

static Value lock_enter(Value self, const Arg *args) {
    return take_lock(as_lock(self), NULL);
}

static int current_value(const SharedLock *lock) {
    int value;
    if (sem_getvalue(lock->handle, &value) == 0) return value < 0 ? 0 : value;
    raise_os_error(NULL, NULL);
    return -1;
}

static Value lock_release(Value self, const Arg *args) {
    SharedLock *lock = as_lock(self);
    if (lock->kind == KIND_SEMAPHORE) {
        int value = current_value(lock);
        if (value < 0) return FAILURE;
        if (value >= lock->greatest_value)
            return raise_error(ValueError, "semaphore or lock released too many times");
    } else if (!is_held_here(lock)) {
        return raise_error(AssertionError, "attempt to release recursive lock not owned by thread");
    }
    bool stays_held = lock->kind == KIND_RECURSIVE_LOCK && lock->count > 1;
    if (!stays_held && sem_post(lock->handle) < 0) return raise_os_error(NULL, NULL);
    lock->count--;
    return NONE;
}

static Value lock_count(Value self, const Arg *args) {
    return small_int(as_lock(self)->count);
}

static Value lock_is_mine(Value self, const Arg *args) {
    return bool_from(is_held_here(as_lock(self)));
}

static Value lock_value(Value self, const Arg *args) {
    return int_or_failure(current_value(as_lock(self)));
}

static Value lock_is_zero(Value self, const Arg *args) {
    int value = current_value(as_lock(self));
    return value < 0 ? FAILURE : bool_from(value == 0);
}

static Value lock_after_fork(Value self, const Arg *args) {
    as_lock(self)->count = 0;
    return NONE;
}

static bool lock_add_constants(Value dict) {
    return dict_set(dict, NAME(SEM_VALUE_MAX), small_int(SEM_VALUE_MAX));
}

static const NativeDef lock_methods[] = {
    {"__new__(kind: int32, value: int32, maxvalue: int32, name: text, unlink: bool)", lock_create},
    {"_rebuild(handle: int, kind: int32, maxvalue: int32, name: text?, /)", lock_rebuild,
     "Open a lock that another process made.", NATIVE_CLASS_METHOD},
    {"acquire(block: bool = True, timeout=None)", lock_acquire,
     "Take the lock, and say whether that happened in time."},
    {"release()", lock_release, "Let the lock go."},
    {"__enter__()", lock_enter},
    {"__exit__(exc_type=None, exc_value=None, exc_tb=None, /)", lock_release},
    {"_count()", lock_count, "Return how many times this process holds it."},
    {"_is_mine()", lock_is_mine, "Say whether this thread holds it."},
    {"_get_value()", lock_value, "Return the semaphore's value."},
    {"_is_zero()", lock_is_zero, "Say whether taking it would have to wait."},
    {"_after_fork()", lock_after_fork, "Forget what the parent process held."},
    {0},
};

static const MemberDef lock_members[] = {
    {"handle", offsetof(SharedLock, handle), MEMBER_INDEX},
    {"kind", offsetof(SharedLock, kind), MEMBER_INT},
    {"maxvalue", offsetof(SharedLock, greatest_value), MEMBER_INT},
    {"name", offsetof(SharedLock, name), MEMBER_VALUE},
    {0},
};

DEFINE_TYPE(shared_lock_type) = {
    TYPE_HEADER("_multiprocessing.SemLock"),
    .doc = "A semaphore or a recursive lock that processes share.",
    .flags = TYPE_BASE,
    .size = sizeof(SharedLock),
    .references = FIELDS(SharedLock, name, name),
    .dispose = lock_dispose,
    .methods = lock_methods,
    .members = lock_members,
    .add_constants = lock_add_constants,
};

static Value unlink_semaphore(Value module, const Arg *args) {
    return sem_unlink(args[0].text) < 0 ? raise_os_error(NULL, NULL) : NONE;
}

static bool initialize(Value module) {
    return module_add_steal(module, "flags", dict_new());
}

static const NativeDef functions[] = {
    {"sem_unlink(name: text, /)", unlink_semaphore, "Remove a semaphore's name."},
    {0},
};

static Type *const types[] = {&shared_lock_type, NULL};

DEFINE_MODULE(multiprocessing) = {
    .name = "_multiprocessing",
    .doc = "The locks of the multiprocessing package.",
    .functions = functions,
    .types = types,
    .initialize = initialize,
};
