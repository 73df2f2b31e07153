/* _datetime: the module. */
#include "pyvm/modules/dates/datetime/datetime.h"

bool add_limits_steal(Value dict, Value least, Value greatest, Value resolution) {
    bool has_least = dict_set_steal(dict, NAME(min), least);
    bool has_greatest = dict_set_steal(dict, NAME(max), greatest);
    return dict_set_steal(dict, NAME(resolution), resolution) && has_least && has_greatest;
}

static const IntConstant constants[] = {{"MINYEAR", FIRST_YEAR}, {"MAXYEAR", LAST_YEAR}, {0}};

static bool initialize(Value module) {
    return module_add_steal(module, "UTC", UTC_ZONE);
}

static Type *const types[] = {&delta_type,  &date_type,     &time_type, &datetime_type,
                              &tzinfo_type, &timezone_type, NULL};

DEFINE_MODULE(datetime) = {
    .name = "_datetime",
    .doc = "Dates, times of day, durations and time zones.",
    .types = types,
    .constants = constants,
    .initialize = initialize,
};
