/* The attributes of sys that describe this build. */
#include <float.h>
#include <unistd.h>

#include "lib/marshal/pyc.h"
#include "lib/number/hash.h"
#include "lib/number/parse.h"
#include "lib/unicode/utf8.h"
#include "pyvm/modules/language/sys/sys.h"
#include "pyvm/objects/containers/namespace.h"
#include "pyvm/objects/containers/tuple/struct_sequence.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/settings/config.h"
#include "pyvm/runtime/settings/version.h"

enum { MAJOR = 3, MINOR = 13, FINAL_RELEASE = 0xF0, API_VERSION = 1013 };
enum { HEX_VERSION = MAJOR << 24 | MINOR << 16 | LANGUAGE_MICRO_VERSION << 8 | FINAL_RELEASE };

DEFINE_STRUCT_SEQUENCE(version_info_type, "sys.version_info", "The version of the language.",
                       .fields = "major minor micro releaselevel serial", .sealed = true);
DEFINE_STRUCT_SEQUENCE(float_info_type, "sys.float_info", "The range and precision of float.",
                       .fields = "max max_exp max_10_exp min min_exp min_10_exp dig mant_dig "
                                 "epsilon radix rounds");
DEFINE_STRUCT_SEQUENCE(int_info_type, "sys.int_info",
                       "The digits of int, and the limits on its text.",
                       .fields = "bits_per_digit sizeof_digit default_max_str_digits "
                                 "str_digits_check_threshold");
DEFINE_STRUCT_SEQUENCE(hash_info_type, "sys.hash_info", "The parameters of hash().",
                       .fields = "width modulus inf nan imag algorithm hash_bits seed_bits cutoff");
DEFINE_STRUCT_SEQUENCE(thread_info_type, "sys.thread_info", "What threads are built on.",
                       .fields = "name lock version");

static Value describe_threads(void) {
    char version[64] = "";
    confstr(_CS_GNU_LIBPTHREAD_VERSION, version, sizeof version);
    return struct_sequence_build(&thread_info_type, "sss", "pthread", "semaphore",
                                 *version ? version : NULL);
}

/* Libraries size their arithmetic by the digit, and none expects one as wide as a word, so it is
 * given as the 30 bits that they know. */
static bool add_number_facts(Value module) {
    return module_add_steal(module, "float_info",
                            struct_sequence_build(&float_info_type, "diidiiiidii", DBL_MAX,
                                                  DBL_MAX_EXP, DBL_MAX_10_EXP, DBL_MIN, DBL_MIN_EXP,
                                                  DBL_MIN_10_EXP, DBL_DIG, DBL_MANT_DIG,
                                                  DBL_EPSILON, FLT_RADIX, 1)) &&
           module_add_steal(module, "int_info",
                            struct_sequence_build(&int_info_type, "iiii", 30, 4,
                                                  INTEGER_DEFAULT_DIGIT_LIMIT,
                                                  LOWEST_DIGIT_LIMIT)) &&
           module_add_steal(module, "hash_info",
                            struct_sequence_build(&hash_info_type, "iniiisiii", 64,
                                                  (int64_t)HASH_MODULUS, HASH_INFINITY, 0,
                                                  HASH_IMAGINARY, "siphash13", 64, 128, 0));
}

static bool add_versions(Value module) {
    OWNED Value version = struct_sequence_build(&version_info_type, "iiisi", MAJOR, MINOR,
                                                LANGUAGE_MICRO_VERSION, "final", 0);
    OWNED Value identity =
        version ? value_build("{vsvsvvvivs}", NAME(name), "pyvm", NAME(cache_tag), PYC_CACHE_TAG,
                              NAME(version), version, NAME(hexversion), HEX_VERSION,
                              NAME(_multiarch), MULTIARCH)
                : NULL;
    return identity && module_add_steal(module, "version_info", retain(version)) &&
           module_add_steal(module, "implementation", namespace_new(identity)) &&
           module_add_steal(module, "_git", value_build("sss", "pyvm", "", ""));
}

bool sys_add_facts(Value module) {
    static const IntConstant numbers[] = {{"hexversion", HEX_VERSION},
                                          {"api_version", API_VERSION},
                                          {"maxsize", INT64_MAX},
                                          {"maxunicode", UNICODE_LIMIT - 1},
                                          {0}};
    static const char *const texts[][2] = {
        {"version", VERSION_LINE},
        {"copyright", "Copyright (c) the authors of pyvm.\n\nThe standard library is Copyright (c) "
                      "the Python Software Foundation and others."},
        {"platform", "linux"},
        {"platlibdir", "lib"},
        {"byteorder", "little"},
        {"abiflags", ""},
        {"_framework", ""},
        {"float_repr_style", "short"},
    };
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        if (!module_add_steal(module, texts[index][0], str_from(texts[index][1]))) return false;
    return module_add_constants(module, numbers) && add_versions(module) &&
           add_number_facts(module) &&
           module_add_steal(module, "thread_info", describe_threads()) &&
           module_add_steal(module, "builtin_module_names", builtin_module_names()) &&
           module_add_steal(module, "stdlib_module_names", sys_library_module_names());
}
