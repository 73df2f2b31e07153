/* Hash objects. The latch is held whenever the state is read or changed. */
#include "pyvm/modules/formats/hashing/hasher.h"
#include "pyvm/objects/text/shared/binary.h"
#include "pyvm/runtime/threads/lock.h"

/* From this many bytes on, it is worth letting other threads run. */
enum { LONG_DATA = 2048 };

static Hasher *as_hasher(Value value) {
    return (Hasher *)value;
}

bool hasher_feed(Hasher *self, Value data) {
    if (!data) return true;
    if (is_str(data)) return raise_error(TypeError, "Strings must be encoded before hashing");
    if (!value_has_buffer(data))
        return raise_error(TypeError, "object supporting the buffer API required");
    RELEASED BufferView view = {0};
    if (!view_acquire(data, &view, VIEW_SIMPLE)) return false;
    if (view.length == 0) return true;
    HOLD_LATCH(&self->latch);
    size_t length = (size_t)view.length;
    bool succeeded = length < LONG_DATA ? self->methods->update(self, view.data, length)
                                        : UNLOCKED(self->methods->update(self, view.data, length));
    return succeeded || self->methods->raise_failure();
}

bool hasher_feed_first(Hasher *self, Value data, Value string) {
    if (!data || !string) return hasher_feed(self, data ? data : string);
    return raise_error(TypeError, "'data' and 'string' are mutually exclusive and support for "
                                  "'string' keyword parameter is slated for removal in a future "
                                  "version.");
}

Value hasher_result(Value self, ssize_t length, bool as_text) {
    Hasher *hasher = as_hasher(self);
    OWNED Value digest = bytes_new(length);
    if (!digest) return FAILURE;
    HOLD_LATCH(&hasher->latch);
    if (length && !hasher->methods->finish(hasher, as_bytes(digest)->data, (size_t)length))
        return hasher->methods->raise_failure();
    if (!as_text) return take(&digest);
    return hex_from_span(byte_span(as_bytes(digest)->data, length), FAMILY_STR, NULL, 1);
}

Value hasher_update(Value self, const Arg *args) {
    return none_or_failure(hasher_feed(as_hasher(self), args[0].value));
}

Value hasher_digest(Value self, const Arg *args) {
    return hasher_result(self, as_hasher(self)->digest_size, false);
}

Value hasher_hexdigest(Value self, const Arg *args) {
    return hasher_result(self, as_hasher(self)->digest_size, true);
}

Value hasher_copy(Value self, const Arg *args) {
    Hasher *source = as_hasher(self);
    OWNED Hasher *copy = object_new(type_of(self));
    if (!copy) return FAILURE;
    copy->name = retain(source->name);
    copy->methods = source->methods;
    copy->digest_size = source->digest_size;
    copy->block_size = source->block_size;
    HOLD_LATCH(&source->latch);
    if (!source->methods->copy(copy, source)) return source->methods->raise_failure();
    return as_value(take(&copy));
}

const MemberDef hasher_members[] = {
    {"name", offsetof(Hasher, name), MEMBER_VALUE},
    {"digest_size", offsetof(Hasher, digest_size), MEMBER_INT},
    {"block_size", offsetof(Hasher, block_size), MEMBER_INT},
    {0},
};
