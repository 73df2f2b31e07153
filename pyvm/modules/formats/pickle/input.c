/* An unpickler's input and its memo. A file that can peek is read ahead that way, so that it is
 * left just after the pickle. */
#include "pyvm/modules/formats/pickle/unpickler.h"

enum { READ_AHEAD = 128 * 1024 };

static void *refuse_truncated(void) {
    return raise_error(UnpicklingError, "pickle data was truncated");
}

bool input_settle(Unpickler *self) {
    if (!self->read || self->next <= self->unread) return true;
    OWNED Value skipped = value_call(self->read, ARGUMENTS(small_int(self->next - self->unread)));
    self->unread = self->next;
    return skipped != FAILURE;
}

static bool use_chunk_steal(Unpickler *self, Value data, bool was_peeked) {
    OWNED Value chunk = data;
    if (chunk && !is_bytes(chunk)) {
        RELEASED BufferView view = {0};
        replace_steal(&chunk, view_acquire(chunk, &view, VIEW_SIMPLE)
                                  ? bytes_from(view.data, view.length)
                                  : FAILURE);
    }
    if (!chunk) return false;
    self->next = (const char *)as_bytes(chunk)->data;
    self->end = self->next + as_bytes(chunk)->length;
    self->unread = was_peeked ? self->next : self->end;
    replace(&self->chunk, chunk);
    return true;
}

static bool read_ahead(Unpickler *self) {
    if (use_chunk_steal(self, value_call(self->peek, ARGUMENTS(small_int(READ_AHEAD))), true))
        return true;
    if (!error_catch(NotImplementedError)) return false;
    release(take(&self->peek));
    return true;
}

const char *input_refill(Unpickler *self, size_t size) {
    if (!self->read) return refuse_truncated();
    if (!input_settle(self)) return NULL;
    self->next = self->unread = self->end;
    if (self->peek && size < READ_AHEAD && !read_ahead(self)) return NULL;
    if (size > (size_t)(self->end - self->next)) {
        OWNED Value count = int_from_unsigned(size);
        if (!count || !use_chunk_steal(self, value_call(self->read, ARGUMENTS(count)), false))
            return NULL;
        if (size > (size_t)(self->end - self->next)) return refuse_truncated();
    }
    self->next += size;
    return self->next - size;
}

bool input_line(Unpickler *self, Text *line) {
    const char *newline = memchr(self->next, '\n', (size_t)(self->end - self->next));
    if (!newline && self->read) {
        if (!input_settle(self) ||
            !use_chunk_steal(self, value_call(self->read_line, NO_ARGUMENTS), false))
            return false;
        newline = memchr(self->next, '\n', (size_t)(self->end - self->next));
    }
    if (!newline) return refuse_truncated();
    *line = (Text){self->next, (size_t)(newline - self->next)};
    self->next = newline + 1;
    return true;
}

bool unpickler_remember(Unpickler *self, int64_t index, Value object) {
    if (!self->memo && !(self->memo = list_new(32))) return false;
    if (index < list_length(self->memo)) {
        replace(&as_list(self->memo)->items[index], object);
        return true;
    }
    if (LIKELY(index == list_length(self->memo) && !self->sparse_memo))
        return list_append(self->memo, object);
    if (!self->sparse_memo && !(self->sparse_memo = dict_new())) return false;
    OWNED Value key = int_from(index);
    return key && dict_set(self->sparse_memo, key, object);
}

Value unpickler_recall_sparse(Unpickler *self, int64_t index) {
    OWNED Value key = int_from(index);
    Value found = key && self->sparse_memo ? dict_peek(self->sparse_memo, key) : NULL;
    if (found || error_pending()) return retain_optional(found);
    return raise_error(UnpicklingError, "Memo value not found at index %ld", index);
}
