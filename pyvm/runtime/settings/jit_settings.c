/* The JIT's switches. */
#include "pyvm/runtime/settings/jit_settings.h"

#include <stdlib.h>

#include "lib/base/text.h"
#include "pyvm/jit/perf_map.h"
#include "pyvm/jit/tiers.h"
#include "pyvm/runtime/settings/config.h"

/* Whether `-X jit=` or PYVM_JIT, a list with commas, has this word. */
static bool has_jit_setting(const char *word) {
    const char *list = config_extra_option("jit");
    if (!list) list = getenv("PYVM_JIT");
    for (size_t length; list && *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (text_is((Text){list, length}, word)) return true;
    }
    return false;
}

void jit_settings_apply(void) {
    jit_options = (JitOptions){has_jit_setting("off"), has_jit_setting("eager"),
                               has_jit_setting("fail-guards")};
    if (config_extra_option("perf") || has_jit_setting("perf")) perf_map_start();
    jit_start();
}
