/* Paths as text, for os.path: nothing here touches the file system. */
#include "pyvm/modules/system/posix/posix.h"
#include "pyvm/objects/text/builder.h"

static uint32_t unit_at(Span span, ssize_t index) {
    return index < span.length ? span_at(span, index) : 0;
}

/* Exactly two leading slashes are a root of their own; any other number means one. */
static ssize_t root_length(Span path) {
    if (unit_at(path, 0) != '/') return 0;
    return unit_at(path, 1) == '/' && unit_at(path, 2) != '/' ? 2 : 1;
}

static Value part_of(Value path, ssize_t start, ssize_t end) {
    return is_str(path) ? str_substring(path, start, end)
                        : bytes_from(as_bytes(path)->data + start, end - start);
}

static Value posix_split_root(Value module, const Arg *args) {
    OWNED Value path = value_to_path(args[0].value);
    if (!path) return FAILURE;
    Span span = span_of(path);
    ssize_t root = root_length(span);
    return value_build("VVV", part_of(path, 0, 0), part_of(path, 0, root),
                       part_of(path, root, span.length));
}

typedef struct Component {
    ssize_t start, end;
} Component;

/* Fills in the components that remain once "." and ".." are resolved, and counts them. */
static ssize_t resolve(Span path, Component *kept) {
    ssize_t count = 0, parents = 0;
    for (ssize_t start = 0, end; start < path.length; start = end + 1) {
        for (end = start; end < path.length && unit_at(path, end) != '/';)
            end++;
        bool is_dotted = unit_at(path, start) == '.';
        if (end == start || (is_dotted && end == start + 1)) continue;
        bool is_parent = is_dotted && end == start + 2 && unit_at(path, start + 1) == '.';
        if (is_parent && count > parents) {
            count--;
        } else if (!is_parent || root_length(path) == 0) {
            kept[count++] = (Component){start, end};
            parents += is_parent;
        }
    }
    return count;
}

static Value posix_normalize(Value module, const Arg *args) {
    OWNED Value path = value_to_path(args[0].value);
    if (!path) return FAILURE;
    Span span = span_of(path);
    FREED Component *kept = memory_allocate_array((size_t)span.length / 2 + 1, sizeof *kept);
    if (!kept) return FAILURE;
    FAMILY_BUILDER(out, is_str(path) ? FAMILY_STR : FAMILY_BYTES);
    builder_append_repeated(&out, '/', root_length(span));
    for (ssize_t i = 0, count = resolve(span, kept); i < count; i++) {
        if (i) builder_append_character(&out, '/');
        builder_append_span(&out, span_slice(span, kept[i].start, kept[i].end));
    }
    if (out.length == 0) builder_append_character(&out, '.');
    return builder_finish(&out);
}

static Value posix_fspath(Value module, const Arg *args) {
    return value_to_path(args[0].value);
}

const NativeDef posix_path_text_functions[] = {
    {"fspath(path)", posix_fspath, "Return the str or bytes that a path-like object stands for."},
    {"_path_normpath(path)", posix_normalize, "Remove doubled slashes, '.' and '..' from a path."},
    {"_path_splitroot_ex(p)", posix_split_root, "Split a path into drive, root and the rest."},
    {0},
};
