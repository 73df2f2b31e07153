/* The mmap module. Converting an argument can run code that closes or resizes the map, so each
 * method converts first and looks at the map afterwards. */
#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "pyvm/modules/system/calls.h"
#include "pyvm/objects/containers/iterators/iterators.h"
#include "pyvm/objects/text/search.h"

typedef enum { ACCESS_DEFAULT, ACCESS_READ, ACCESS_WRITE, ACCESS_COPY } Access;

typedef struct Map {
    Object header;
    uint8_t *data; /* NULL once closed */
    ssize_t size, position, exports;
    off_t offset;
    int descriptor; /* a copy of the file's, or -1 */
    int flags;
    Access access;
    bool tracks_file;
} Map;

static Map *open_map(Value self) {
    return ((Map *)self)->data ? (Map *)self : raise_error(ValueError, "mmap closed or invalid");
}

static Map *writable_map(Value self) {
    Map *map = open_map(self);
    if (!map || map->access != ACCESS_READ) return map;
    return raise_error(TypeError, "mmap can't modify a readonly memory map.");
}

static bool settle_access(Map *map, int *protection) {
    if (map->access == ACCESS_DEFAULT) {
        if (!(*protection & PROT_WRITE))
            map->access = ACCESS_READ;
        else if (!(*protection & PROT_READ))
            map->access = ACCESS_WRITE;
        return true;
    }
    if (map->flags != MAP_SHARED || *protection != (PROT_READ | PROT_WRITE))
        return raise_error(ValueError, "mmap can't specify both access and flags, prot.");
    if (map->access > ACCESS_COPY) return raise_error(ValueError, "mmap invalid access parameter.");
    if (map->access == ACCESS_READ) *protection = PROT_READ;
    if (map->access == ACCESS_COPY) map->flags = MAP_PRIVATE;
    return true;
}

/* Touching a page beyond a file's end would kill the process. */
static bool fit_to_file(Map *map, int descriptor) {
    struct stat status;
    if (descriptor == -1 || fstat(descriptor, &status) == -1 || !S_ISREG(status.st_mode))
        return true;
    if (map->size > 0)
        return status.st_size - map->offset >= map->size ||
               raise_error(ValueError, "mmap length is greater than file size");
    if (status.st_size == 0) return raise_error(ValueError, "cannot mmap an empty file");
    map->size = status.st_size - map->offset;
    return map->size > 0 || raise_error(ValueError, "mmap offset is greater than file size");
}

static Value map_create(Value type, const Arg *args) {
    int descriptor = INT(0), protection = INT(3);
    if (args[1].integer < 0)
        return raise_error(OverflowError, "memory mapped length must be positive");
    if (args[5].integer < 0)
        return raise_error(OverflowError, "memory mapped offset must be positive");
    OWNED Map *map = object_new(as_type(type));
    if (!map) return FAILURE;
    *map = (Map){
        map->header,     .size = args[1].integer,  .offset = args[5].integer,   .descriptor = -1,
        .flags = INT(2), .access = (Access)INT(4), .tracks_file = args[6].truth};
    if (!settle_access(map, &protection) ||
        !audit("mmap.__new__", "inin", descriptor, map->size, (int)map->access, map->offset) ||
        !fit_to_file(map, descriptor))
        return FAILURE;
    if (descriptor == -1)
        map->flags |= MAP_ANONYMOUS;
    else if (map->tracks_file &&
             !none_or_os_error(map->descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, 0)))
        return FAILURE;
    /* The methods read any map, and a fixed one at address 0 could cover the program itself. */
    void *data = UNLOCKED(mmap(NULL, (size_t)map->size, protection | PROT_READ,
                               map->flags & ~MAP_FIXED, descriptor, map->offset));
    if (data == MAP_FAILED) return raise_os_error(NULL, NULL);
    map->data = data;
    return as_value(take(&map));
}

static void map_dispose(Value self) {
    Map *map = (Map *)self;
    if (map->data) munmap(take(&map->data), (size_t)map->size);
    if (map->descriptor >= 0) close(map->descriptor);
    map->descriptor = -1;
}

static Value map_close(Value self, const Arg *args) {
    if (((Map *)self)->exports)
        return raise_error(BufferError, "cannot close exported pointers exist");
    map_dispose(self);
    return NONE;
}

static ssize_t remaining(const Map *map) {
    return map->position < map->size ? map->size - map->position : 0;
}

static Value consume(Map *map, ssize_t count) {
    if (count < 0 || count > remaining(map)) count = remaining(map);
    Value bytes = bytes_from(map->data + map->position, count);
    if (bytes) map->position += count;
    return bytes;
}

static Value map_read(Value self, const Arg *args) {
    return open_map(self) ? consume((Map *)self, args[0].integer) : FAILURE;
}

static Value map_readline(Value self, const Arg *args) {
    Map *map = open_map(self);
    if (!map) return FAILURE;
    const uint8_t *start = map->data + map->position,
                  *end = memchr(start, '\n', (size_t)remaining(map));
    return consume(map, end ? end + 1 - start : -1);
}

static Value map_read_byte(Value self, const Arg *args) {
    Map *map = open_map(self);
    if (!map) return FAILURE;
    return remaining(map) ? small_int(map->data[map->position++])
                          : raise_error(ValueError, "read byte out of range");
}

static Value map_write(Value self, const Arg *args) {
    Map *map = writable_map(self);
    ssize_t length = args[0].view->length;
    if (!map) return FAILURE;
    if (length > map->size - map->position) return raise_error(ValueError, "data out of range");
    if (length) memmove(map->data + map->position, args[0].view->data, (size_t)length);
    map->position += length;
    return small_int(length);
}

static Value map_write_byte(Value self, const Arg *args) {
    if ((uint64_t)args[0].integer > UINT8_MAX)
        return raise_error(OverflowError, "byte must be in range(0, 256)");
    Map *map = writable_map(self);
    if (!map) return FAILURE;
    if (!remaining(map)) return raise_error(ValueError, "write byte out of range");
    map->data[map->position++] = (uint8_t)args[0].integer;
    return NONE;
}

static Value search(Value self, const Arg *args, ssize_t (*find)(Span, Span)) {
    SliceRange range = {((Map *)self)->position, SSIZE_MAX, 1};
    if (!slice_bound(args[1].value, &range.start) || !slice_bound(args[2].value, &range.stop))
        return FAILURE;
    const Map *map = open_map(self);
    if (!map) return FAILURE;
    slice_fit(&range, map->size);
    if (range.start > range.stop) return small_int(-1);
    ssize_t index = find(byte_span(map->data + range.start, range.length),
                         byte_span(args[0].view->data, args[0].view->length));
    return small_int(index < 0 ? -1 : range.start + index);
}

static Value map_find(Value self, const Arg *args) {
    return search(self, args, span_find);
}

static Value map_rfind(Value self, const Arg *args) {
    return search(self, args, span_find_last);
}

static Value map_size(Value self, const Arg *args) {
    struct stat status;
    if (!open_map(self) || !none_or_os_error(fstat(((Map *)self)->descriptor, &status)))
        return FAILURE;
    return int_from(status.st_size);
}

static Value map_resize(Value self, const Arg *args) {
    Map *map = open_map(self);
    ssize_t size = args[0].integer;
    if (!map) return FAILURE;
    if (map->exports)
        return raise_error(BufferError, "mmap can't resize with extant buffers exported.");
    if (!map->tracks_file) return raise_error(ValueError, "mmap can't resize with trackfd=False.");
    if (map->access == ACCESS_READ || map->access == ACCESS_COPY)
        return raise_error(TypeError, "mmap can't resize a readonly or copy-on-write memory map.");
    if (size <= 0 || size > SSIZE_MAX - map->offset)
        return raise_error(ValueError, "new size out of range");
    if (map->descriptor == -1 && !(map->flags & MAP_PRIVATE) && size > map->size)
        return raise_error(ValueError, "mmap: can't expand a shared anonymous mapping on Linux");
    if (map->descriptor != -1 && !none_or_os_error(ftruncate(map->descriptor, map->offset + size)))
        return FAILURE;
    void *data = mremap(map->data, (size_t)map->size, (size_t)size, MREMAP_MAYMOVE);
    if (data == MAP_FAILED) return raise_os_error(NULL, NULL);
    map->data = data;
    map->size = size;
    return NONE;
}

static Value map_tell(Value self, const Arg *args) {
    return open_map(self) ? small_int(((Map *)self)->position) : FAILURE;
}

static Value map_seek(Value self, const Arg *args) {
    Map *map = open_map(self);
    if (!map) return FAILURE;
    if ((unsigned)INT(1) > SEEK_END) return raise_error(ValueError, "unknown seek type");
    ssize_t origin = INT(1) == SEEK_SET ? 0 : INT(1) == SEEK_CUR ? map->position : map->size;
    if (args[0].integer < -origin || args[0].integer > map->size - origin)
        return raise_error(ValueError, "seek out of range");
    return small_int(map->position = origin + args[0].integer);
}

static Value map_seekable(Value self, const Arg *args) {
    return TRUE;
}

static bool contains_range(const Map *map, ssize_t start, ssize_t length) {
    return start >= 0 && length >= 0 && length <= map->size - start;
}

static Value map_flush(Value self, const Arg *args) {
    ssize_t start = args[0].integer, length = ((Map *)self)->size;
    if (args[1].value && !value_to_int64(args[1].value, &length)) return FAILURE;
    const Map *map = open_map(self);
    if (!map) return FAILURE;
    if (!contains_range(map, start, length))
        return raise_error(ValueError, "flush values out of range");
    if (map->access == ACCESS_READ || map->access == ACCESS_COPY) return NONE;
    return none_or_os_error(msync(map->data + start, (size_t)length, MS_SYNC));
}

static Value map_move(Value self, const Arg *args) {
    Map *map = writable_map(self);
    ssize_t target = args[0].integer, source = args[1].integer, count = args[2].integer;
    if (!map) return FAILURE;
    if (!contains_range(map, target, count) || !contains_range(map, source, count))
        return raise_error(ValueError, "source, destination, or count out of range");
    memmove(map->data + target, map->data + source, (size_t)count);
    return NONE;
}

static Value map_madvise(Value self, const Arg *args) {
    ssize_t start = args[1].integer, length = ((Map *)self)->size;
    if (args[2].value && !value_to_int64(args[2].value, &length)) return FAILURE;
    const Map *map = open_map(self);
    if (!map) return FAILURE;
    if (start < 0 || start >= map->size)
        return raise_error(ValueError, "madvise start out of bounds");
    if (length < 0) return raise_error(ValueError, "madvise length invalid");
    if (length > SSIZE_MAX - start) return raise_error(OverflowError, "madvise length too large");
    if (length > map->size - start) length = map->size - start;
    return none_or_os_error(madvise(map->data + start, (size_t)length, INT(0)));
}

static Value map_enter(Value self, const Arg *args) {
    return open_map(self) ? retain(self) : FAILURE;
}

static ssize_t map_length(Value self) {
    return open_map(self) ? ((Map *)self)->size : -1;
}

/* An index is read as a range of one. `misuse` is the message for a key of another type. */
static bool read_key(Value key, SliceRange *range, const char *misuse) {
    if (is_slice(key)) return slice_unpack(key, range);
    *range = (SliceRange){.step = 1, .length = 1};
    if (!value_has_index(key)) return raise_error(TypeError, misuse);
    return value_to_ssize(key, IndexError, &range->start);
}

static bool fit_key(const Map *map, Value key, SliceRange *range) {
    if (is_slice(key)) {
        slice_fit(range, map->size);
        return true;
    }
    if (range->start < 0) range->start += map->size;
    return contains_range(map, range->start, 1) ||
           raise_error(IndexError, "mmap index out of range");
}

static Value map_get_item(Value self, Value key) {
    SliceRange range;
    const Map *map = read_key(key, &range, "mmap indices must be integers") ? open_map(self) : NULL;
    if (!map || !fit_key(map, key, &range)) return FAILURE;
    if (!is_slice(key)) return small_int(map->data[range.start]);
    if (range.step == 1) return bytes_from(map->data + range.start, range.length);
    Value bytes = bytes_new(range.length);
    for (ssize_t i = 0; bytes && i < range.length; i++)
        as_bytes(bytes)->data[i] = map->data[range.start + i * range.step];
    return bytes;
}

static bool read_byte_value(Value value, uint8_t *byte) {
    ssize_t number;
    if (!value_has_index(value)) return raise_error(TypeError, "mmap item value must be an int");
    if (!value_to_ssize(value, TypeError, &number)) return false;
    *byte = (uint8_t)number;
    return *byte == number || raise_error(ValueError, "mmap item value must be in range(0, 256)");
}

static bool map_set_item(Value self, Value key, Value value) {
    SliceRange range;
    uint8_t byte;
    RELEASED BufferView source = {.data = &byte, .length = 1};
    if (!writable_map(self) || !read_key(key, &range, "mmap indices must be integer")) return false;
    if (!value)
        return raise_error(TypeError, is_slice(key) ? "mmap object doesn't support slice deletion"
                                                    : "mmap doesn't support item deletion");
    SliceRange trial = range;
    if (!fit_key((Map *)self, key, &trial)) return false;
    if (!(is_slice(key) ? view_acquire(value, &source, VIEW_SIMPLE)
                        : read_byte_value(value, &byte)))
        return false;
    Map *map = open_map(self);
    if (!map || !fit_key(map, key, &range)) return false;
    if (source.length != range.length)
        return raise_error(IndexError, "mmap slice assignment is wrong size");
    if (range.step == 1 && range.length)
        memmove(map->data + range.start, source.data, (size_t)range.length);
    for (ssize_t i = 0; range.step != 1 && i < range.length; i++)
        map->data[range.start + i * range.step] = source.data[i];
    return true;
}

static bool map_get_buffer(Value self, BufferView *view, int flags) {
    Map *map = open_map(self);
    if (!map || !view_fill(view, self, map->data, map->size, map->access == ACCESS_READ, flags))
        return false;
    map->exports++;
    return true;
}

static void map_release_buffer(Value self, BufferView *view) {
    ((Map *)self)->exports--;
}

/* Unlike indexing, iteration gives bytes. */
static Value map_iterator_next(Value self) {
    SequenceIterator *iterator = (SequenceIterator *)self;
    const Map *map = iterator->sequence ? open_map(iterator->sequence) : NULL;
    if (!map) return NULL;
    return iterator->index < map->size ? bytes_from(map->data + iterator->index++, 1)
                                       : sequence_iterator_finish(self);
}

DEFINE_TYPE(map_iterator_type) = {
    TYPE_HEADER("mmap.mmap_iterator"),
    .flags = TYPE_COLLECTED,
    ITERATOR_LAYOUT(SequenceIterator, sequence, sequence),
    .next = map_iterator_next,
};

static Value map_iter(Value self) {
    return sequence_iterator_new(&map_iterator_type, self);
}

static Value map_repr(Value self) {
    static const char *const names[] = {"DEFAULT", "READ", "WRITE", "COPY"};
    const Map *map = (Map *)self;
    if (!map->data) return str_printf("<%s closed=True>", type_of(self)->name);
    return str_printf("<%s closed=False, access=ACCESS_%s, length=%zd, pos=%zd, offset=%ld>",
                      type_of(self)->name, names[map->access], map->size, map->position,
                      map->offset);
}

static Value map_get_closed(Value self) {
    return bool_from(!((Map *)self)->data);
}

_Static_assert(MAP_SHARED == 1 && (PROT_READ | PROT_WRITE) == 3,
               "the signature states these defaults");

static const NativeDef map_methods[] = {
    {"__new__(fileno: int32, length: index, flags: int32 = 1, prot: int32 = 3, access: int32 = 0, "
     "offset: index = 0, *, trackfd: bool = True)",
     map_create},
    {"close()", map_close, "Unmap the memory."},
    {"read(n: index = None -> -1, /)", map_read,
     "Read up to n bytes, by default all that are left."},
    {"readline()", map_readline, "Read up to and including the next newline."},
    {"read_byte()", map_read_byte, "Read one byte, as an int."},
    {"write(bytes: buffer, /)", map_write, "Write bytes, and return how many."},
    {"write_byte(byte: index, /)", map_write_byte, "Write one byte, given as an int."},
    {"find(sub: buffer, start=None, end=None, /)", map_find,
     "Return the first index of sub, or -1."},
    {"rfind(sub: buffer, start=None, end=None, /)", map_rfind,
     "Return the last index of sub, or -1."},
    {"size()", map_size, "Return the length of the mapped file."},
    {"resize(newsize: index, /)", map_resize, "Change the length of the map, and of its file."},
    {"tell()", map_tell, "Return the position."},
    {"seek(pos: index, whence: int32 = 0, /)", map_seek, "Move the position, and return it."},
    {"seekable()", map_seekable, "Return True."},
    {"flush(offset: index = 0, size=?, /)", map_flush, "Write changes to the file."},
    {"move(dest: index, src: index, count: index, /)", map_move, "Copy bytes within the map."},
    {"madvise(option: int32, start: index = 0, length=?, /)", map_madvise,
     "Tell the system how the memory will be used."},
    {"__enter__()", map_enter},
    {"__exit__(*exception)", map_close},
    {0},
};

static const PropertyDef map_properties[] = {
    {"closed", map_get_closed, NULL, "Whether close() has been called."},
    {0},
};

DEFINE_TYPE(memory_map_type) = {
    TYPE_HEADER("mmap.mmap"),
    .doc = "A file, or fresh memory if fileno is -1, that works both as a buffer and as a file.",
    .flags = TYPE_BASE | TYPE_COLLECTED | TYPE_WEAKREFS,
    .size = sizeof(Map),
    .dispose = map_dispose,
    .repr = map_repr,
    .iter = map_iter,
    .length = map_length,
    .get_item = map_get_item,
    .set_item = map_set_item,
    .get_buffer = map_get_buffer,
    .release_buffer = map_release_buffer,
    .methods = map_methods,
    .properties = map_properties,
};

static const IntConstant constants[] = {
    INT_CONSTANT(ACCESS_COPY),     INT_CONSTANT(ACCESS_DEFAULT),  INT_CONSTANT(ACCESS_READ),
    INT_CONSTANT(ACCESS_WRITE),    INT_CONSTANT(MADV_DODUMP),     INT_CONSTANT(MADV_DOFORK),
    INT_CONSTANT(MADV_DONTDUMP),   INT_CONSTANT(MADV_DONTFORK),   INT_CONSTANT(MADV_DONTNEED),
    INT_CONSTANT(MADV_HUGEPAGE),   INT_CONSTANT(MADV_HWPOISON),   INT_CONSTANT(MADV_MERGEABLE),
    INT_CONSTANT(MADV_NOHUGEPAGE), INT_CONSTANT(MADV_NORMAL),     INT_CONSTANT(MADV_RANDOM),
    INT_CONSTANT(MADV_REMOVE),     INT_CONSTANT(MADV_SEQUENTIAL), INT_CONSTANT(MADV_UNMERGEABLE),
    INT_CONSTANT(MADV_WILLNEED),   INT_CONSTANT(MAP_ANON),        INT_CONSTANT(MAP_ANONYMOUS),
    INT_CONSTANT(MAP_DENYWRITE),   INT_CONSTANT(MAP_EXECUTABLE),  INT_CONSTANT(MAP_NORESERVE),
    INT_CONSTANT(MAP_POPULATE),    INT_CONSTANT(MAP_PRIVATE),     INT_CONSTANT(MAP_SHARED),
    INT_CONSTANT(MAP_STACK),       INT_CONSTANT(PROT_EXEC),       INT_CONSTANT(PROT_READ),
    INT_CONSTANT(PROT_WRITE),      INT_CONSTANT(MADV_FREE),       {0},
};

static bool initialize(Value module) {
    Value page_size = small_int(sysconf(_SC_PAGESIZE));
    return module_add_steal(module, "PAGESIZE", page_size) &&
           module_add_steal(module, "ALLOCATIONGRANULARITY", page_size) &&
           module_add_steal(module, "error", as_value(OSError));
}

DEFINE_MODULE(mmap) = {
    .name = "mmap",
    .doc = "Files mapped into memory.",
    .types = (Type *const[]){&memory_map_type, NULL},
    .constants = constants,
    .initialize = initialize,
};
