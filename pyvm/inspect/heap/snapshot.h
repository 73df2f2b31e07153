/* A snapshot of the heap: every object, and a shortest path to each from a root. It holds no
 * references, so it is good only until Python code runs or an object is freed.
 *
 * Roots are sys.modules, then the variables of running frames, and last whatever has more
 * references than other objects account for. What no root reaches is garbage that waits for the
 * collector. */
#pragma once

#include "lib/base/buffer.h"
#include "pyvm/memory/address_table.h"

enum { NODE_UNREACHED = -1, NODE_IS_ROOT = -2 };

typedef struct HeapNode {
    Value object;
    int32_t parent; /* an index, or one of the two above */
    union {
        uint32_t referrers; /* while it is taken */
        int32_t group; /* of garbage: the index of one object that stands for all connected ones */
    };
} HeapNode;

typedef struct TypeCount {
    const Type *type;
    size_t count, size;
    int32_t last_reached; /* an instance at the end of a long path, or -1 */
} TypeCount;

typedef struct Snapshot {
    Arena arena;
    AddressTable indexes; /* from an object to its index plus one */
    VECTOR(HeapNode) nodes;
    VECTOR(int32_t) reached; /* in order of distance from their roots */
    VECTOR(TypeCount) types; /* the largest first */
} Snapshot;

void snapshot_free(Snapshot *snapshot);
#define SCOPED_SNAPSHOT __attribute__((cleanup(snapshot_free))) Snapshot

/* `subject`, which may be NULL, is an object whose unexplained references are the caller's own. */
MUST_USE bool snapshot_take(Snapshot *snapshot, Value subject);

/* -1 for a value that is not on the heap. */
int32_t snapshot_find(const Snapshot *snapshot, Value value);

/* The path to a reached node, as Python would spell it: `sys.modules['app'].cache[0]`. */
void snapshot_append_path(Buffer *out, const Snapshot *snapshot, int32_t index);

/* The bytes of an object's own memory. */
size_t object_footprint(Value object);
