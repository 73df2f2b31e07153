/* Dialects: the checked settings by which CSV is read and written. */
#include "pyvm/modules/formats/csv/csv.h"

/* In the order of the parameters. */
enum {
    DELIMITER,
    DOUBLE_QUOTE,
    ESCAPE,
    LINE_END,
    QUOTE,
    QUOTING,
    SKIP_SPACES,
    STRICT,
    SETTING_COUNT
};

static Dialect *as_dialect(Value value) {
    return (Dialect *)value;
}

static bool read_character(Value setting, const char *name, bool is_optional, uint32_t *result) {
    if (!setting) return true;
    if (setting == NONE && is_optional) {
        *result = NO_CHARACTER;
        return true;
    }
    if (!is_str(setting))
        return raise_error(TypeError, "\"%s\" must be string%s, not %T", name,
                           is_optional ? " or None" : "", setting);
    if (str_length(setting) != 1)
        return raise_error(TypeError, "\"%s\" must be a 1-character string", name);
    *result = str_character(setting, 0);
    return true;
}

static bool read_switch(Value setting, bool *result) {
    int truth = setting ? value_truth(setting) : *result;
    *result = truth > 0;
    return truth >= 0;
}

static bool read_line_end(Value setting, Dialect *dialect) {
    if (setting && !is_str(setting))
        return raise_error(TypeError, "\"lineterminator\" must be a string");
    dialect->line_end = setting ? retain(setting) : LITERAL("\r\n");
    return true;
}

static bool read_quoting(Value setting, Dialect *dialect) {
    if (!setting) {
        dialect->quoting = dialect->quote == NO_CHARACTER ? QUOTE_NONE : QUOTE_MINIMAL;
        return true;
    }
    if (!is_exact_int(setting)) return raise_error(TypeError, "\"quoting\" must be an integer");
    if (!value_to_int32(setting, &dialect->quoting)) return false;
    if (dialect->quoting < QUOTE_MINIMAL || dialect->quoting > QUOTE_NOTNULL)
        return raise_error(TypeError, "bad \"quoting\" value");
    return dialect->quote != NO_CHARACTER || dialect->quoting == QUOTE_NONE ||
           raise_error(TypeError, "quotechar must be set if quoting enabled");
}

static bool check_character(const Dialect *dialect, uint32_t character, const char *name,
                            bool may_be_space) {
    if (character == '\r' || character == '\n' || (character == ' ' && !may_be_space))
        return raise_error(ValueError, "bad %s value", name);
    for (ssize_t index = 0; index < str_length(dialect->line_end); index++)
        if (str_character(dialect->line_end, index) == character)
            return raise_error(ValueError, "bad %s or lineterminator value", name);
    return true;
}

static bool check_distinct(uint32_t first, uint32_t second, const char *names) {
    return first != second || first == NO_CHARACTER ||
           raise_error(ValueError, "bad %s value", names);
}

static bool dialect_configure(Dialect *self, const Value *settings) {
    *self = (Dialect){self->header, .delimiter = ',', .quote = '"', .escape = NO_CHARACTER,
                      .doubles_quotes = true};
    return read_character(settings[DELIMITER], "delimiter", false, &self->delimiter) &&
           read_switch(settings[DOUBLE_QUOTE], &self->doubles_quotes) &&
           read_character(settings[ESCAPE], "escapechar", true, &self->escape) &&
           read_line_end(settings[LINE_END], self) &&
           read_character(settings[QUOTE], "quotechar", true, &self->quote) &&
           read_quoting(settings[QUOTING], self) &&
           read_switch(settings[SKIP_SPACES], &self->skips_spaces) &&
           read_switch(settings[STRICT], &self->strict) &&
           check_character(self, self->delimiter, "delimiter", true) &&
           check_character(self, self->escape, "escapechar", !self->skips_spaces) &&
           check_character(self, self->quote, "quotechar", !self->skips_spaces) &&
           check_distinct(self->delimiter, self->escape, "delimiter or escapechar") &&
           check_distinct(self->delimiter, self->quote, "delimiter or quotechar") &&
           check_distinct(self->escape, self->quote, "escapechar or quotechar");
}

/* A tuple of the settings that are given or that the model has, with NULL for the others. */
static Value gather_settings(Value model, const Arg *given) {
    const Value names[] = {NAME(delimiter),        NAME(doublequote), NAME(escapechar),
                           NAME(lineterminator),   NAME(quotechar),   NAME(quoting),
                           NAME(skipinitialspace), NAME(strict)};
    Value settings = tuple_new(SETTING_COUNT);
    for (int index = 0; settings && index < SETTING_COUNT; index++) {
        Value *place = &tuple_items(settings)[index];
        *place = retain_optional(given[index].value);
        if (!*place && model && value_find_attribute(model, names[index], place) < 0) error_clear();
    }
    return settings;
}

static Value dialect_create(Value type, const Arg *args) {
    Value given = args[0].value;
    OWNED Value model = given && is_str(given) ? dialect_named(given) : retain_optional(given);
    if (given && !model) return FAILURE;
    bool is_changed = false;
    for (int index = 0; index < SETTING_COUNT; index++)
        is_changed |= args[1 + index].value != NULL;
    if (model && !is_changed && is_instance(model, &csv_dialect_type)) return take(&model);
    OWNED Value settings = gather_settings(model, args + 1);
    OWNED Dialect *dialect = settings ? object_new(as_type(type)) : NULL;
    if (!dialect || !dialect_configure(dialect, tuple_items(settings))) return FAILURE;
    return as_value(take(&dialect));
}

Dialect *dialect_from_call(const Call *call) {
    return as_dialect(value_call(as_value(&csv_dialect_type), call));
}

static Value character_or_none(uint32_t character) {
    return character == NO_CHARACTER ? NONE : str_from_character(character);
}

static Value dialect_delimiter(Value self) {
    return character_or_none(as_dialect(self)->delimiter);
}

static Value dialect_quote(Value self) {
    return character_or_none(as_dialect(self)->quote);
}

static Value dialect_escape(Value self) {
    return character_or_none(as_dialect(self)->escape);
}

static Value dialect_reduce(Value self, const Arg *args) {
    return raise_error(TypeError, "cannot pickle '%s' instances", type_short_name(type_of(self)));
}

static const NativeDef dialect_methods[] = {
    {"__new__(dialect=?, delimiter=?, doublequote=?, escapechar=?, lineterminator=?, quotechar=?, "
     "quoting=?, skipinitialspace=?, strict=?)",
     dialect_create},
    {"__reduce__(*arguments)", dialect_reduce},
    {"__reduce_ex__(*arguments)", dialect_reduce},
    {0},
};

static const PropertyDef dialect_properties[] = {
    {"delimiter", dialect_delimiter},
    {"quotechar", dialect_quote},
    {"escapechar", dialect_escape},
    {0},
};

static const MemberDef dialect_members[] = {
    {"lineterminator", offsetof(Dialect, line_end)},
    {"quoting", offsetof(Dialect, quoting), MEMBER_INT},
    {"doublequote", offsetof(Dialect, doubles_quotes), MEMBER_BOOL},
    {"skipinitialspace", offsetof(Dialect, skips_spaces), MEMBER_BOOL},
    {"strict", offsetof(Dialect, strict), MEMBER_BOOL},
    {0},
};

DEFINE_TYPE(csv_dialect_type) = {
    TYPE_HEADER("_csv.Dialect"),
    .doc = "The conventions of one kind of CSV file.",
    .flags = TYPE_BASE | TYPE_COLLECTED,
    .size = sizeof(Dialect),
    .references = FIELDS(Dialect, line_end, line_end),
    .methods = dialect_methods,
    .properties = dialect_properties,
    .members = dialect_members,
};
