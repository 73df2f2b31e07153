/* _thread.lock and _thread.RLock. */
#include "pyvm/modules/concurrency/thread/latch.h"
#include "pyvm/modules/concurrency/thread/thread.h"

typedef struct Lock {
    Object header;
    Latch latch;
    uint64_t owner, depth; /* of a recursive lock */
} Lock;

static Lock *as_lock(Value value) {
    return (Lock *)value;
}

#define ACQUIRE_PARAMETERS "(blocking: bool = True, timeout=-1)"

static bool read_timeout(const Arg *args, int64_t *timeout) {
    const int64_t minus_one_second = -NANOSECONDS_PER_SECOND;
    *timeout = minus_one_second;
    if (args[1].value != small_int(-1) && !timeout_from_seconds(args[1].value, timeout))
        return false;
    if (*timeout == minus_one_second) {
        *timeout = args[0].truth ? WAIT_FOREVER : 0;
        return true;
    }
    if (!args[0].truth)
        return raise_error(ValueError, "can't specify a timeout for a non-blocking call");
    return *timeout >= 0 || raise_error(ValueError, "timeout value must be a non-negative number");
}

static Value lock_acquire(Value self, const Arg *args) {
    int64_t timeout;
    if (!read_timeout(args, &timeout)) return FAILURE;
    return bool_or_failure(latch_acquire(&as_lock(self)->latch, timeout, true));
}

static Value lock_release(Value self, const Arg *args) {
    if (!as_lock(self)->latch.is_held) return raise_error(RuntimeError, "release unlocked lock");
    latch_release(&as_lock(self)->latch);
    return NONE;
}

static Value lock_is_locked(Value self, const Arg *args) {
    return bool_from(as_lock(self)->latch.is_held);
}

static Value lock_force_open(Value self, const Arg *args) {
    Lock *lock = as_lock(self);
    lock->owner = lock->depth = 0;
    latch_release(&lock->latch);
    return NONE;
}

static const char *state_name(Value self) {
    return as_lock(self)->latch.is_held ? "locked" : "unlocked";
}

static Value lock_repr(Value self) {
    return str_printf("<%s %T object at %p>", state_name(self), self, self);
}

static const NativeDef lock_methods[] = {
    {"__new__()", create_empty_instance},
    {"acquire" ACQUIRE_PARAMETERS, lock_acquire, "Take the lock, and return whether that worked."},
    {"acquire_lock" ACQUIRE_PARAMETERS, lock_acquire, "Another name for acquire."},
    {"__enter__" ACQUIRE_PARAMETERS, lock_acquire, "Take the lock."},
    {"release()", lock_release, "Free the lock, whichever thread took it."},
    {"release_lock()", lock_release, "Another name for release."},
    {"__exit__(*args)", lock_release, "Free the lock."},
    {"locked()", lock_is_locked, "Return whether the lock is taken."},
    {"locked_lock()", lock_is_locked, "Another name for locked."},
    {"_at_fork_reinit()", lock_force_open},
    {0},
};

DEFINE_TYPE(lock_type) = {
    TYPE_HEADER("_thread.lock"),
    .doc = "A lock that one thread at a time can hold.",
    .flags = TYPE_COLLECTED | TYPE_WEAKREFS,
    .size = sizeof(Lock),
    .repr = lock_repr,
    .methods = lock_methods,
};

static bool is_owned(const Lock *lock) {
    return lock->depth > 0 && lock->owner == current_thread->identifier;
}

static Value recursive_acquire(Value self, const Arg *args) {
    Lock *lock = as_lock(self);
    int64_t timeout;
    if (!read_timeout(args, &timeout)) return FAILURE;
    int taken = is_owned(lock) ? 1 : latch_acquire(&lock->latch, timeout, true);
    if (taken > 0) {
        lock->owner = current_thread->identifier;
        lock->depth++;
    }
    return bool_or_failure(taken);
}

static Value recursive_release(Value self, const Arg *args) {
    Lock *lock = as_lock(self);
    if (!is_owned(lock)) return raise_error(RuntimeError, "cannot release un-acquired lock");
    return --lock->depth == 0 ? lock_force_open(self, args) : NONE;
}

static Value recursive_is_owned(Value self, const Arg *args) {
    return bool_from(is_owned(as_lock(self)));
}

static Value recursive_depth(Value self, const Arg *args) {
    return int_from_unsigned(is_owned(as_lock(self)) ? as_lock(self)->depth : 0);
}

static Value recursive_release_all(Value self, const Arg *args) {
    const Lock *lock = as_lock(self);
    if (lock->depth == 0) return raise_error(RuntimeError, "cannot release un-acquired lock");
    Value state = value_build("uu", lock->depth, lock->owner);
    if (state) lock_force_open(self, args);
    return state;
}

static Value recursive_restore(Value self, const Arg *args) {
    Lock *lock = as_lock(self);
    uint64_t depth, owner;
    if (tuple_length(args[0].value) != 2)
        return raise_error(TypeError, "_acquire_restore() argument must be a pair");
    if (!value_to_uint64(tuple_peek(args[0].value, 0), &depth) ||
        !value_to_uint64(tuple_peek(args[0].value, 1), &owner))
        return FAILURE;
    latch_acquire(&lock->latch, WAIT_FOREVER, false);
    lock->depth = depth;
    lock->owner = owner;
    return NONE;
}

static Value recursive_repr(Value self) {
    return str_printf("<%s %T object owner=%lu count=%lu at %p>", state_name(self), self,
                      as_lock(self)->owner, as_lock(self)->depth, self);
}

static const NativeDef recursive_methods[] = {
    EMPTY_NEW_METHOD,
    {"acquire" ACQUIRE_PARAMETERS, recursive_acquire,
     "Take the lock, or take it once more, and return whether that worked."},
    {"__enter__" ACQUIRE_PARAMETERS, recursive_acquire, "Take the lock."},
    {"release()", recursive_release, "Undo one acquire."},
    {"__exit__(*args)", recursive_release, "Undo one acquire."},
    {"_is_owned()", recursive_is_owned, "Return whether this thread holds the lock."},
    {"_recursion_count()", recursive_depth, "Return how many times this thread holds the lock."},
    {"_release_save()", recursive_release_all, "Free the lock wholly, and return its state."},
    {"_acquire_restore(state: tuple, /)", recursive_restore, "Take the lock with a saved state."},
    {"_at_fork_reinit()", lock_force_open},
    {0},
};

DEFINE_TYPE(recursive_lock_type) = {
    TYPE_HEADER("_thread.RLock"),
    .doc = "A lock that the thread which holds it may take again.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS,
    .size = sizeof(Lock),
    .repr = recursive_repr,
    .methods = recursive_methods,
};
