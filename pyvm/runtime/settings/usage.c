/* The text of --help and --version. */
#include "pyvm/runtime/settings/usage.h"

#include <stdio.h>
#include <stdlib.h>

#include "pyvm/runtime/settings/version.h"

#define SYNOPSIS "usage: pyvm [OPTION...] [-c CODE | -m MODULE | FILE | -] [ARG...]\n"

static const char options[] = SYNOPSIS
    "Run a Python program, given as source or as the output of any stage.\n"
    "\n"
    "FILE may also be a folder or a zip file that holds __main__.py. Without a program, it is\n"
    "read from standard input, or typed at a prompt if that is a terminal.\n"
    "\n"
    "Options:\n"
    "  -c CODE    run CODE; what follows are its arguments\n"
    "  -m MODULE  run MODULE as the main program; what follows are its arguments\n"
    "  -b         warn when bytes meet text in str() or ==; -bb makes that an error\n"
    "  -B         write no import caches\n"
    "  -d         set sys.flags.debug\n"
    "  -E         ignore the PYTHON* variables\n"
    "  -i         go on to the prompt after the program, even without a terminal\n"
    "  -I         isolate from the user's set-up: -E, -P and -s together\n"
    "  -O         drop assertions; -OO drops docstrings too\n"
    "  -P         keep the program's folder out of sys.path\n"
    "  -q         print no banner at the prompt\n"
    "  -R         hash with a random seed, whatever PYTHONHASHSEED says\n"
    "  -s         leave out the user's site-packages\n"
    "  -S         leave out all site-packages, and the site module's built-ins\n"
    "  -u         write standard output and standard error unbuffered\n"
    "  -v         say how each module is imported; repeat for more\n"
    "  -W FILTER  add a warning filter, as action:message:category:module:line\n"
    "  -x         skip the first line of FILE\n"
    "  -X OPTION  set an extra option\n"
    "  --check-hash-based-pycs default|always|never\n"
    "             when to check a hash-based cache against its source\n"
    "  -V, --version    print the version; -VV says more\n"
    "  -h, --help       print this help\n"
    "  --help-env       list the variables\n"
    "  --help-xoptions  list the extra options\n"
    "  --help-all       print all three\n"
    "\n"
    "Views, which go to standard error, or with =FILE to a file:\n"
    "  --trace    each instruction as it runs, with the stack and what it changes\n"
    "  --dump     each function's register form, and the JIT's graphs and machine code\n"
    "  --stats    the allocator, the collector, the caches, and what the JIT did\n"
    "  --heap     a snapshot of the objects, at the end and on SIGUSR1\n"
    "  --profile  where processor time goes, by function and by line\n"
    "  --format text|json|dot|folded  by default, from the ending of FILE\n"
    "  --only-function PATTERN  show only the functions with such a name\n"
    "  --only-file PATTERN      show such files, instead of all outside the library\n"
    "\n"
    "Examples:\n"
    "  pyvm t.py a b\n"
    "  pytok t.py | pyparse | pyast | pycomp | pyvm - a b\n"
    "  pyvm <(pycomp t.py) < data\n"
    "  pyvm -m venv env\n";

static const char variables[] =
    "Variables:\n"
    "  PYTHONPATH                 folders to search for modules first, separated by ':'\n"
    "  PYTHONHOME                 the folder that holds lib/python" LANGUAGE_VERSION "\n"
    "  PYTHONUSERBASE             the same for the user's site-packages; ~/.local by default\n"
    "  PYTHONSTARTUP              a file to run before the first prompt\n"
    "  PYTHONHASHSEED             a number that fixes the hashes of strings, or 'random'\n"
    "  PYTHONIOENCODING           ENCODING[:ERRORS] of the standard streams\n"
    "  PYTHONBREAKPOINT           the function that breakpoint() calls, or 0 for none\n"
    "  PYTHONCOERCECLOCALE        0 keeps the C locale from being traded for C.UTF-8\n"
    "  PYTHON_BASIC_REPL          use the plain prompt\n"
    "  PYTHON_COLORS              1 or 0 turns colour on or off\n"
    "  PYTHON_HISTORY             where the prompt keeps its history\n"
    "These stand for options:\n"
    "  PYTHONDEBUG -d, PYTHONDONTWRITEBYTECODE -B, PYTHONINSPECT -i, PYTHONNOUSERSITE -s,\n"
    "  PYTHONOPTIMIZE -O, PYTHONSAFEPATH -P, PYTHONUNBUFFERED -u, PYTHONVERBOSE -v,\n"
    "  PYTHONWARNINGS -W (separated by commas)\n";

static const char extra_options[] =
    "Extra options, each with the variable that does the same:\n"
    "  -X cpu_count=N|default     what os.cpu_count() says; PYTHON_CPU_COUNT\n"
    "  -X dev                     check more and show all warnings; PYTHONDEVMODE\n"
    "  -X faulthandler            print the stack after a crash; PYTHONFAULTHANDLER\n"
    "  -X tracemalloc[=FRAMES]    record where memory is allocated; PYTHONTRACEMALLOC\n"
    "  -X frozen_modules=on|off   off lets sys.path decide where os, io and their like come\n"
    "                             from; PYTHON_FROZEN_MODULES\n"
    "  -X importtime              time each import; PYTHONPROFILEIMPORTTIME\n"
    "  -X int_max_str_digits=N    the longest int to convert to or from text, or 0 for any;\n"
    "                             PYTHONINTMAXSTRDIGITS\n"
    "  -X jit=off                 only interpret; PYVM_JIT\n"
    "  -X perf                    write a map from which Linux perf names compiled code\n"
    "  -X no_debug_ranges         show no columns in tracebacks; PYTHONNODEBUGRANGES\n"
    "  -X pycache_prefix=FOLDER   keep import caches under FOLDER; PYTHONPYCACHEPREFIX\n"
    "  -X utf8[=0|1]              use UTF-8 whatever the locale; PYTHONUTF8\n"
    "  -X warn_default_encoding   warn when a file's encoding is left to the locale;\n"
    "                             PYTHONWARNDEFAULTENCODING\n";

static int finish_output(void) {
    if (fflush(stdout) == 0) return EXIT_SUCCESS;
    perror("pyvm: cannot write");
    return EXIT_FAILURE;
}

int usage_print(UsagePart parts) {
    const char *gap = parts == USAGE_ALL ? "\n" : "";
    if (parts & USAGE_OPTIONS) printf("%s%s", options, gap);
    if (parts & USAGE_VARIABLES) printf("%s%s", variables, gap);
    if (parts & USAGE_EXTRA_OPTIONS) fputs(extra_options, stdout);
    return finish_output();
}

/* Tools that look for an interpreter expect the line to start as python's does. */
int usage_print_version(bool in_full) {
    puts(in_full ? "Python " VERSION_LINE
                 : "Python " LANGUAGE_FULL_VERSION " (pyvm " PROJECT_VERSION ")");
    return finish_output();
}

void usage_print_hint(void) {
    fputs(SYNOPSIS "Try 'pyvm --help' for more.\n", stderr);
}
