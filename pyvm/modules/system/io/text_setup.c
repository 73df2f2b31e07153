/* Setting up a TextIOWrapper, and changing its settings. */
#include "pyvm/modules/system/io/text.h"
#include "pyvm/objects/core/native/convert.h"
#include "pyvm/runtime/settings/config.h"

bool text_place_encoder(TextWrapper *self, bool at_start) {
    OWNED Value encoder = retain_optional(self->encoder);
    if (!encoder) return true;
    if (at_start) return io_do(encoder, NAME(reset));
    return discard_steal(value_call_method(encoder, NAME(setstate), ARGUMENTS(small_int(0))));
}

/* An encoder that starts in the middle of a file must write no BOM. */
static bool place_new_encoder(TextWrapper *self) {
    if (!self->seekable || !self->encoder) return true;
    OWNED Value position = text_call_buffer(self, NAME(tell), NO_ARGUMENTS);
    int at_start = position ? value_equal(position, small_int(0)) : -1;
    return at_start > 0 || (at_start == 0 && text_place_encoder(self, false));
}

static bool make_coder(Value codec, Value name, Value errors, Value *coder) {
    *coder = value_call_method(codec, name, ARGUMENTS(errors));
    return *coder;
}

/* Changes nothing unless all is well. The names have been checked to be UTF-8. */
static bool set_codec(TextWrapper *self, Value encoding, Value errors, NewlineMode newline) {
    const char *name = str_utf8(encoding, NULL);
    CoreCodec core = core_codec_named(name);
    OWNED Value encoder = NULL, decoder = NULL;
    if (core == CODEC_OTHER) {
        OWNED Value codec = codec_lookup_text(name, "codecs.open()");
        if (!codec ||
            (self->readable && !make_coder(codec, NAME(incrementaldecoder), errors, &decoder)) ||
            (self->writable && !make_coder(codec, NAME(incrementalencoder), errors, &encoder)))
            return false;
    }
    OWNED Value old_decoder = self->decoder.object, old_errors = self->decoder.errors;
    OWNED Value old_unfinished = self->decoder.unfinished, old_encoder = self->encoder;
    self->decoder = (Decoder){take(&decoder),
                              retain(errors),
                              NULL,
                              core,
                              newline_is_universal(newline),
                              newline == NEWLINE_TRANSLATED};
    self->encoder = take(&encoder);
    self->newline = newline;
    replace(&self->encoding, encoding);
    replace(&self->errors, errors);
    return true;
}

static bool check_name(Value name, const char *function, const char *parameter) {
    if (name == NONE) return true;
    if (!is_str(name))
        return raise_error(TypeError, "%s() argument '%s' must be str or None, not %T", function,
                           parameter, name);
    return str_to_c_string(name) != NULL;
}

/* The first three arguments of both __init__ and reconfigure(). */
static bool check_names(const Arg *names, const char *function) {
    return check_name(names[0].value, function, "encoding") &&
           check_name(names[1].value, function, "errors") &&
           (!names[2].value || check_name(names[2].value, function, "newline"));
}

static Value chosen_encoding(Value encoding) {
    if (encoding == NONE && config.warn_default_encoding &&
        !warn(EncodingWarning, 1, "'encoding' argument not specified"))
        return FAILURE;
    if (encoding == NONE && config.utf8_mode) return retain(LITERAL("utf-8"));
    return encoding == NONE || str_equal_ascii(encoding, "locale")
               ? str_from(config.locale_encoding)
               : retain(encoding);
}

static bool ask_into(Value buffer, Value name, bool *answer) {
    int truth = io_ask(buffer, name);
    *answer = truth > 0;
    return truth >= 0;
}

static bool examine_buffer(TextWrapper *self, Value buffer) {
    OWNED Value read1 = NULL;
    if (!ask_into(buffer, NAME(readable), &self->readable) ||
        !ask_into(buffer, NAME(writable), &self->writable) ||
        !ask_into(buffer, NAME(seekable), &self->seekable) ||
        value_find_attribute(buffer, NAME(read1), &read1) < 0)
        return false;
    self->has_read1 = read1 != NULL;
    self->can_tell = self->seekable;
    return true;
}

static bool check_handler(Value errors) {
    if (!codec_names_are_checked) return true;
    OWNED Value handler = codec_lookup_error(str_utf8(errors, NULL));
    return handler;
}

Value text_initialize(Value value, const Arg *args) {
    TextWrapper *self = as_text_wrapper(value);
    Value buffer = args[0].value, errors = args[2].value == NONE ? NAME(strict) : args[2].value;
    if (!check_names(args + 1, "TextIOWrapper")) return FAILURE;
    OWNED Value old_buffer = take(&self->buffer);
    self->detached = false;
    text_forget_input(self);
    buffer_free(&self->pending);
    self->chunk_size = IO_DEFAULT_BUFFER_SIZE;
    self->line_buffering = args[4].truth;
    self->write_through = args[5].truth;
    NewlineMode newline;
    OWNED Value encoding = chosen_encoding(args[1].value);
    if (!encoding || !check_handler(errors) || !newline_mode_from(args[3].value, &newline) ||
        !examine_buffer(self, buffer) || !set_codec(self, encoding, errors, newline))
        return FAILURE;
    replace(&self->buffer, buffer);
    if (place_new_encoder(self)) return NONE;
    release(take(&self->buffer));
    return FAILURE;
}

static bool optional_switch(Value argument, bool *setting) {
    int64_t number;
    if (argument == NONE) return true;
    if (!value_to_int64(argument, &number)) return false;
    *setting = number > 0;
    return true;
}

static bool change_codec(TextWrapper *self, Value encoding, Value errors, NewlineMode newline) {
    OWNED Value new_errors = retain(errors != NONE     ? errors
                                    : encoding != NONE ? NAME(strict)
                                                       : self->errors);
    OWNED Value new_encoding =
        encoding != NONE ? chosen_encoding(encoding) : retain(self->encoding);
    return new_encoding && set_codec(self, new_encoding, new_errors, newline) &&
           place_new_encoder(self);
}

Value text_reconfigure(Value value, const Arg *args) {
    TextWrapper *self = as_text_wrapper(value);
    Value encoding = args[0].value, errors = args[1].value, newline_argument = args[2].value;
    OWNED Value buffer = text_buffer(self);
    if (buffer && is_str(encoding) && newline_find(str_span(encoding), '\0') >= 0)
        return raise_error(LookupError, "unknown encoding: %U", encoding);
    if (!buffer || !check_names(args, "reconfigure")) return FAILURE;
    bool changes_codec = encoding != NONE || errors != NONE || newline_argument;
    if (changes_codec && self->decoded)
        return raise_unsupported(
            "It is not possible to set the encoding or newline of stream after the first read");
    NewlineMode newline = self->newline;
    bool line_buffering = self->line_buffering, write_through = self->write_through;
    if ((newline_argument && !newline_mode_from(newline_argument, &newline)) ||
        !optional_switch(args[3].value, &line_buffering) ||
        !optional_switch(args[4].value, &write_through) || !io_do(value, NAME(flush)) ||
        (changes_codec && !change_codec(self, encoding, errors, newline)))
        return FAILURE;
    self->line_buffering = line_buffering;
    self->write_through = write_through;
    return NONE;
}
