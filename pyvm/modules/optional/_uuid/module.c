/* _uuid: time-based UUIDs from libuuid, which can keep them unique across processes. */
#include <uuid/uuid.h>

#include "pyvm/objects/api.h"

static Value generate_from_time(Value module, const Arg *args) {
    uuid_t identifier;
    int safety = uuid_generate_time_safe(identifier);
    return value_build("yi", identifier, (ssize_t)sizeof identifier, safety);
}

/* Without a network card, libuuid's node is random, so uuid.getnode() is told to look elsewhere. */
static const IntConstant constants[] = {
    {"has_uuid_generate_time_safe", 1},
    {"has_stable_extractable_node", 0},
    {0},
};

static const NativeDef functions[] = {
    {"generate_time_safe()", generate_from_time,
     "Return the bytes of a new UUID, and 0 if it is sure to be unique or else -1."},
    {0},
};

DEFINE_MODULE(uuid) = {
    .name = "_uuid",
    .doc = "Time-based UUIDs.",
    .functions = functions,
    .constants = constants,
};
