/* Starting other programs: exec, posix_spawn and system. */
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>

#include "pyvm/modules/system/posix/posix.h"
#include "pyvm/objects/containers/walk.h"
#include "pyvm/objects/text/builder.h"
#include "pyvm/runtime/threads/signals.h"

static bool read_arguments(StringArray *array, Value sequence, const char *label) {
    if (!is_list(sequence) && !is_tuple(sequence))
        return raise_error(TypeError, "%s must be a tuple or list", label);
    if (!string_array_read(array, sequence)) return false;
    if (!array->items[0]) return raise_error(ValueError, "%s must not be empty", label);
    return array->items[0][0] || raise_error(ValueError, "%s first element cannot be empty", label);
}

static Value environment_entry(Value key, Value value) {
    OWNED Value name = value_to_path_bytes(key);
    OWNED Value text = name ? value_to_path_bytes(value) : NULL;
    if (!text) return FAILURE;
    if (as_bytes(name)->length == 0 || strchr((char *)as_bytes(name)->data + 1, '='))
        return raise_error(ValueError, "illegal environment variable name");
    BYTES_BUILDER(entry);
    builder_append_bytes(&entry, as_bytes(name)->data, as_bytes(name)->length);
    builder_append_character(&entry, '=');
    builder_append_bytes(&entry, as_bytes(text)->data, as_bytes(text)->length);
    return builder_finish(&entry);
}

static Value snapshot_of(Value mapping, Value method) {
    OWNED Value view = value_call_method(mapping, method, NO_ARGUMENTS);
    return view ? tuple_from_iterable(view) : FAILURE;
}

static bool read_environment(StringArray *array, Value mapping, const char *function) {
    if (!value_is_mapping(mapping))
        return raise_error(TypeError, "%s: environment must be a mapping object", function);
    OWNED Value keys = snapshot_of(mapping, NAME(keys));
    OWNED Value values = keys ? snapshot_of(mapping, NAME(values)) : NULL;
    OWNED Value entries = values ? list_new(0) : NULL;
    if (!entries) return false;
    for (ssize_t i = 0; i < tuple_length(keys) && i < tuple_length(values); i++)
        if (!list_append_steal(entries,
                               environment_entry(tuple_peek(keys, i), tuple_peek(values, i))))
            return false;
    return string_array_read(array, entries);
}

static Value posix_execv(Value module, const Arg *args) {
    SCOPED_PATH(path);
    SCOPED_STRING_ARRAY arguments = {0};
    if (!path_read(&path, args[0].value, "execv: path", 0) ||
        !read_arguments(&arguments, args[1].value, "execv() arg 2") ||
        !audit("os.exec", "vvv", path.object, args[1].value, NONE))
        return FAILURE;
    return none_or_os_error(execv(path.name, arguments.items));
}

static Value posix_execve(Value module, const Arg *args) {
    SCOPED_PATH(path);
    SCOPED_STRING_ARRAY arguments = {0};
    SCOPED_STRING_ARRAY environment = {0};
    if (!path_read(&path, args[0].value, "execve: path", PATH_OR_DESCRIPTOR) ||
        !read_arguments(&arguments, args[1].value, "execve: argv") ||
        !read_environment(&environment, args[2].value, "execve") ||
        !audit("os.exec", "vvv", path.object, args[1].value, args[2].value))
        return FAILURE;
    return none_or_path_error(path.name
                                  ? execve(path.name, arguments.items, environment.items)
                                  : fexecve(path.descriptor, arguments.items, environment.items),
                              &path);
}

static Value posix_system(Value module, const Arg *args) {
    if (!audit("os.system", "(y)", args[0].text, (ssize_t)strlen(args[0].text))) return FAILURE;
    return small_int(UNLOCKED(system(args[0].text))); /* NOLINT(cert-env33-c): that is its job */
}

static bool succeeded(int error) {
    errno = error;
    return error == 0 || raise_os_error(NULL, NULL);
}

static bool add_open_action(posix_spawn_file_actions_t *actions, Value action, const int *numbers) {
    OWNED Value name = value_to_path_bytes(tuple_peek(action, 2));
    return name && audit("open", "vvi", name, NONE, numbers[3]) &&
           succeeded(posix_spawn_file_actions_addopen(
               actions, numbers[1], (char *)as_bytes(name)->data, numbers[3], (mode_t)numbers[4]));
}

static bool add_action(posix_spawn_file_actions_t *actions, Value action) {
    static const struct {
        const char *name;
        int length;
    } kinds[] = {[SPAWN_OPEN] = {"An open", 5},
                 [SPAWN_CLOSE] = {"A close", 2},
                 [SPAWN_DUP2] = {"A dup2", 3},
                 [SPAWN_CLOSE_FROM] = {"A closefrom", 2}};
    int kind, numbers[5];
    if (!is_tuple(action) || tuple_length(action) == 0)
        return raise_error(TypeError, "Each file_actions element must be a non-empty tuple");
    if (!value_to_int32(tuple_peek(action, 0), &kind)) return false;
    if ((size_t)kind >= COUNT_OF(kinds))
        return raise_error(TypeError, "Unknown file_actions identifier");
    if (tuple_length(action) != kinds[kind].length)
        return raise_error(TypeError, "%s file_action tuple must have %d elements",
                           kinds[kind].name, kinds[kind].length);
    for (int i = 1; i < kinds[kind].length; i++)
        if (!(kind == SPAWN_OPEN && i == 2) && !value_to_int32(tuple_peek(action, i), &numbers[i]))
            return false;
    switch (kind) {
    case SPAWN_OPEN: return add_open_action(actions, action, numbers);
    case SPAWN_CLOSE: return succeeded(posix_spawn_file_actions_addclose(actions, numbers[1]));
    case SPAWN_DUP2:
        return succeeded(posix_spawn_file_actions_adddup2(actions, numbers[1], numbers[2]));
    default: return succeeded(posix_spawn_file_actions_addclosefrom_np(actions, numbers[1]));
    }
}

static bool read_actions(posix_spawn_file_actions_t *actions, Value sequence) {
    if (sequence == NONE) return true;
    if (!value_is_iterable(sequence))
        return raise_error(TypeError, "file_actions must be a sequence or None");
    FOR_EACH (each, sequence)
        if (!add_action(actions, each.item)) return false;
    return !error_pending();
}

/* The parameters of posix_spawn() after the first three. */
enum { ACTIONS = 3, GROUP, RESET_IDS, NEW_SESSION, SIGNAL_MASK, DEFAULT_SIGNALS, SCHEDULER };

static bool read_scheduler(posix_spawnattr_t *attributes, Value scheduler, int *flags) {
    if (!scheduler || scheduler == NONE) return true;
    if (!is_tuple(scheduler) || tuple_length(scheduler) != 2)
        return raise_error(TypeError,
                           "posix_spawn: scheduler must be a tuple of two elements or None");
    struct sched_param parameter;
    int policy;
    if (!value_to_sched_priority(tuple_peek(scheduler, 1), &parameter.sched_priority)) return false;
    *flags |= POSIX_SPAWN_SETSCHEDPARAM;
    if (tuple_peek(scheduler, 0) != NONE) {
        *flags |= POSIX_SPAWN_SETSCHEDULER;
        if (!value_to_int32(tuple_peek(scheduler, 0), &policy) ||
            !succeeded(posix_spawnattr_setschedpolicy(attributes, policy)))
            return false;
    }
    return succeeded(posix_spawnattr_setschedparam(attributes, &parameter));
}

static bool read_attributes(posix_spawnattr_t *attributes, const Arg *args) {
    int group = 0;
    sigset_t mask, defaults;
    Value blocked = args[SIGNAL_MASK].value;
    bool has_group = args[GROUP].value && args[GROUP].value != NONE;
    int flags = POSIX_SPAWN_SETSIGDEF | (has_group ? POSIX_SPAWN_SETPGROUP : 0) |
                (blocked ? POSIX_SPAWN_SETSIGMASK : 0) |
                (args[RESET_IDS].truth ? POSIX_SPAWN_RESETIDS : 0) |
                (args[NEW_SESSION].truth ? POSIX_SPAWN_SETSID : 0);
    return (!has_group || value_to_int32(args[GROUP].value, &group)) &&
           signal_mask_from(blocked ? blocked : EMPTY_TUPLE, &mask) &&
           signal_mask_from(args[DEFAULT_SIGNALS].value, &defaults) &&
           read_scheduler(attributes, args[SCHEDULER].value, &flags) &&
           succeeded(posix_spawnattr_setpgroup(attributes, group)) &&
           succeeded(posix_spawnattr_setsigmask(attributes, &mask)) &&
           succeeded(posix_spawnattr_setsigdefault(attributes, &defaults)) &&
           succeeded(posix_spawnattr_setflags(attributes, (short)flags));
}

static Value spawn(const Arg *args, bool searches_path) {
    SCOPED_PATH(path);
    SCOPED_STRING_ARRAY arguments = {0};
    SCOPED_STRING_ARRAY environment = {0};
    __attribute__((cleanup(posix_spawn_file_actions_destroy))) posix_spawn_file_actions_t actions;
    __attribute__((cleanup(posix_spawnattr_destroy))) posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    if (!path_read(&path, args[0].value, "posix_spawn: path", 0) ||
        !read_arguments(&arguments, args[1].value, "posix_spawn: argv") ||
        (args[2].value != NONE && !read_environment(&environment, args[2].value, "posix_spawn")) ||
        !read_actions(&actions, args[ACTIONS].value) || !read_attributes(&attributes, args) ||
        !audit("os.posix_spawn", "vvv", path.object, args[1].value, args[2].value))
        return FAILURE;
    pid_t child;
    errno = (searches_path ? posix_spawnp
                           : posix_spawn)(&child, path.name, &actions, &attributes, arguments.items,
                                          environment.items ? environment.items : environ);
    return errno ? raise_os_error(path.object, NULL) : small_int(child);
}

#define SPAWN_PARAMETERS                                                                           \
    "(path, argv, env, /, *, file_actions=(), setpgroup=?, resetids: bool = False, "               \
    "setsid: bool = False, setsigmask=?, setsigdef=(), scheduler=?)"

#define ONE_LINERS(X)                                                                              \
    X(posix_spawn, SPAWN_PARAMETERS, spawn(args, false), "Start a program, and return its id.")    \
    X(posix_spawnp, SPAWN_PARAMETERS, spawn(args, true),                                           \
      "Start a program that is looked for on PATH, and return its id.")

ONE_LINERS(ONE_LINE_BODY)

const NativeDef posix_execution_functions[] = {
    {"execv(path, argv, /)", posix_execv, "Replace this process with another program."},
    {"execve(path, argv, env)", posix_execve,
     "Replace this process with another program, in a given environment."},
    {"system(command: path)", posix_system, "Run a shell command, and return its wait status."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};
