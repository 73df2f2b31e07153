/* Blob: one stored value, read and written in place like a file of fixed length. */
#include "pyvm/modules/optional/_sqlite3/connection.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct Blob {
    Handle handle;
    Connection *connection;
    int length, position;
    bool has_failed; /* closing would only report that again */
} Blob;

static Blob *as_blob(Value value) {
    return (Blob *)value;
}

static int free_blob(void *native) {
    return sqlite3_blob_close(native);
}

Value connection_open_blob(Value self, const Arg *args) {
    int64_t row;
    if (!value_to_int64(args[2].value, &row)) return FAILURE;
    ENTERED Database *database = connection_enter(self);
    OWNED Blob *blob = database ? object_new(&sqlite_blob_type) : NULL;
    sqlite3_blob *native;
    if (!blob || !sqlite_check(database, SQLITE_CALL(sqlite3_blob_open(
                                             database->native, args[4].text, args[0].text,
                                             args[1].text, row, !args[3].truth, &native))))
        return FAILURE;
    handle_attach(&blob->handle, database, native, free_blob);
    blob->connection = retain_object(self);
    blob->length = sqlite3_blob_bytes(native);
    return as_value(take(&blob));
}

static bool check_open(const Blob *self) {
    return connection_check(self->connection) &&
           (self->handle.native ||
            raise_error(sqlite_ProgrammingError, "Cannot operate on a closed blob."));
}

static bool transfer(Blob *self, void *data, ssize_t size, ssize_t offset, bool writes) {
    ENTERED Database *database = database_enter(self->handle.database);
    if (!check_open(self)) return false;
    if (size > self->length - offset)
        return raise_error(ValueError, "data longer than blob length");
    sqlite3_blob *native = self->handle.native;
    int status = SQLITE_CALL(writes ? sqlite3_blob_write(native, data, (int)size, (int)offset)
                                    : sqlite3_blob_read(native, data, (int)size, (int)offset));
    self->has_failed = status != SQLITE_OK;
    return sqlite_check(database, status);
}

static Value read_range(Blob *self, ssize_t size, ssize_t offset) {
    OWNED Value bytes = bytes_new(size);
    return bytes && transfer(self, as_bytes(bytes)->data, size, offset, false) ? take(&bytes)
                                                                               : FAILURE;
}

static Value blob_read(Value self, const Arg *args) {
    Blob *blob = as_blob(self);
    int start = blob->position, size = (int)args[0].integer;
    if (size < 0 || size > blob->length - start) size = blob->length - start;
    Value bytes = read_range(blob, size, start);
    if (bytes) blob->position = start + size;
    return bytes;
}

static Value blob_write(Value self, const Arg *args) {
    Blob *blob = as_blob(self);
    int start = blob->position;
    if (!transfer(blob, args[0].view->data, args[0].view->length, start, true)) return FAILURE;
    blob->position = start + (int)args[0].view->length;
    return NONE;
}

static Value blob_seek(Value self, const Arg *args) {
    Blob *blob = as_blob(self);
    int64_t origin = args[1].integer;
    if (!check_open(blob)) return FAILURE;
    if (origin != SEEK_SET && origin != SEEK_CUR && origin != SEEK_END)
        return raise_error(ValueError,
                           "'origin' should be os.SEEK_SET, os.SEEK_CUR, or os.SEEK_END");
    int64_t position = args[0].integer + (origin == SEEK_CUR   ? blob->position
                                          : origin == SEEK_END ? blob->length
                                                               : 0);
    if (position > INT32_MAX) return raise_error(OverflowError, "seek offset results in overflow");
    if (position < 0 || position > blob->length)
        return raise_error(ValueError, "offset out of blob range");
    blob->position = (int)position;
    return NONE;
}

static Value blob_tell(Value self, const Arg *args) {
    return check_open(as_blob(self)) ? small_int(as_blob(self)->position) : FAILURE;
}

static Value blob_close(Value self, const Arg *args) {
    if (!connection_check(as_blob(self)->connection)) return FAILURE;
    ENTERED Database *database = database_enter(as_blob(self)->handle.database);
    int status = handle_close(&as_blob(self)->handle);
    return none_or_failure(as_blob(self)->has_failed || sqlite_check(database, status));
}

static Value blob_enter(Value self, const Arg *args) {
    return check_open(as_blob(self)) ? retain(self) : FAILURE;
}

static Value blob_exit(Value self, const Arg *args) {
    return check_open(as_blob(self)) && blob_close(self, args) ? FALSE : FAILURE;
}

static ssize_t blob_length(Value self) {
    return check_open(as_blob(self)) ? as_blob(self)->length : -1;
}

/* An index selects a range of one. */
static bool select_range(const Blob *self, Value key, SliceRange *range) {
    if (!check_open(self)) return false;
    if (is_slice(key)) {
        if (!slice_unpack(key, range)) return false;
        slice_fit(range, self->length);
        return true;
    }
    if (!value_has_index(key)) return raise_error(TypeError, "Blob indices must be integers");
    *range = (SliceRange){.step = 1, .length = 1};
    if (!value_to_ssize(key, IndexError, &range->start)) return false;
    if (range->start < 0) range->start += self->length;
    return (range->start >= 0 && range->start < self->length) ||
           raise_error(IndexError, "Blob index out of range");
}

/* Moves the bytes of a range, by way of the whole stretch that they are spread over. */
static bool transfer_range(Blob *self, uint8_t *data, SliceRange range, bool writes) {
    if (range.length == 0) return true;
    if (range.step == 1) return transfer(self, data, range.length, range.start, writes);
    ssize_t reach = (range.length - 1) * range.step, size = labs(reach) + 1;
    ssize_t offset = reach < 0 ? range.start + reach : range.start;
    FREED uint8_t *stretch = memory_allocate((size_t)size);
    if (!stretch || !transfer(self, stretch, size, offset, false)) return false;
    for (ssize_t index = 0; index < range.length; index++) {
        uint8_t *stored = &stretch[range.start - offset + index * range.step];
        if (writes)
            *stored = data[index];
        else
            data[index] = *stored;
    }
    return !writes || transfer(self, stretch, size, offset, true);
}

static Value blob_get_item(Value self, Value key) {
    SliceRange range;
    OWNED Value bytes =
        select_range(as_blob(self), key, &range) ? bytes_new(range.length) : FAILURE;
    if (!bytes || !transfer_range(as_blob(self), as_bytes(bytes)->data, range, false))
        return FAILURE;
    return is_slice(key) ? take(&bytes) : small_int(as_bytes(bytes)->data[0]);
}

static bool write_byte(Blob *self, SliceRange range, Value value) {
    ssize_t number;
    if (!value_to_ssize(value, NULL, &number)) return false;
    if (number < 0 || number > UINT8_MAX)
        return raise_error(ValueError, "byte must be in range(0, 256)");
    return transfer_range(self, &(uint8_t){(uint8_t)number}, range, true);
}

static bool blob_set_item(Value self, Value key, Value value) {
    SliceRange range;
    if (!select_range(as_blob(self), key, &range)) return false;
    if (!value)
        return raise_error(TypeError, "Blob doesn't support %s deletion",
                           is_slice(key) ? "slice" : "item");
    if (!is_slice(key)) return write_byte(as_blob(self), range, value);
    RELEASED BufferView view = {0};
    if (!view_acquire(value, &view, VIEW_SIMPLE)) return false;
    if (view.length != range.length)
        return raise_error(IndexError, "Blob slice assignment is wrong size");
    return transfer_range(as_blob(self), view.data, range, true);
}

static const NativeDef blob_methods[] = {
    {"read(length: int32 = -1, /)", blob_read, "Return up to length bytes from the position on."},
    {"write(data: buffer, /)", blob_write, "Overwrite the bytes from the position on."},
    {"seek(offset: int32, origin: int32 = 0, /)", blob_seek, "Set the position."},
    {"tell()", blob_tell, "Return the position."},
    {"close()", blob_close, "Let go of the value."},
    {"__enter__()", blob_enter, "Return the blob."},
    {"__exit__(type, val, tb, /)", blob_exit, "Close the blob."},
    {0},
};

DEFINE_TYPE(sqlite_blob_type) = {
    TYPE_HEADER("sqlite3.Blob"),
    .doc = "A stored value that is read and written in place.",
    .flags = TYPE_COLLECTED | TYPE_WEAKREFS | TYPE_KEYED,
    .size = sizeof(Blob),
    .references = FIELDS(Blob, connection, connection),
    .traverse = handle_traverse,
    .clear = handle_clear,
    .length = blob_length,
    .get_item = blob_get_item,
    .set_item = blob_set_item,
    .methods = blob_methods,
};
