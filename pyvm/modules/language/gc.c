/* The gc module. */
#include "pyvm/memory/generations.h"
#include "pyvm/objects/api.h"
#include "pyvm/objects/lifecycle/census.h"
#include "pyvm/objects/lifecycle/collection.h"

static Value gc_enable(Value module, const Arg *args) {
    collector_enable(true);
    return NONE;
}

static Value gc_disable(Value module, const Arg *args) {
    collector_enable(false);
    return NONE;
}

static Value gc_is_enabled(Value module, const Arg *args) {
    return bool_from(collector.is_enabled);
}

static Value gc_collect(Value module, const Arg *args) {
    if (args[0].integer < 0 || args[0].integer >= COLLECTED_GENERATIONS)
        return raise_error(ValueError, "invalid generation");
    return int_from(collector_collect((Generation)args[0].integer));
}

static Value gc_set_debug(Value module, const Arg *args) {
    collector.report_flags = (int)args[0].integer;
    return NONE;
}

static Value gc_get_debug(Value module, const Arg *args) {
    return int_from(collector.report_flags);
}

static Value gc_set_threshold(Value module, const Arg *args) {
    const Call *call = args[0].rest;
    if (call->count < 1 || call->count > COLLECTED_GENERATIONS)
        return raise_error(TypeError, "gc.set_threshold requires 1 to 3 arguments");
    int thresholds[COLLECTED_GENERATIONS];
    for (ssize_t i = 0; i < call->count; i++)
        if (!value_to_int32(call->items[i], &thresholds[i])) return FAILURE;
    for (ssize_t i = 0; i < call->count; i++)
        collector.records[i].threshold = thresholds[i];
    collector_enable(collector.is_enabled);
    return NONE;
}

static Value gc_get_threshold(Value module, const Arg *args) {
    const GenerationRecord *records = collector.records;
    return value_build("iii", records[0].threshold, records[1].threshold, records[2].threshold);
}

static void count_object(Value object, void *count) {
    ++*(ssize_t *)count;
}

static ssize_t count_generation(Generation generation) {
    ssize_t count = 0;
    generations_visit(generation, generation, count_object, &count);
    return count;
}

static Value gc_get_count(Value module, const Arg *args) {
    return value_build("nii", count_generation(GENERATION_YOUNG),
                       collector.records[GENERATION_MIDDLE].count,
                       collector.records[GENERATION_OLD].count);
}

static Value gc_get_stats(Value module, const Arg *args) {
    OWNED Value statistics = list_new(COLLECTED_GENERATIONS);
    for (int i = 0; statistics && i < COLLECTED_GENERATIONS; i++) {
        Value entry = value_build("{snsnsi}", "collections", collector.records[i].collections,
                                  "collected", collector.records[i].collected, "uncollectable", 0);
        if (!list_append_steal(statistics, entry)) return FAILURE;
    }
    return take(&statistics);
}

static Value gc_get_objects(Value module, const Arg *args) {
    int64_t generation = args[0].integer;
    if (!audit("gc.get_objects", "(n)", generation)) return FAILURE;
    if (generation == -1) return census_take(GENERATION_YOUNG, GENERATION_OLD, NULL, 0);
    if (generation >= COLLECTED_GENERATIONS)
        return raise_error(ValueError, "generation parameter must be less than the number of "
                                       "available generations (3)");
    if (generation < 0) return raise_error(ValueError, "generation parameter cannot be negative");
    return census_take((Generation)generation, (Generation)generation, NULL, 0);
}

static bool audit_objects(const char *event, const Call *call) {
    OWNED Value objects = call_positional_tuple(call);
    return objects && audit(event, "(v)", objects);
}

static Value gc_get_referrers(Value module, const Arg *args) {
    const Call *call = args[0].rest;
    if (!audit_objects("gc.get_referrers", call)) return FAILURE;
    if (call->count == 0) return list_new(0);
    return census_take(GENERATION_YOUNG, GENERATION_OLD, call->items, call->count);
}

static void gather(Value referent, void *list) {
    if (!error_pending()) (void)!list_append(list, referent);
}

static Value gc_get_referents(Value module, const Arg *args) {
    const Call *call = args[0].rest;
    if (!audit_objects("gc.get_referents", call)) return FAILURE;
    OWNED Value found = list_new(0);
    for (ssize_t i = 0; found && i < call->count; i++)
        census_visit_referents(call->items[i], gather, found);
    return error_pending() ? FAILURE : take(&found);
}

static Value gc_is_tracked(Value module, const Arg *args) {
    Value object = args[0].value;
    return bool_from(has_type_flag(object, TYPE_COLLECTED) &&
                     collector_is_tracked(as_object(object)));
}

static Value gc_is_finalized(Value module, const Arg *args) {
    Value object = args[0].value;
    return bool_from(has_type_flag(object, TYPE_COLLECTED) && !is_immortal(as_object(object)) &&
                     (*collector_state(object) & STATE_FINALIZED));
}

static Value gc_freeze(Value module, const Arg *args) {
    generations_move(GENERATION_YOUNG, GENERATION_OLD, GENERATION_FROZEN);
    for (int i = 0; i < COLLECTED_GENERATIONS; i++)
        collector.records[i].count = 0;
    return NONE;
}

static Value gc_unfreeze(Value module, const Arg *args) {
    generations_move(GENERATION_FROZEN, GENERATION_FROZEN, GENERATION_OLD);
    return NONE;
}

static Value gc_get_freeze_count(Value module, const Arg *args) {
    return int_from(count_generation(GENERATION_FROZEN));
}

static const IntConstant constants[] = {
    {"DEBUG_STATS", REPORT_STATISTICS},
    {"DEBUG_COLLECTABLE", REPORT_COLLECTABLE},
    {"DEBUG_UNCOLLECTABLE", REPORT_UNCOLLECTABLE},
    {"DEBUG_SAVEALL", REPORT_SAVE_ALL},
    {"DEBUG_LEAK", REPORT_COLLECTABLE | REPORT_UNCOLLECTABLE | REPORT_SAVE_ALL},
    {0},
};

static bool add_shared_list(Value module, const char *name, Value *list) {
    if (!*list) *list = list_new(0);
    return module_add_steal(module, name, retain_optional(*list));
}

static bool initialize(Value module) {
    return add_shared_list(module, "garbage", &collector.saved) &&
           add_shared_list(module, "callbacks", &collector.callbacks) &&
           module_add_constants(module, constants);
}

static const NativeDef functions[] = {
    {"enable()", gc_enable, "Let collections start by themselves."},
    {"disable()", gc_disable, "Collect only when asked to."},
    {"isenabled()", gc_is_enabled, "Tell whether collections start by themselves."},
    {"collect(generation: int32 = 2)", gc_collect,
     "Collect a generation and the younger ones; return how many objects were unreachable."},
    {"set_debug(flags: int32, /)", gc_set_debug,
     "Choose what collections report, by DEBUG_ flags."},
    {"get_debug()", gc_get_debug, "Return the DEBUG_ flags in force."},
    {"set_threshold(*thresholds)", gc_set_threshold, "Set how often each generation is collected."},
    {"get_threshold()", gc_get_threshold, "Return the thresholds of the three generations."},
    {"get_count()", gc_get_count, "Return each generation's progress towards its threshold."},
    {"get_stats()", gc_get_stats, "Return a dict of totals for each generation."},
    {"get_objects(generation: index = None -> -1)", gc_get_objects,
     "List the tracked objects of one generation, or of all."},
    {"get_referrers(*objs)", gc_get_referrers, "List the tracked objects that refer to these."},
    {"get_referents(*objs)", gc_get_referents, "List the objects that these refer to."},
    {"is_tracked(obj, /)", gc_is_tracked, "Tell whether collections look at an object."},
    {"is_finalized(obj, /)", gc_is_finalized, "Tell whether an object's finalizer has run."},
    {"freeze()", gc_freeze, "Exempt every tracked object from later collections."},
    {"unfreeze()", gc_unfreeze, "Return the frozen objects to the oldest generation."},
    {"get_freeze_count()", gc_get_freeze_count, "Count the frozen objects."},
    {0},
};

DEFINE_MODULE(gc) = {
    .name = "gc",
    .doc = "Control of the collector of reference cycles.",
    .functions = functions,
    .initialize = initialize,
};
