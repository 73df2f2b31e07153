/* _zoneinfo: ZoneInfo. Each class has a cache of its own, kept in its dict, so the class that users
 * see is made at import, on a static base. */
#include "pyvm/modules/dates/zoneinfo/history.h"
#include "pyvm/objects/core/classes/class.h"

typedef struct Zone {
    Object header;
    Value key;
    Value source; /* the repr of the file that from_file() was given, or NULL */
    bool is_cached;
    History history;
} Zone;

/* How many of the zones last asked for stay loaded though nothing uses them. */
enum { RECENT_COUNT = 8 };

extern Type zone_type;

static Zone *as_zone(Value value) {
    return (Zone *)value;
}

static Value zone_load(Value class, Value file, Value key) {
    OWNED Zone *zone = object_new(as_type(class));
    if (!zone || !history_load(&zone->history, file)) return FAILURE;
    zone->key = retain(key);
    return as_value(take(&zone));
}

static Value zone_uncached(Value class, const Arg *args) {
    Value key = args[0].value;
    OWNED Value path = import_and_call("zoneinfo._tzpath", "find_tzfile", ARGUMENTS(key));
    if (!path) return FAILURE;
    OWNED Value file = path == NONE
                           ? import_and_call("zoneinfo._common", "load_tzdata", ARGUMENTS(key))
                           : import_and_call("_io", "open", ARGUMENTS(path, NAME(rb)));
    if (!file) return FAILURE;
    OWNED Value zone = zone_load(class, file, key);
    Value error = error_take();
    release(value_call_method(file, NAME(close), NO_ARGUMENTS));
    error_chain_steal(error);
    return error_pending() ? FAILURE : take(&zone);
}

static Value zone_from_file(Value class, const Arg *args) {
    OWNED Value zone = zone_load(class, args[0].value, args[1].value);
    return zone && (as_zone(zone)->source = value_repr(args[0].value)) ? take(&zone) : FAILURE;
}

/* A pair: a WeakValueDictionary of all its zones, and a dict of the recent ones, oldest first. */
static Value caches_of(Value class) {
    Value dict = type_dict_peek(as_type(class));
    if (!dict) return FAILURE;
    Value known = dict_peek_name(dict, NAME(_caches));
    if (!known) {
        OWNED Value fresh =
            value_build("V{}", import_and_call("weakref", "WeakValueDictionary", NO_ARGUMENTS));
        /* Another thread may have been quicker. */
        if (!fresh || (!dict_peek_name(dict, NAME(_caches)) &&
                       !value_set_attribute(class, NAME(_caches), fresh)))
            return FAILURE;
        known = dict_peek_name(dict, NAME(_caches));
    }
    if (known && is_tuple(known) && tuple_length(known) == 2 && is_dict(tuple_peek(known, 1)))
        return retain(known);
    return raise_error(RuntimeError, "the cache of %R has been replaced", class);
}

static Value find_or_load(Value class, Value all, const Arg *key) {
    OWNED Value zone = value_call_method(all, NAME(get), ARGUMENTS(key->value));
    if (zone != NONE) return take(&zone);
    if (!(zone = zone_uncached(class, key))) return FAILURE;
    as_zone(zone)->is_cached = true;
    return value_call_method(all, NAME(setdefault), ARGUMENTS(key->value, zone));
}

static Value zone_create(Value class, const Arg *args) {
    OWNED Value caches = caches_of(class);
    OWNED Value zone = NULL;
    if (!caches) return FAILURE;
    Value recent = tuple_peek(caches, 1);
    if (dict_pop(recent, args[0].value, &zone) == 0)
        zone = find_or_load(class, tuple_peek(caches, 0), args);
    if (!zone || !dict_set(recent, args[0].value, zone)) return FAILURE;
    DictEntry oldest;
    if (dict_length(recent) > RECENT_COUNT && dict_next(recent, &(ssize_t){0}, &oldest)) {
        OWNED Value key = retain(oldest.key);
        if (dict_pop(recent, key, NULL) < 0) return FAILURE;
    }
    return take(&zone);
}

static Value zone_clear_cache(Value class, const Arg *args) {
    OWNED Value caches = caches_of(class);
    if (!caches) return FAILURE;
    Value all = tuple_peek(caches, 0), recent = tuple_peek(caches, 1);
    OWNED Value keys = list_from_iterable(args[0].value == NONE ? all : args[0].value);
    for (ssize_t index = 0; keys && index < list_length(keys); index++) {
        OWNED Value zone =
            value_call_method(all, NAME(pop), ARGUMENTS(list_peek(keys, index), NONE));
        if (!zone || dict_pop(recent, list_peek(keys, index), NULL) < 0) return FAILURE;
    }
    return none_or_failure(keys != NULL);
}

static Value zone_unpickle(Value class, const Arg *args) {
    return args[1].truth ? value_call(class, ARGUMENTS(args[0].value)) : zone_uncached(class, args);
}

static Value zone_reduce(Value self, const Arg *args) {
    if (!as_zone(self)->source)
        return value_build("V(vi)", value_get_attribute(self, NAME(_unpickle)), as_zone(self)->key,
                           (int)as_zone(self)->is_cached);
    OWNED Value error =
        import_and_call("pickle", "PicklingError",
                        ARGUMENTS(LITERAL("Cannot pickle a ZoneInfo file from a file stream.")));
    return error ? raise_exception_steal(take(&error)) : FAILURE;
}

static const Period *period_for(Value self, Value datetime) {
    static const Period unknown = {NONE, NONE, NONE};
    if (datetime == NONE) return history_fixed_period(&as_zone(self)->history) ?: &unknown;
    if (is_datetime(datetime)) return history_period_at_wall(&as_zone(self)->history, datetime);
    return raise_error(TypeError, "argument must be a datetime or None, not %T", datetime);
}

static Value zone_utc_offset(Value self, const Arg *args) {
    const Period *period = period_for(self, args[0].value);
    return period ? retain(period->utc_offset) : FAILURE;
}

static Value zone_saving(Value self, const Arg *args) {
    const Period *period = period_for(self, args[0].value);
    return period ? retain(period->saving) : FAILURE;
}

static Value zone_name(Value self, const Arg *args) {
    const Period *period = period_for(self, args[0].value);
    return period ? retain(period->name) : FAILURE;
}

static Value zone_from_utc(Value self, const Arg *args) {
    Value datetime = args[0].value;
    if (!check_convertible(self, datetime)) return FAILURE;
    bool fold;
    const Period *period = history_period_at_instant(&as_zone(self)->history, datetime, &fold);
    OWNED Value local = value_binary(OPERATOR_ADD, datetime, period->utc_offset);
    if (!local || !fold) return take(&local);
    OWNED Value keywords = TUPLE(NAME(fold));
    if (!keywords) return FAILURE;
    return value_call_method(local, NAME(replace), &(Call){(Value[]){small_int(1)}, 0, keywords});
}

static Value zone_repr(Value self) {
    const Zone *zone = as_zone(self);
    const char *module = type_of(self)->base == &zone_type ? "zoneinfo." : "";
    if (zone->key == NONE && zone->source)
        return str_printf("%s%T.from_file(%U)", module, self, zone->source);
    return str_printf("%s%T(key=%R)", module, self, zone->key ?: NONE);
}

static Value zone_str(Value self) {
    Value key = as_zone(self)->key;
    return key && key != NONE ? value_str(key) : zone_repr(self);
}

static void zone_dispose(Value self) {
    history_free(&as_zone(self)->history);
}

static const NativeDef methods[] = {
    {"__new__(key)", zone_create},
    {"no_cache(key)", zone_uncached, "Load a zone afresh.", NATIVE_CLASS_METHOD},
    {"from_file(file_obj, /, key=None)", zone_from_file, "Load a zone from a TZif file.",
     NATIVE_CLASS_METHOD},
    {"clear_cache(*, only_keys=None)", zone_clear_cache, "Forget all zones, or some.",
     NATIVE_CLASS_METHOD},
    {"_unpickle(key, from_cache: bool, /)", zone_unpickle, NULL, NATIVE_CLASS_METHOD},
    {"utcoffset(dt, /)", zone_utc_offset, "Return how far the zone is ahead of UTC at a time."},
    {"dst(dt, /)", zone_saving, "Return how much of the offset is daylight saving."},
    {"tzname(dt, /)", zone_name, "Return the zone's abbreviation at a time."},
    {"fromutc(dt, /)", zone_from_utc, "Turn a time in UTC into the local one."},
    {"__reduce__()", zone_reduce},
    {0},
};

static const MemberDef members[] = {{"key", offsetof(Zone, key), MEMBER_VALUE}, {0}};

DEFINE_TYPE(zone_type) = {
    TYPE_HEADER("_zoneinfo.Zone"),
    .base = &tzinfo_type,
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS,
    .size = sizeof(Zone),
    .references = FIELDS(Zone, key, source),
    .dispose = zone_dispose,
    .repr = zone_repr,
    .str = zone_str,
    .methods = methods,
    .members = members,
};

static bool initialize(Value module) {
    OWNED Value bases = TUPLE(as_value(&zone_type));
    OWNED Value namespace = value_build("{sssss()}", "__module__", "zoneinfo", "__doc__",
                                        "A time zone of the IANA database.", "__slots__");
    return bases && namespace &&
           module_add_steal(module, "ZoneInfo",
                            class_new(&type_type, NAME(ZoneInfo), bases, namespace, NULL));
}

DEFINE_MODULE(zoneinfo) = {
    .name = "_zoneinfo",
    .doc = "The native ZoneInfo class.",
    .initialize = initialize,
};
