/* Positions in a text stream. One is a byte offset at which the decoder holds no input, with the
 * decoder's flags there and the way on from there packed above it. Mostly all but the offset is 0.
 */
#include <unistd.h>

#include "pyvm/modules/system/io/text.h"

/* In this order from the low bits of the int up. */
typedef struct Cookie {
    int64_t offset;
    uint32_t flags;
    int32_t bytes_to_feed, characters_to_skip;
    uint32_t needs_end; /* the decoder gives those characters only when told that input has ended */
} Cookie;

static bool start_positioning(TextWrapper *self) {
    return text_require_open(self) &&
           (self->seekable || raise_unsupported("underlying stream is not seekable"));
}

/* Some codecs start in a state whose flags are not 0, and only reset() restores it. */
static bool place_decoder(TextWrapper *self, const Cookie *cookie) {
    if (!self->readable) return true;
    return cookie->offset == 0 && cookie->flags == 0
               ? decoder_reset(&self->decoder)
               : decoder_set_state(&self->decoder, NULL, cookie->flags);
}

/* What feeding some bytes to the decoder did. */
typedef struct Trial {
    ssize_t characters, undecoded;
    uint64_t flags;
} Trial;

static bool feed(TextWrapper *self, const uint8_t *data, ssize_t size, bool final, Trial *trial) {
    OWNED Value input = bytes_from(data, size);
    OWNED Value text = input ? decoder_decode(&self->decoder, input, final) : NULL;
    OWNED Value undecoded = text ? decoder_get_state(&self->decoder, &trial->flags) : NULL;
    if (!undecoded) return false;
    trial->characters = str_length(text);
    trial->undecoded = as_bytes(undecoded)->length;
    return true;
}

static void advance(Cookie *cookie, ssize_t bytes, ssize_t characters, uint64_t flags) {
    *cookie = (Cookie){cookie->offset + bytes, (uint32_t)flags, 0,
                       cookie->characters_to_skip - (int32_t)characters};
}

/* Guesses how many bytes make the characters to skip, and backs off until that is not too many.
 * Leaves the decoder at the cookie. */
static bool skip_most(TextWrapper *self, const Bytes *input, ssize_t guess, Cookie *cookie) {
    for (ssize_t step = 1; guess > 0;) {
        Trial trial;
        if (!place_decoder(self, cookie) || !feed(self, input->data, guess, false, &trial))
            return false;
        bool overshot = trial.characters > cookie->characters_to_skip;
        if (!overshot && !trial.undecoded) {
            advance(cookie, guess, trial.characters, trial.flags);
            return true;
        }
        guess -= overshot ? step : trial.undecoded;
        step = overshot ? 2 * step : 1;
    }
    return place_decoder(self, cookie);
}

/* Goes on a byte at a time from `at`, moving the cookie up whenever the decoder holds nothing. */
static bool skip_rest(TextWrapper *self, const Bytes *input, ssize_t at, Cookie *cookie) {
    ssize_t made = 0;
    Trial trial;
    for (; at < input->length && made < cookie->characters_to_skip; at++) {
        if (!feed(self, input->data + at, 1, false, &trial)) return false;
        cookie->bytes_to_feed++;
        made += trial.characters;
        if (trial.undecoded || made > cookie->characters_to_skip) continue;
        advance(cookie, cookie->bytes_to_feed, made, trial.flags);
        made = 0;
    }
    if (made >= cookie->characters_to_skip) return true;
    cookie->needs_end = true;
    return feed(self, input->data, 0, true, &trial) &&
           (made + trial.characters >= cookie->characters_to_skip ||
            raise_error(OSError, "can't reconstruct logical file position"));
}

/* `cookie` starts at the chunk, with all that has been read of it to skip. */
static bool locate(TextWrapper *self, Value input, ssize_t guess, Cookie *cookie) {
    uint64_t flags;
    NewlineFilter newlines = self->decoder.newlines;
    OWNED Value undecoded = decoder_get_state(&self->decoder, &flags);
    if (!undecoded) return false;
    int64_t start = cookie->offset;
    bool found = skip_most(self, as_bytes(input), guess, cookie) &&
                 skip_rest(self, as_bytes(input), cookie->offset - start, cookie);
    Value earlier = error_take();
    bool restored = decoder_set_state(&self->decoder, undecoded, flags);
    self->decoder.newlines = newlines;
    error_chain_steal(earlier);
    return found && restored;
}

/* Whether each character of the chunk is the byte at the same index. */
static bool is_byte_for_byte(const TextWrapper *self) {
    const Bytes *input = as_bytes(self->chunk_input);
    const Str *text = as_str(self->decoded);
    return self->decoder.codec != CODEC_OTHER && !self->chunk_flags && text->is_ascii &&
           text->length == input->length &&
           memcmp(text->data, input->data, (size_t)self->decoded_used) == 0 &&
           input->data[self->decoded_used - 1] != '\r';
}

Value text_tell(Value value, const Arg *args) {
    TextWrapper *self = as_text_wrapper(value);
    if (!start_positioning(self)) return FAILURE;
    if (!self->can_tell) return raise_error(OSError, "telling position disabled by next() call");
    if (!text_drain(self) || !io_do(value, NAME(flush))) return FAILURE;
    OWNED Value position = text_call_buffer(self, NAME(tell), NO_ARGUMENTS);
    Cookie cookie = {0};
    if (!position || !self->chunk_input) return take(&position);
    if (!value_to_int64(position, &cookie.offset)) return FAILURE;
    OWNED Value input = retain_optional(self->chunk_input);
    if (!input) return take(&position);
    ssize_t used = self->decoded_used, size = as_bytes(input)->length;
    if (used > INT32_MAX)
        return raise_error(OverflowError, "the chunk is too large to tell a position in");
    cookie = (Cookie){cookie.offset - size, (uint32_t)self->chunk_flags, 0, (int32_t)used};
    if (used && is_byte_for_byte(self)) return int_from(cookie.offset + used);
    if (used &&
        !locate(self, input, (ssize_t)((__int128)size * used / str_length(self->decoded)), &cookie))
        return FAILURE;
    return int_from_bytes((const uint8_t *)&cookie, sizeof cookie, true, false);
}

static bool replay(TextWrapper *self, const Cookie *cookie) {
    OWNED Value input =
        text_call_buffer(self, NAME(read), ARGUMENTS(small_int(cookie->bytes_to_feed)));
    if (!input) return false;
    if (!is_bytes(input))
        return raise_error(
            TypeError, "underlying read() should have returned a bytes object, not '%T'", input);
    Value text = decoder_decode(&self->decoder, input, cookie->needs_end);
    if (!text) return false;
    if (cookie->characters_to_skip < 0 || cookie->characters_to_skip > str_length(text)) {
        release(text);
        return raise_error(OSError, "can't restore logical file position");
    }
    self->chunk_flags = cookie->flags;
    replace(&self->chunk_input, input);
    OWNED Value old = self->decoded;
    self->decoded = text;
    self->decoded_used = cookie->characters_to_skip;
    return true;
}

static bool seek_to_cookie(TextWrapper *self, Value number) {
    int negative = value_compare_truth(number, small_int(0), RELATION_LESS);
    if (negative)
        return negative > 0 && raise_error(ValueError, "negative seek position %R", number);
    OWNED Value integer = value_to_int(number);
    Cookie cookie;
    if (!integer || !io_do(as_value(self), NAME(flush)) ||
        !int_to_bytes(integer, (uint8_t *)&cookie, sizeof cookie, true, false))
        return false;
    OWNED Value offset = int_from(cookie.offset);
    OWNED Value result = offset ? text_call_buffer(self, NAME(seek), ARGUMENTS(offset)) : NULL;
    if (!result) return false;
    text_forget_input(self);
    if (!place_decoder(self, &cookie)) return false;
    if (self->readable && (cookie.characters_to_skip || cookie.flags) && !replay(self, &cookie))
        return false;
    return text_place_encoder(self, cookie.offset == 0 && cookie.flags == 0);
}

static Value seek_to_end(TextWrapper *self) {
    if (!io_do(as_value(self), NAME(flush))) return FAILURE;
    text_forget_input(self);
    if (!decoder_reset(&self->decoder)) return FAILURE;
    OWNED Value position =
        text_call_buffer(self, NAME(seek), ARGUMENTS(small_int(0), small_int(SEEK_END)));
    return position && text_place_encoder(self, position == small_int(0)) ? take(&position)
                                                                          : FAILURE;
}

Value text_seek(Value value, const Arg *args) {
    TextWrapper *self = as_text_wrapper(value);
    int64_t whence = args[1].integer;
    if (!start_positioning(self)) return FAILURE;
    if (whence < SEEK_SET || whence > SEEK_END)
        return raise_error(ValueError, "invalid whence (%ld, should be 0, 1 or 2)", whence);
    int is_allowed = whence == SEEK_SET ? 1 : value_equal(args[0].value, small_int(0));
    if (is_allowed == 0)
        raise_unsupported(whence == SEEK_CUR ? "can't do nonzero cur-relative seeks"
                                             : "can't do nonzero end-relative seeks");
    if (is_allowed <= 0) return FAILURE;
    if (whence == SEEK_END) return seek_to_end(self);
    OWNED Value cookie = whence == SEEK_CUR ? value_call_method(value, NAME(tell), NO_ARGUMENTS)
                                            : retain(args[0].value);
    return cookie && seek_to_cookie(self, cookie) ? take(&cookie) : FAILURE;
}
