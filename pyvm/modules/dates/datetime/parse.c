/* Reading dates and times from text. A reader returns false with nothing raised for bad syntax. */
#include "pyvm/modules/dates/datetime/datetime.h"

typedef struct Cursor {
    Span text;
    ssize_t index;
} Cursor;

static bool at_end(const Cursor *cursor) {
    return cursor->index >= cursor->text.length;
}

static uint32_t character_at(Span text, ssize_t index) {
    return index < text.length ? span_at(text, index) : UINT32_MAX;
}

static bool is_digit_at(Span text, ssize_t index) {
    return character_at(text, index) - '0' < 10;
}

static bool accept(Cursor *cursor, uint32_t character) {
    bool is_next = character_at(cursor->text, cursor->index) == character;
    cursor->index += is_next;
    return is_next;
}

static bool read_digits(Cursor *cursor, int count, int64_t *number) {
    for (*number = 0; count > 0; count--, cursor->index++) {
        if (!is_digit_at(cursor->text, cursor->index)) return false;
        *number = *number * 10 + (span_at(cursor->text, cursor->index) - '0');
    }
    return true;
}

/* Up to six digits after a point, as microseconds. */
static bool read_fraction(Cursor *cursor, int64_t *microseconds) {
    ssize_t start = cursor->index;
    *microseconds = 0;
    for (int64_t digit, worth = SECOND / 10; worth && read_digits(cursor, 1, &digit); worth /= 10)
        *microseconds += digit * worth;
    return cursor->index > start;
}

static bool read_week_date(Cursor *cursor, int64_t year, bool has_dashes, Day *day) {
    int64_t week, weekday = 1;
    if (!read_digits(cursor, 2, &week)) return false;
    if (!at_end(cursor) && (accept(cursor, '-') != has_dashes || !read_digits(cursor, 1, &weekday)))
        return false;
    if (at_end(cursor) && day_from_week_date(day, (WeekDate){(int)year, (int)week, (int)weekday}))
        return true;
    error_clear();
    return false;
}

/* All of YYYY-MM-DD or YYYY-Www[-D], with or without the dashes. */
static bool read_day(Span text, Day *day) {
    Cursor cursor = {text};
    int64_t year, month, number;
    if (!read_digits(&cursor, 4, &year)) return false;
    bool has_dashes = accept(&cursor, '-');
    if (accept(&cursor, 'W')) return read_week_date(&cursor, year, has_dashes, day);
    return read_digits(&cursor, 2, &month) && accept(&cursor, '-') == has_dashes &&
           read_digits(&cursor, 2, &number) && at_end(&cursor) &&
           day_from_fields(day, year, month, number);
}

/* HH[:MM[:SS[.fff]]], with or without the colons. */
static bool read_clock_fields(Cursor *cursor, int64_t fields[4]) {
    if (!read_digits(cursor, 2, &fields[0])) return false;
    bool has_colons = character_at(cursor->text, cursor->index) == ':';
    for (int index = 1; index < 3; index++) {
        if (has_colons ? !accept(cursor, ':') : !is_digit_at(cursor->text, cursor->index))
            return true;
        if (!read_digits(cursor, 2, &fields[index])) return false;
    }
    if (!accept(cursor, '.') && !accept(cursor, ',')) return true;
    if (!read_fraction(cursor, &fields[3])) return false;
    while (is_digit_at(cursor->text, cursor->index))
        cursor->index++;
    return true;
}

/* The rest of the text as a tzinfo, or None if there is no more. */
static Value read_zone(Cursor *cursor) {
    if (at_end(cursor)) return NONE;
    if (accept(cursor, 'Z')) return at_end(cursor) ? UTC_ZONE : NULL;
    bool is_behind = accept(cursor, '-');
    int64_t fields[4] = {0};
    if ((!is_behind && !accept(cursor, '+')) || !read_clock_fields(cursor, fields) ||
        !at_end(cursor))
        return NULL;
    int64_t offset = fields[0] * HOUR + fields[1] * MINUTE + fields[2] * SECOND + fields[3];
    return timezone_at_offset(is_behind ? -offset : offset, NULL);
}

/* Returns the zone. */
static Value read_time(Cursor *cursor, Clock *clock) {
    int64_t fields[4] = {0};
    OWNED Value zone = read_clock_fields(cursor, fields) ? read_zone(cursor) : NULL;
    return zone && clock_from_fields(clock, fields, 0) ? take(&zone) : NULL;
}

static bool check_text(Value text) {
    return is_str(text) || raise_error(TypeError, "fromisoformat: argument must be str");
}

static Value raise_invalid(Value text) {
    return error_pending() ? FAILURE
                           : raise_error(ValueError, "Invalid isoformat string: %R", text);
}

Value date_from_iso(Value type, const Arg *args) {
    Value text = args[0].value;
    Day day;
    return check_text(text) && read_day(str_span(text), &day) ? date_new(as_type(type), day)
                                                              : raise_invalid(text);
}

Value time_from_iso(Value type, const Arg *args) {
    if (!check_text(args[0].value)) return FAILURE;
    Cursor cursor = {str_span(args[0].value)};
    accept(&cursor, 'T');
    Clock clock;
    OWNED Value zone = read_time(&cursor, &clock);
    return zone ? time_new(as_type(type), clock, zone) : raise_invalid(args[0].value);
}

/* Any character may follow the date, so after a week, what could be its day may be that separator.
 * It is taken for one if the time's digits then come in pairs. */
static ssize_t day_length(Span text) {
    if (character_at(text, 4) == '-') {
        if (character_at(text, 5) != 'W') return 10;
        return character_at(text, 8) == '-' && !is_digit_at(text, 10) ? 10 : 8;
    }
    if (character_at(text, 4) != 'W') return 8;
    ssize_t end = 7;
    while (is_digit_at(text, end))
        end++;
    return end < 9 ? end : 7 + end % 2;
}

Value datetime_from_iso(Value type, const Arg *args) {
    if (!check_text(args[0].value)) return FAILURE;
    Span text = str_span(args[0].value);
    ssize_t length = day_length(text);
    Day day;
    if (length > text.length || !read_day(span_slice(text, 0, length), &day))
        return raise_invalid(args[0].value);
    Clock clock = {0};
    OWNED Value zone =
        length == text.length ? NONE : read_time(&(Cursor){text, length + 1}, &clock);
    return zone ? datetime_new(as_type(type), day, clock, zone) : raise_invalid(args[0].value);
}

/* The fields of the usual kind of text: a year, and other numbers at their full width. */
static bool read_numeric_layout(Span text, Span format, int64_t fields[7]) {
    static const char codes[] = "YmdHMSf";
    Cursor cursor = {text};
    unsigned seen = 0;
    for (ssize_t index = 0; index < format.length; index++) {
        if (span_at(format, index) != '%') {
            if (!accept(&cursor, span_at(format, index))) return false;
            continue;
        }
        uint32_t code = character_at(format, ++index);
        const char *found = code > 0 && code < 128 ? strchr(codes, (int)code) : NULL;
        if (!found || seen & 1U << (found - codes)) return false;
        seen |= 1U << (found - codes);
        int64_t *field = &fields[found - codes];
        if (code == 'f' ? !read_fraction(&cursor, field)
                        : !read_digits(&cursor, code == 'Y' ? 4 : 2, field))
            return false;
    }
    return at_end(&cursor) && (seen & 1);
}

/* Anything else, errors included, is left to the library's general parser. */
Value datetime_strptime(Value type, const Arg *args) {
    int64_t fields[7] = {0, 1, 1};
    Day day;
    Clock clock;
    if (as_type(type) == &datetime_type &&
        read_numeric_layout(str_span(args[0].value), str_span(args[1].value), fields) &&
        day_from_fields(&day, fields[0], fields[1], fields[2]) &&
        clock_from_fields(&clock, fields + 3, 0))
        return datetime_new(&datetime_type, day, clock, NONE);
    error_clear();
    return import_and_call("_strptime", "_strptime_datetime",
                           ARGUMENTS(type, args[0].value, args[1].value));
}
