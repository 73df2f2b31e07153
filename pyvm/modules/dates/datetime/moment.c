/* What times and datetimes have in common: a clock, and a tzinfo that may give them an offset. */
#include "lib/number/hash.h"
#include "pyvm/modules/dates/datetime/datetime.h"

static bool has_day(Value moment) {
    return as_moment(moment)->day.ordinal != 0;
}

bool clock_from_fields(Clock *result, const int64_t fields[CLOCK_FIELDS], int64_t fold) {
    static const struct {
        const char *name;
        int most;
    } limits[] = {{"hour", 23}, {"minute", 59}, {"second", 59}, {"microsecond", 999999}};
    for (size_t index = 0; index < COUNT_OF(limits); index++)
        if (fields[index] < 0 || fields[index] > limits[index].most)
            return raise_error(ValueError, "%s must be in 0..%d", limits[index].name,
                               limits[index].most);
    if (fold != 0 && fold != 1) return raise_error(ValueError, "fold must be either 0 or 1");
    *result = (Clock){(uint8_t)fields[0], (uint8_t)fields[1], (uint8_t)fields[2], (uint8_t)fold,
                      (int32_t)fields[3]};
    return true;
}

Value moment_allocate(Type *type, Day day, Clock clock, Value zone) {
    bool is_exact = !(type->flags & TYPE_HEAP);
    Moment *moment = is_exact ? collector_allocate(sizeof(Moment)) : object_new(type);
    if (moment) *moment = (Moment){{1, type}, day, clock, retain(zone)};
    return as_value(moment);
}

static Value call_subclass(Type *type, Day day, Clock clock, Value zone) {
    const Value items[] = {small_int(day.year),          small_int(day.month),
                           small_int(day.day),           small_int(clock.hour),
                           small_int(clock.minute),      small_int(clock.second),
                           small_int(clock.microsecond), zone,
                           small_int(clock.fold)};
    OWNED Value keywords = clock.fold ? TUPLE(NAME(fold)) : NULL;
    if (clock.fold && !keywords) return FAILURE;
    ssize_t skipped = day.ordinal ? 0 : DAY_FIELDS;
    return value_call(as_value(type),
                      &(Call){items + skipped, (ssize_t)COUNT_OF(items) - 1 - skipped, keywords});
}

Value time_new(Type *type, Clock clock, Value zone) {
    return (type == &time_type ? moment_allocate : call_subclass)(type, (Day){0}, clock, zone);
}

Value datetime_new(Type *type, Day day, Clock clock, Value zone) {
    return (type == &datetime_type ? moment_allocate : call_subclass)(type, day, clock, zone);
}

void moment_destroy(Object *self) {
    Value zone = ((Moment *)self)->zone;
    collector_free(self);
    release(zone);
}

/* What a tzinfo is asked about: a time cannot say on which day. */
static Value subject_of(Value moment) {
    return has_day(moment) ? moment : NONE;
}

Value moment_utc_offset(Value self, const Arg *args) {
    return zone_ask_offset(as_moment(self)->zone, NAME(utcoffset), subject_of(self));
}

Value moment_dst(Value self, const Arg *args) {
    return zone_ask_offset(as_moment(self)->zone, NAME(dst), subject_of(self));
}

Value moment_zone_name(Value self, const Arg *args) {
    return zone_ask_name(as_moment(self)->zone, subject_of(self));
}

int moment_offset(Value moment, int64_t *offset) {
    OWNED Value delta = moment_utc_offset(moment, NULL);
    *offset = delta && delta != NONE ? (int64_t)delta_length(delta) : 0;
    return delta ? delta != NONE : -1;
}

static int offset_with_fold(Value self, bool fold, int64_t *offset) {
    const Moment *moment = as_moment(self);
    if (moment->clock.fold == fold || !has_day(self) || moment->zone == NONE ||
        has_type(moment->zone, &timezone_type))
        return moment_offset(self, offset);
    Clock clock = moment->clock;
    clock.fold = fold;
    OWNED Value twin = moment_allocate(type_of(self), moment->day, clock, moment->zone);
    return twin ? moment_offset(twin, offset) : -1;
}

int moment_difference(Value left, Value right, int64_t *difference) {
    *difference = wall_time(left) - wall_time(right);
    if (as_moment(left)->zone == as_moment(right)->zone) return 1;
    int64_t first, second;
    int is_first_aware = moment_offset(left, &first);
    int is_second_aware = is_first_aware < 0 ? -1 : moment_offset(right, &second);
    if (is_second_aware < 0) return -1;
    *difference -= first - second;
    return is_first_aware == is_second_aware;
}

/* Such a moment equals none in another zone, or else equal ones could not hash alike. */
static int depends_on_fold(Value moment) {
    int64_t first, second;
    int is_first_aware = offset_with_fold(moment, false, &first);
    int is_second_aware = is_first_aware < 0 ? -1 : offset_with_fold(moment, true, &second);
    return is_second_aware < 0 ? -1 : is_first_aware != is_second_aware || first != second;
}

static NOINLINE Value compare_in_general(Value self, Value other, Relation relation) {
    if (!is_instance(other, has_day(self) ? &datetime_type : &time_type)) return NOT_IMPLEMENTED;
    int64_t difference;
    int is_comparable = moment_difference(self, other, &difference);
    if (is_comparable < 0) return FAILURE;
    if (!relation_is_equality(relation)) {
        if (is_comparable) return bool_from(relation_holds(relation, difference));
        return raise_error(TypeError, "can't compare offset-naive and offset-aware %s",
                           has_day(self) ? "datetimes" : "times");
    }
    int differs = !is_comparable || difference != 0;
    if (!differs && has_day(self) && as_moment(self)->zone != as_moment(other)->zone) {
        differs = depends_on_fold(self);
        if (!differs) differs = depends_on_fold(other);
    }
    return differs < 0 ? FAILURE : bool_from(relation_holds(relation, differs));
}

Value moment_compare(Value self, Value other, Relation relation) {
    if (!has_type(other, as_object(self)->type) || as_moment(self)->zone != as_moment(other)->zone)
        return compare_in_general(self, other, relation);
    int64_t days = as_moment(self)->day.ordinal - as_moment(other)->day.ordinal;
    return bool_from(relation_holds(relation, days ? days : wall_time(self) - wall_time(other)));
}

/* Moments that share a tzinfo are compared by their clocks alone. */
bool moment_rank(Value self, Value model, int64_t *rank) {
    *rank = wall_time(self);
    return as_moment(self)->zone == as_moment(model)->zone;
}

/* Seeded as the hashes of strings are, since dates too come from outside. */
int64_t hash_time(int64_t time) {
    uint64_t state = hash_tuple_add((uint64_t)str_hash(NAME(datetime)), time);
    return hash_tuple_finish(state ^ state >> 32, 1);
}

int64_t moment_hash(Value self) {
    int64_t offset;
    if (offset_with_fold(self, false, &offset) < 0) return -1;
    return hash_time(wall_time(self) - offset);
}

Value moment_repr(Value self) {
    const Moment *moment = as_moment(self);
    Clock clock = moment->clock;
    STR_BUILDER(out);
    builder_printf(&out, "%T(", self);
    if (has_day(self))
        builder_printf(&out, "%d, %d, %d, ", moment->day.year, moment->day.month, moment->day.day);
    builder_printf(&out, "%d, %d", clock.hour, clock.minute);
    if (clock.second || clock.microsecond) builder_printf(&out, ", %d", clock.second);
    if (clock.microsecond) builder_printf(&out, ", %d", clock.microsecond);
    if (clock.fold && has_day(self)) builder_append_ascii(&out, ", fold=1");
    if (moment->zone != NONE && !builder_printf(&out, ", tzinfo=%R", moment->zone)) return FAILURE;
    builder_append_ascii(&out, clock.fold && !has_day(self) ? ", fold=1)" : ")");
    return builder_finish(&out);
}

bool moment_replace_clock(Value self, const Arg *args, Clock *clock, Value *zone) {
    Clock old = as_moment(self)->clock;
    int64_t fields[] = {old.hour, old.minute, old.second, old.microsecond}, fold = old.fold;
    *zone = args[4].value ? args[4].value : as_moment(self)->zone;
    return read_replacements(args, fields, COUNT_OF(fields)) &&
           read_replacements(args + 5, &fold, 1) && clock_from_fields(clock, fields, fold) &&
           check_zone(*zone);
}

#define DEFINE_FIELD(field)                                                                        \
    static Value moment_##field(Value self) {                                                      \
        return small_int(as_moment(self)->clock.field);                                            \
    }

DEFINE_FIELD(hour)
DEFINE_FIELD(minute)
DEFINE_FIELD(second)
DEFINE_FIELD(microsecond)
DEFINE_FIELD(fold)

static Value moment_zone(Value self) {
    return retain(as_moment(self)->zone);
}

const PropertyDef clock_properties[] = {
    {"hour", moment_hour},
    {"minute", moment_minute},
    {"second", moment_second},
    {"microsecond", moment_microsecond},
    {"tzinfo", moment_zone},
    {"fold", moment_fold},
    {0},
};

Value moment_from_arguments(Type *type, Day day, const Arg *args) {
    const int64_t fields[] = {args[0].integer, args[1].integer, args[2].integer, args[3].integer};
    Clock clock;
    if (!clock_from_fields(&clock, fields, args[5].integer) || !check_zone(args[4].value))
        return FAILURE;
    return moment_allocate(type, day, clock, args[4].value);
}
