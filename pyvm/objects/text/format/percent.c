/* The % operator of str, bytes and bytearray. Each directive becomes a FormatSpec. */
#include <limits.h>

#include "lib/base/ascii.h"
#include "pyvm/objects/text/format/spec.h"
#include "pyvm/objects/text/recent.h"
#include "pyvm/objects/text/search.h"
#include "pyvm/objects/text/shared/methods.h"

typedef struct Percent {
    Span template;
    ssize_t position;
    bool is_text;
    const Value *next, *end; /* the arguments not yet used */
    Value mapping;           /* NULL if the operand cannot be one */
    Value named;             /* owned: what the latest key gave */
} Percent;

static void percent_release(Percent *self) {
    release(self->named);
}

/* NUL at the end, which no flag matches. */
static ALWAYS_INLINE uint32_t peek(const Percent *self) {
    return self->position < self->template.length ? span_at(self->template, self->position) : 0;
}

static ALWAYS_INLINE bool accept(Percent *self, char wanted) {
    bool found = peek(self) == (uint32_t)wanted;
    self->position += found;
    return found;
}

static Value next_argument_peek(Percent *self) {
    if (self->next < self->end) return *self->next++;
    return raise_error(TypeError, "not enough arguments for format string");
}

/* The index of the bracket that closes the one before `index`, or the length. */
static ALWAYS_INLINE ssize_t find_closing(int width, Span template, ssize_t index) {
    for (ssize_t depth = 1; index < template.length; index++) {
        uint32_t character = unit_read(template.data, width, index);
        if (character > ')') continue;
        depth += (character == '(') - (character == ')');
        if (depth == 0) break;
    }
    return index;
}

static bool read_key(Percent *self) {
    if (!self->mapping) return raise_error(TypeError, "format requires a mapping");
    ssize_t start = self->position;
    ssize_t end = BY_WIDTH(self->template.width, find_closing, self->template, start);
    if (end == self->template.length) return raise_error(ValueError, "incomplete format key");
    self->position = end + 1;
    Span name = span_slice(self->template, start, end);
    OWNED Value key = self->is_text ? span_intern(name) : bytes_from(name.data, name.length);
    if (!key) return false;
    replace_steal(&self->named, value_get_item(self->mapping, key));
    self->next = &self->named;
    self->end = self->next + 1;
    return self->named != FAILURE;
}

static void read_flags(Percent *self, FormatSpec *spec) {
    for (;; self->position++) {
        switch (peek(self)) {
        case '-': spec->align = '<'; break;
        case '+': spec->sign = '+'; break;
        case ' ': spec->sign = spec->sign == '+' ? '+' : ' '; break;
        case '#': spec->alternate = true; break;
        case '0': spec->fill = '0'; break;
        default: return;
        }
    }
}

static bool read_starred(Percent *self, ssize_t limit, ssize_t *count) {
    Value argument = next_argument_peek(self);
    if (!argument) return false;
    if (!is_int(argument)) return raise_error(TypeError, "* wants int");
    if (!value_to_ssize(argument, OverflowError, count)) return false;
    return (*count <= limit && *count >= -limit) ||
           raise_error(OverflowError, "Python int too large to convert to C int");
}

static ALWAYS_INLINE bool read_count(Percent *self, const char *what, ssize_t limit,
                                     ssize_t *count) {
    if (accept(self, '*')) return read_starred(self, limit, count);
    for (*count = 0; ascii_is_digit((int)peek(self)); self->position++) {
        ssize_t digit = peek(self) - '0';
        if (*count > (limit - digit) / 10) return raise_error(ValueError, "%s too big", what);
        *count = *count * 10 + digit;
    }
    return true;
}

static bool read_directive(Percent *self, FormatSpec *spec) {
    read_flags(self, spec);
    if (!read_count(self, "width", SSIZE_MAX, &spec->width)) return false;
    if (spec->width < 0) {
        spec->width = -spec->width;
        spec->align = '<';
    }
    if (accept(self, '.')) {
        if (!read_count(self, self->is_text ? "precision" : "prec", INT_MAX, &spec->precision))
            return false;
        if (spec->precision < 0) spec->precision = 0;
    }
    if (peek(self) == 'h' || peek(self) == 'l' || peek(self) == 'L') self->position++;
    if (self->position == self->template.length)
        return raise_error(ValueError, "incomplete format");
    spec->type = span_at(self->template, self->position++);
    return true;
}

static ALWAYS_INLINE void append_span(Builder *out, FormatSpec *spec, Span span) {
    if (spec->precision >= 0 && span.length > spec->precision) span.length = spec->precision;
    spec->fill = ' ';
    format_append_aligned(out, spec, span);
}

static bool append_text_steal(Builder *out, FormatSpec *spec, Value text) {
    if (!text) return false;
    append_span(out, spec, span_of(text));
    release(text);
    return true;
}

static Value bytes_argument(Value argument) {
    if (is_bytes(argument) || is_bytearray(argument)) return retain(argument);
    OWNED Value method = value_find_special(argument, NAME(__bytes__));
    if (error_pending()) return FAILURE;
    if (method || value_has_buffer(argument))
        return value_call(as_value(&bytes_type), ARGUMENTS(argument));
    return raise_error(
        TypeError,
        "%%b requires a bytes-like object, or an object that implements __bytes__, not '%T'",
        argument);
}

static Value character_argument(Value argument, bool is_text) {
    bool is_sequence = is_text ? is_str(argument) : is_bytes(argument) || is_bytearray(argument);
    if (is_sequence && text_length(argument) == 1) return retain(argument);
    ssize_t code;
    if (!value_to_ssize(argument, NULL, &code)) {
        if (!error_catch(TypeError)) return FAILURE;
        return raise_error(TypeError,
                           is_text ? "%%c requires int or char"
                                   : "%%c requires an integer in range(256) or a single byte");
    }
    if (code < 0 || code > (is_text ? CEILING_UNICODE : UINT8_MAX))
        return raise_error(OverflowError, "%%c arg not in range(%s)", is_text ? "0x110000" : "256");
    return str_from_character((uint32_t)code);
}

/* The '0' flag pads between sign and digits, and gives way to '-'. */
static void settle_number_padding(FormatSpec *spec) {
    if (spec->align == '<') spec->fill = ' ';
    if (spec->fill == '0') spec->align = '=';
}

static Value integer_argument(Value argument, uint32_t type, bool is_text) {
    bool is_decimal = type == 'd' || type == 'i' || type == 'u';
    if (is_int(argument)) return retain(argument);
    if (value_has_index(argument) || (is_decimal && type_of(argument)->to_int)) {
        Value number = is_decimal ? value_to_int(argument) : value_to_index(argument);
        if (number || !error_catch(TypeError)) return number;
    }
    return raise_error(TypeError, "%%%c format: %s is required, not %T",
                       type == 'i' && !is_text ? 'd' : type,
                       is_decimal ? "a real number" : "an integer", argument);
}

static bool append_integer(Builder *out, FormatSpec *spec, Value argument, bool is_text) {
    OWNED Value number = integer_argument(argument, spec->type, is_text);
    if (spec->precision > INT_MAX - 3) return raise_error(OverflowError, "precision too large");
    settle_number_padding(spec);
    return number && format_append_int(out, spec, number);
}

static bool append_real(Builder *out, FormatSpec *spec, Value argument, bool is_text) {
    double number;
    if (!value_to_double(argument, &number)) {
        if (!is_text) raise_error(TypeError, "float argument required, not %T", argument);
        return false;
    }
    settle_number_padding(spec);
    return format_append_real(out, spec, number);
}

static COLD bool raise_unsupported(const Percent *self, uint32_t type) {
    bool shown = !self->is_text || (type >= 31 && type <= '~');
    return raise_error(ValueError, "unsupported format character '%c' (0x%x) at index %zd",
                       shown ? type : '?', type, self->position - 1);
}

static bool append_argument(Builder *out, const Percent *self, FormatSpec *spec, Value argument) {
    bool is_text = self->is_text;
    switch (spec->type) {
    case 'b':
        return is_text ? raise_unsupported(self, 'b')
                       : append_text_steal(out, spec, bytes_argument(argument));
    case 's': return append_text_steal(out, spec, (is_text ? value_str : bytes_argument)(argument));
    case 'r': return append_text_steal(out, spec, (is_text ? value_repr : value_ascii)(argument));
    case 'a': return append_text_steal(out, spec, value_ascii(argument));
    case 'c':
        spec->precision = -1;
        return append_text_steal(out, spec, character_argument(argument, is_text));
    case 'd':
    case 'i':
    case 'u':
    case 'o':
    case 'x':
    case 'X': return append_integer(out, spec, argument, is_text);
    case 'e':
    case 'E':
    case 'f':
    case 'F':
    case 'g':
    case 'G': return append_real(out, spec, argument, is_text);
    default: return raise_unsupported(self, spec->type);
    }
}

/* A bare %s or %d of a str or a small int, which is what most directives are. */
static ALWAYS_INLINE bool append_plain(Builder *out, Percent *self) {
    uint32_t type = peek(self);
    if (self->next == self->end) return false;
    if (is_small_int(*self->next) && (type == 'd' || (type == 's' && self->is_text)))
        builder_append_integer(out, small_int_value(*self->next));
    else if (type == 's' && self->is_text && is_exact_str(*self->next))
        builder_append_span(out, str_span(*self->next));
    else
        return false;
    self->next++;
    self->position++;
    return true;
}

static bool append_directive(Builder *out, Percent *self) {
    if (append_plain(out, self)) return true;
    if (accept(self, '%')) {
        builder_append_character(out, '%');
        return true;
    }
    if (accept(self, '(')) {
        if (!read_key(self)) return false;
        if (append_plain(out, self)) return true;
    }
    FormatSpec spec = {.fill = ' ', .align = '>', .precision = -1};
    Value argument = read_directive(self, &spec) ? next_argument_peek(self) : FAILURE;
    return argument && append_argument(out, self, &spec, argument);
}

static bool can_be_mapping(Value operand, bool is_text) {
    if (!type_of(operand)->get_item || has_type_flag(operand, TYPE_IS_TUPLE | TYPE_IS_STR))
        return false;
    return is_text || !(is_bytes(operand) || is_bytearray(operand));
}

Value percent_format(Value template, Value arguments) {
    __attribute__((cleanup(percent_release)))
    Percent self = {span_of(template), 0, is_str(template), &arguments, &arguments + 1};
    if (is_tuple(arguments)) {
        self.next = tuple_items(arguments);
        self.end = self.next + tuple_length(arguments);
    } else if (can_be_mapping(arguments, self.is_text)) {
        self.mapping = arguments;
    }
    FAMILY_BUILDER(out, self.template.family);
    while (self.position < self.template.length) {
        Span rest = span_slice(self.template, self.position, self.template.length);
        ssize_t run = span_at(rest, 0) == '%' ? 0 : span_find_character(rest, '%');
        if (run != 0) builder_append_span(&out, run < 0 ? rest : span_slice(rest, 0, run));
        if (run < 0) break;
        self.position += run + 1;
        if (!append_directive(&out, &self)) return FAILURE;
    }
    if (self.next < self.end && !self.mapping)
        return raise_error(TypeError, "not all arguments converted during %s formatting",
                           self.is_text ? "string" : "bytes");
    return builder_finish(&out);
}
