/* The pwd and grp modules: the system's users and groups. The C library keeps each answer in static
 * storage, so the interpreter lock is held until it has been copied. */
#include <grp.h>
#include <pwd.h>

#include "pyvm/memory/system.h"
#include "pyvm/modules/system/posix/posix.h"

DEFINE_STRUCT_SEQUENCE(user_entry_type, "pwd.struct_passwd",
                       "A user's entry in the password database.",
                       .fields = "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell");
DEFINE_STRUCT_SEQUENCE(group_entry_type, "grp.struct_group",
                       "A group's entry in the group database.",
                       .fields = "gr_name gr_passwd gr_gid gr_mem");

static Value text_or_none(const char *text) {
    return text ? str_from_c_path(text) : NONE;
}

static Value user_entry(const struct passwd *user) {
    return struct_sequence_build(&user_entry_type, "VVVVVVV", text_or_none(user->pw_name),
                                 text_or_none(user->pw_passwd), identity_to_int(user->pw_uid),
                                 identity_to_int(user->pw_gid), text_or_none(user->pw_gecos),
                                 text_or_none(user->pw_dir), text_or_none(user->pw_shell));
}

static Value group_entry(const struct group *group) {
    OWNED Value members = list_new(0);
    for (char **member = group->gr_mem; members && *member; member++)
        if (!list_append_steal(members, str_from_c_path(*member))) return FAILURE;
    return struct_sequence_build(&group_entry_type, "VVVV", text_or_none(group->gr_name),
                                 text_or_none(group->gr_passwd), identity_to_int(group->gr_gid),
                                 take(&members));
}

static Value user_by_number(Value module, const Arg *args) {
    id_t number;
    if (!value_to_identity(args[0].value, "uid", &number))
        return error_catch(OverflowError) ? raise_error(KeyError, "getpwuid(): uid not found")
                                          : FAILURE;
    if (!system_has_room()) return FAILURE;
    const struct passwd *user = getpwuid(number);
    return user ? user_entry(user)
                : raise_error(KeyError, "getpwuid(): uid not found: %S", identity_to_int(number));
}

static Value user_by_name(Value module, const Arg *args) {
    OWNED Value name = value_to_path_bytes(args[0].value);
    if (!name || !system_has_room()) return FAILURE;
    const struct passwd *user = getpwnam(bytes_text(name).data);
    return user ? user_entry(user)
                : raise_error(KeyError, "getpwnam(): name not found: %R", args[0].value);
}

static Value all_users(Value module, const Arg *args) {
    OWNED Value users = list_new(0);
    if (!users || !system_has_room()) return FAILURE;
    setpwent();
    for (const struct passwd *user; users && (user = getpwent());)
        if (!list_append_steal(users, user_entry(user))) release(take(&users));
    endpwent();
    return take(&users);
}

static Value group_by_number(Value module, const Arg *args) {
    id_t number;
    if (!value_to_identity(args[0].value, "gid", &number) || !system_has_room()) return FAILURE;
    const struct group *group = getgrgid(number);
    return group ? group_entry(group)
                 : raise_error(KeyError, "getgrgid(): gid not found: %S", identity_to_int(number));
}

static Value group_by_name(Value module, const Arg *args) {
    OWNED Value name = value_to_path_bytes(args[0].value);
    if (!name || !system_has_room()) return FAILURE;
    const struct group *group = getgrnam(bytes_text(name).data);
    return group ? group_entry(group)
                 : raise_error(KeyError, "getgrnam(): name not found: %R", args[0].value);
}

static Value all_groups(Value module, const Arg *args) {
    OWNED Value groups = list_new(0);
    if (!groups || !system_has_room()) return FAILURE;
    setgrent();
    for (const struct group *group; groups && (group = getgrent());)
        if (!list_append_steal(groups, group_entry(group))) release(take(&groups));
    endgrent();
    return take(&groups);
}

static const NativeDef user_functions[] = {
    {"getpwuid(uidobj, /)", user_by_number, "Return the entry of the user with a number."},
    {"getpwnam(name: str, /)", user_by_name, "Return the entry of the user with a name."},
    {"getpwall()", all_users, "List the entries of all users."},
    {0},
};

static const NativeDef group_functions[] = {
    {"getgrgid(id)", group_by_number, "Return the entry of the group with a number."},
    {"getgrnam(name: str)", group_by_name, "Return the entry of the group with a name."},
    {"getgrall()", all_groups, "List the entries of all groups."},
    {0},
};

DEFINE_MODULE(pwd) = {
    .name = "pwd",
    .doc = "Look up the system's users.",
    .functions = user_functions,
    .types = (Type *const[]){&user_entry_type.type, NULL},
};

DEFINE_MODULE(grp) = {
    .name = "grp",
    .doc = "Look up the system's groups.",
    .functions = group_functions,
    .types = (Type *const[]){&group_entry_type.type, NULL},
};
