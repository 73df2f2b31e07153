/* The users and groups that a process acts as. */
#include <grp.h>
#include <limits.h>

#include "pyvm/memory/system.h"
#include "pyvm/modules/system/posix/posix.h"

enum { MOST_IDENTITIES = 3 };

typedef enum { SET_ALL, SET_EFFECTIVE, SET_REAL_AND_EFFECTIVE, SET_EACH } Setting;

static Value set_identities(const Arg *args, Setting setting, bool is_user) {
    id_t ids[MOST_IDENTITIES] = {0};
    int count = setting == SET_EACH ? 3 : setting == SET_REAL_AND_EFFECTIVE ? 2 : 1;
    for (int i = 0; i < count; i++)
        if (!value_to_identity(args[i].value, is_user ? "uid" : "gid", &ids[i])) return FAILURE;
    switch (setting) {
    case SET_ALL: return none_or_os_error((is_user ? setuid : setgid)(ids[0]));
    case SET_EFFECTIVE: return none_or_os_error((is_user ? seteuid : setegid)(ids[0]));
    case SET_REAL_AND_EFFECTIVE:
        return none_or_os_error((is_user ? setreuid : setregid)(ids[0], ids[1]));
    default: return none_or_os_error((is_user ? setresuid : setresgid)(ids[0], ids[1], ids[2]));
    }
}

static Value get_identities(int (*get)(id_t *, id_t *, id_t *)) {
    id_t real, effective, saved;
    if (!none_or_os_error(get(&real, &effective, &saved))) return FAILURE;
    return value_build("VVV", identity_to_int(real), identity_to_int(effective),
                       identity_to_int(saved));
}

static Value list_groups(const gid_t *groups, int count) {
    if (count == -1) return raise_os_error(NULL, NULL);
    OWNED Value list = list_new(count);
    for (int i = 0; list && i < count; i++)
        if (!list_append_steal(list, identity_to_int(groups[i]))) return FAILURE;
    return take(&list);
}

static Value posix_getgroups(Value module, const Arg *args) {
    FREED gid_t *groups = memory_allocate_array(NGROUPS_MAX, sizeof *groups);
    return groups ? list_groups(groups, getgroups(NGROUPS_MAX, groups)) : FAILURE;
}

static Value posix_getgrouplist(Value module, const Arg *args) {
    id_t base;
    int count = NGROUPS_MAX + 1;
    if (!value_to_identity(args[1].value, "gid", &base)) return FAILURE;
    FREED gid_t *groups = memory_allocate_array((size_t)count, sizeof *groups);
    if (!groups || !system_has_room()) return FAILURE;
    return list_groups(groups, getgrouplist(args[0].text, base, groups, &count));
}

static Value posix_setgroups(Value module, const Arg *args) {
    if (!value_is_sequence(args[0].value))
        return raise_error(TypeError, "setgroups argument must be a sequence");
    OWNED Value items = tuple_from_iterable(args[0].value);
    if (!items) return FAILURE;
    size_t count = (size_t)tuple_length(items);
    if (count > NGROUPS_MAX) return raise_error(ValueError, "too many groups");
    FREED gid_t *groups = memory_allocate_array(count, sizeof *groups);
    if (!groups) return FAILURE;
    for (size_t i = 0; i < count; i++)
        if (!value_to_identity(tuple_items(items)[i], "gid", &groups[i])) return FAILURE;
    return none_or_os_error(setgroups(count, groups));
}

static Value posix_initgroups(Value module, const Arg *args) {
    id_t base;
    if (!value_to_identity(args[1].value, "gid", &base) || !system_has_room()) return FAILURE;
    return none_or_os_error(initgroups(args[0].text, base));
}

static Value posix_getlogin(Value module, const Arg *args) {
    char name[LOGIN_NAME_MAX + 1];
    if (!system_has_room()) return FAILURE;
    errno = UNLOCKED(getlogin_r(name, sizeof name));
    return errno ? raise_os_error(NULL, NULL) : str_from_c_path(name);
}

#define ONE_LINERS(X)                                                                              \
    X(getuid, "()", identity_to_int(getuid()), "Return the real user id.")                         \
    X(geteuid, "()", identity_to_int(geteuid()), "Return the effective user id.")                  \
    X(getgid, "()", identity_to_int(getgid()), "Return the real group id.")                        \
    X(getegid, "()", identity_to_int(getegid()), "Return the effective group id.")                 \
    X(getresuid, "()", get_identities(getresuid),                                                  \
      "Return the real, effective and saved user ids.")                                            \
    X(getresgid, "()", get_identities(getresgid),                                                  \
      "Return the real, effective and saved group ids.")                                           \
    X(setuid, "(uid, /)", set_identities(args, SET_ALL, true), "Set the user id.")                 \
    X(setgid, "(gid, /)", set_identities(args, SET_ALL, false), "Set the group id.")               \
    X(seteuid, "(euid, /)", set_identities(args, SET_EFFECTIVE, true),                             \
      "Set the effective user id.")                                                                \
    X(setegid, "(egid, /)", set_identities(args, SET_EFFECTIVE, false),                            \
      "Set the effective group id.")                                                               \
    X(setreuid, "(ruid, euid, /)", set_identities(args, SET_REAL_AND_EFFECTIVE, true),             \
      "Set the real and effective user ids.")                                                      \
    X(setregid, "(rgid, egid, /)", set_identities(args, SET_REAL_AND_EFFECTIVE, false),            \
      "Set the real and effective group ids.")                                                     \
    X(setresuid, "(ruid, euid, suid, /)", set_identities(args, SET_EACH, true),                    \
      "Set the real, effective and saved user ids.")                                               \
    X(setresgid, "(rgid, egid, sgid, /)", set_identities(args, SET_EACH, false),                   \
      "Set the real, effective and saved group ids.")

ONE_LINERS(ONE_LINE_BODY)

const NativeDef posix_identity_functions[] = {
    {"getgroups()", posix_getgroups, "List this process's supplementary groups."},
    {"getgrouplist(user: text, group, /)", posix_getgrouplist,
     "List a user's groups, and one more."},
    {"setgroups(groups, /)", posix_setgroups, "Set this process's supplementary groups."},
    {"initgroups(username: path, gid, /)", posix_initgroups,
     "Set the supplementary groups to a user's, and one more."},
    {"getlogin()", posix_getlogin, "Return the name of the user who logged in on this terminal."},
    ONE_LINERS(ONE_LINE_ENTRY){0},
};
