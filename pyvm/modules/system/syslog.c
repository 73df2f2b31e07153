/* syslog: messages to the system's log. */
#include <syslog.h>

#include "pyvm/objects/api.h"
#include "pyvm/objects/core/native/convert.h"
#include "pyvm/runtime/threads/lock.h"

static Value identity; /* or NULL; the C library keeps a pointer to its text */
static bool is_open;

/* The script's name without its folder. NULL, maybe with nothing raised, if it has none. */
static Value script_name(void) {
    Value arguments = sys_attribute_peek(NAME(argv));
    if (!arguments || !is_list(arguments) || list_length(arguments) == 0) return NULL;
    Value path = list_peek(arguments, 0);
    if (!is_str(path) || str_length(path) == 0) return NULL;
    return str_substring(path, str_last_index(path, '/', str_length(path)) + 1, str_length(path));
}

static bool open_log(Value given, int options, int facility) {
    OWNED Value name = given ? retain(given) : script_name();
    const char *text = name ? str_utf8(name, NULL) : NULL;
    if (error_pending() || !audit("syslog.openlog", "vii", name, options, facility)) return false;
    if (!text) closelog(); /* which forgets the earlier text */
    openlog(text, options, facility);
    replace(&identity, name);
    return is_open = true;
}

static Value log_open(Value module, const Arg *args) {
    return none_or_failure(open_log(args[0].value, (int)args[1].integer, (int)args[2].integer));
}

static int write_log(int priority, const char *message) {
    syslog(priority, "%s", message);
    return 0;
}

static Value log_write(Value module, const Arg *args) {
    Value message = args[1].value ? args[1].value : args[0].value;
    int priority = LOG_INFO;
    if (args[1].value && !value_to_int32(args[0].value, &priority)) return FAILURE;
    if (!is_str(message))
        return raise_error(TypeError, "syslog() message must be str, not %T", message);
    const char *text = str_to_c_string(message);
    if (!text || !audit("syslog.syslog", "iv", priority, message)) return FAILURE;
    if (!is_open && !open_log(NULL, 0, LOG_USER)) return FAILURE;
    (void)UNLOCKED(write_log(priority, text));
    return NONE;
}

static Value log_close(Value module, const Arg *args) {
    if (!audit("syslog.closelog", "()")) return FAILURE;
    closelog();
    is_open = false;
    release(take(&identity));
    return NONE;
}

static Value log_set_mask(Value module, const Arg *args) {
    if (!audit("syslog.setlogmask", "(n)", args[0].integer)) return FAILURE;
    return small_int(setlogmask((int)args[0].integer));
}

static Value mask_of(Value module, const Arg *args) {
    return small_int(LOG_MASK(LOG_PRI(args[0].integer)));
}

static Value mask_up_to(Value module, const Arg *args) {
    return small_int(LOG_UPTO(LOG_PRI(args[0].integer)));
}

static const NativeDef functions[] = {
    {"openlog(ident: str = ?, logoption: int32 = 0, facility: int32 = 8)", log_open,
     "Choose the name, options and facility of later messages."},
    {"syslog(priority, message=?, /)", log_write, "Log a message; the priority may be left out."},
    {"closelog()", log_close, "Undo openlog."},
    {"setlogmask(maskpri: int32, /)", log_set_mask,
     "Choose the priorities to log, and return the earlier choice."},
    {"LOG_MASK(pri: int32, /)", mask_of, "Return the mask of one priority."},
    {"LOG_UPTO(pri: int32, /)", mask_up_to, "Return the mask of a priority and the graver ones."},
    {0},
};

#define X(name) {"LOG_" #name, LOG_##name},
/* clang-format off */
static const IntConstant constants[] = {
    X(EMERG) X(ALERT) X(CRIT) X(ERR) X(WARNING) X(NOTICE) X(INFO) X(DEBUG)
    X(PID) X(CONS) X(NDELAY) X(ODELAY) X(NOWAIT) X(PERROR)
    X(KERN) X(USER) X(MAIL) X(DAEMON) X(AUTH) X(AUTHPRIV) X(LPR) X(NEWS) X(UUCP) X(CRON) X(FTP)
    X(SYSLOG) X(LOCAL0) X(LOCAL1) X(LOCAL2) X(LOCAL3) X(LOCAL4) X(LOCAL5) X(LOCAL6) X(LOCAL7)
    {0},
};
/* clang-format on */
#undef X

DEFINE_MODULE(syslog) = {
    .name = "syslog",
    .doc = "Messages to the system's log.",
    .functions = functions,
    .constants = constants,
};
