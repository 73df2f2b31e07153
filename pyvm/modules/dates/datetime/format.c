/* Writing dates and times as text. */
#include "pyvm/modules/dates/datetime/datetime.h"
#include "pyvm/modules/dates/time/calendar.h"

static void append_digits(Builder *out, int number, int width) {
    char digits[8];
    for (int place = width - 1; place >= 0; place--, number /= 10)
        digits[place] = (char)('0' + number % 10);
    builder_append_span(out, ascii_span(digits, width));
}

static void append_after(Builder *out, const char *separator, int number, int width) {
    builder_append_ascii(out, separator);
    append_digits(out, number, width);
}

void append_iso_day(Builder *out, Day day) {
    append_digits(out, day.year, 4);
    append_after(out, "-", day.month, 2);
    append_after(out, "-", day.day, 2);
}

typedef enum { HOURS, MINUTES, SECONDS, MILLISECONDS, MICROSECONDS } Precision;

static void append_clock(Builder *out, Clock clock, Precision precision, const char *separator) {
    append_digits(out, clock.hour, 2);
    if (precision >= MINUTES) append_after(out, separator, clock.minute, 2);
    if (precision >= SECONDS) append_after(out, separator, clock.second, 2);
    if (precision == MILLISECONDS) append_after(out, ".", clock.microsecond / 1000, 3);
    if (precision == MICROSECONDS) append_after(out, ".", clock.microsecond, 6);
}

void append_offset(Builder *out, int64_t offset, const char *separator) {
    Clock clock = clock_of_time(offset < 0 ? -offset : offset);
    Precision whole = clock.second ? SECONDS : MINUTES;
    builder_append_character(out, offset < 0 ? '-' : '+');
    append_clock(out, clock, clock.microsecond ? MICROSECONDS : whole, separator);
}

/* Appends nothing for a naive time or datetime. */
static bool append_own_offset(Builder *out, Value moment, const char *separator) {
    int64_t offset;
    int is_aware = moment_offset(moment, &offset);
    if (is_aware > 0) append_offset(out, offset, separator);
    return is_aware >= 0;
}

static bool read_precision(const char *name, Clock clock, Precision *precision) {
    static const char *const names[] = {"hours", "minutes", "seconds", "milliseconds",
                                        "microseconds"};
    *precision = clock.microsecond ? MICROSECONDS : SECONDS;
    if (strcmp(name, "auto") == 0) return true;
    for (*precision = HOURS; *precision <= MICROSECONDS; ++*precision)
        if (strcmp(name, names[*precision]) == 0) return true;
    return raise_error(ValueError, "Unknown timespec value");
}

Value moment_isoformat(Value self, uint32_t separator, const char *precision_name) {
    const Moment *moment = as_moment(self);
    Precision precision;
    if (!read_precision(precision_name, moment->clock, &precision)) return FAILURE;
    STR_BUILDER(out);
    if (moment->day.ordinal) {
        append_iso_day(&out, moment->day);
        builder_append_character(&out, separator);
    }
    append_clock(&out, moment->clock, precision, ":");
    return append_own_offset(&out, self, ":") ? builder_finish(&out) : FAILURE;
}

Value describe_as_ctime(Day day, Clock clock) {
    struct tm date = {.tm_year = day.year - BASE_YEAR,
                      .tm_mon = day.month - 1,
                      .tm_mday = day.day,
                      .tm_wday = (weekday_of(day.ordinal) + 1) % 7,
                      .tm_hour = clock.hour,
                      .tm_min = clock.minute,
                      .tm_sec = clock.second};
    return calendar_describe(&date, 4);
}

Value moment_str(Value self) {
    return value_call_method(self, NAME(isoformat), NO_ARGUMENTS);
}

Value moment_format(Value self, const Arg *args) {
    if (str_length(args[0].value) == 0) return value_str(self);
    return value_call_method(self, NAME(strftime), ARGUMENTS(args[0].value));
}

/* A format on its way to time.strftime(), which is spared if only numbers were asked for. */
typedef struct Layout {
    Builder *out;
    Value moment; /* NULL for a date */
    Day day;
    Clock clock;
    bool has_codes_left;
} Layout;

static bool append_zone_name(Layout *layout) {
    OWNED Value name = layout->moment ? moment_zone_name(layout->moment, NULL) : NONE;
    for (ssize_t index = 0; name && name != NONE && index < str_length(name); index++) {
        uint32_t character = str_character(name, index);
        builder_append_repeated(layout->out, character, character == '%' ? 2 : 1);
        layout->has_codes_left |= character == '%';
    }
    return name != NULL;
}

static bool append_code(Layout *layout, uint32_t code) {
    Builder *out = layout->out;
    switch (code) {
    case 'Y': append_digits(out, layout->day.year, 4); break;
    case 'G': append_digits(out, week_date_of(layout->day).year, 4); break;
    case 'C': append_digits(out, layout->day.year / 100, 2); break;
    case 'y': append_digits(out, layout->day.year % 100, 2); break;
    case 'm': append_digits(out, layout->day.month, 2); break;
    case 'd': append_digits(out, layout->day.day, 2); break;
    case 'F': append_iso_day(out, layout->day); break;
    case 'H': append_digits(out, layout->clock.hour, 2); break;
    case 'M': append_digits(out, layout->clock.minute, 2); break;
    case 'S': append_digits(out, layout->clock.second, 2); break;
    case 'f': append_digits(out, layout->clock.microsecond, 6); break;
    case 'z': return !layout->moment || append_own_offset(out, layout->moment, "");
    case 'Z': return append_zone_name(layout);
    default:
        builder_append_character(out, '%');
        builder_append_character(out, code);
        layout->has_codes_left = true;
    }
    return true;
}

static bool fill_in_codes(Layout *layout, Span format) {
    for (ssize_t index = 0; index < format.length; index++) {
        uint32_t character = span_at(format, index);
        if (character != '%' || index + 1 == format.length) {
            builder_append_character(layout->out, character);
        } else if (index + 2 < format.length &&
                   span_matches_at(format, index, ascii_span("%:z", 3))) {
            index += 2;
            if (layout->moment && !append_own_offset(layout->out, layout->moment, ":"))
                return false;
        } else if (!append_code(layout, span_at(format, ++index))) {
            return false;
        }
    }
    return true;
}

Value moment_strftime(Value self, const Arg *args) {
    bool is_time = is_instance(self, &time_type), has_clock = is_time || is_datetime(self);
    STR_BUILDER(out);
    Layout layout = {&out, has_clock ? self : NULL,
                     is_time ? day_of_ordinal(ordinal_of(1900, 1, 1)) : as_moment(self)->day,
                     has_clock ? as_moment(self)->clock : (Clock){0}};
    OWNED Value format =
        fill_in_codes(&layout, str_span(args[0].value)) ? builder_finish(&out) : FAILURE;
    if (!format || !layout.has_codes_left) return take(&format);
    OWNED Value fields = is_time ? time_tuple(layout.day, layout.clock, -1)
                                 : value_call_method(self, NAME(timetuple), NO_ARGUMENTS);
    return fields ? import_and_call("time", "strftime", ARGUMENTS(format, fields)) : FAILURE;
}
