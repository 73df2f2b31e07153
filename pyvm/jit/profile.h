/* What a warm routine has been seen to do.
 *
 * The interpreter's quick handlers record nothing. Once a routine is warm, all its steps get a
 * handler that does, for a while, and again whenever compiled code meets something new.
 * Observations keep no class or namespace alive: `watch.h` says whether those still exist. */
#pragma once

#include "pyvm/interp/routine.h"

/* Kinds of value, as bits. */
enum {
    SEEN_INT = 1 << 0,
    SEEN_WIDE_INT = 1 << 1, /* too large for a word, but from 0 to 2^64 - 1 */
    SEEN_BIG_INT = 1 << 2,
    SEEN_FLOAT = 1 << 3, /* one that is a word */
    SEEN_BOOL = 1 << 4,
    SEEN_NONE = 1 << 5,
    SEEN_STR = 1 << 6, /* with one byte to a character */
    SEEN_WIDE_STR = 1 << 7,
    SEEN_LIST = 1 << 8,
    SEEN_TUPLE = 1 << 9,
    SEEN_DICT = 1 << 10, /* whose keys are all str or small ints */
    SEEN_MIXED_DICT = 1 << 11,
    SEEN_BYTES = 1 << 12,
    SEEN_BYTEARRAY = 1 << 13,
    SEEN_ABSENT = 1 << 14, /* NULL or UNBOUND */
    SEEN_OTHER = 1 << 15,
    SEEN_ANY_STR = SEEN_STR | SEEN_WIDE_STR,
    SEEN_ANY_DICT = SEEN_DICT | SEEN_MIXED_DICT,
    SEEN_ANY_INT = SEEN_INT | SEEN_WIDE_INT | SEEN_BIG_INT,
};

unsigned seen_kind(Value value);

/* One sort of the operand that decides what a step does. */
typedef struct Case {
    uint32_t version; /* of its class; if `is_class`, of the operand itself */
    bool is_class, has_code;
    uint16_t runs;
    union {
        Shape *shape;
        Code *code;            /* owned: of a function or method that was called */
        struct Native *native; /* of a built-in function, if it has a `self` */
        uint32_t inner[2];     /* the versions of what an enumerate or a zip draws on */
    };
} Case;

enum { MOST_CASES = 4 };

typedef struct Observation {
    uint32_t runs;
    float rate; /* see `step_rate`; 0 until it is no longer observed at every run */
    uint16_t left, right;
    uint16_t result;   /* of a store: the value that it replaced */
    uint16_t items[4]; /* the first arguments of a call, or targets of an UNPACK */
    uint8_t failures;  /* how often compiled code has been thrown away for a guard here */
    uint8_t case_count;
    bool has_more_cases;
    bool raises;         /* something that is not Python code has */
    bool varies_in_sign; /* an index has been negative */
    bool varies;         /* a global has had several values */
    bool has_entries;    /* a dict that it spreads has not been empty */
    /* One more than that of its key in a dict, or than the length of a sequence that it spreads.
     * 0 if there were none, or several. */
    uint32_t position;
    uint32_t other_version; /* of the operand that the cases are not of; 0 if there were several */
    uint64_t last_bits;     /* of its result */
    uint64_t class_bits;    /* of the class that LOAD_SUPER starts after */
    Case cases[MOST_CASES];

    /* For a step at which compiled code can be entered. */
    int32_t ticks;
    bool has_waited;
    uint8_t compilations;
    struct Unit *unit;
} Observation;

typedef struct Profile {
    Routine *routine;
    struct Profile *next, **place;
    Value globals, builtins; /* of its latest frame */
    bool is_module_level;
    uint8_t reduction_kind; /* that its latest frame fed, if any */
    bool has_loose_steps;   /* that are not being observed for now */
    bool is_rejected;       /* compiling did not pay; the quick handlers are back */
    uint32_t clock; /* counts the runs of the steps at which compiled code could be entered */
    uint32_t disruptions;
    int64_t disruptions_since; /* a time in nanoseconds */
    Observation *by_word[];
} Profile;

extern Profile *all_profiles;

/* Does nothing if the routine has a profile, or memory is short. */
void profile_start(Routine *routine);
/* Has every step observed again. */
void profile_pin(Profile *profile);
/* Gives the steps their usual handlers back. */
void profile_stop(Profile *profile);
void profile_free(Profile *profile);

/* NULL for a step that has not run. */
static inline Observation *observation_of(const Routine *routine, const Step *step) {
    return routine->profile->by_word[(size_t)routine_position(routine, step) / sizeof(Value)];
}

/* How often a step runs, for each tick of its routine's clock. */
static inline float step_rate(const Profile *profile, const Observation *observation) {
    return observation->rate ? observation->rate
                             : (float)observation->runs / (float)(profile->clock + 1);
}

/* Made if need be. NULL if the routine is not being observed, or memory is short. */
Observation *observation_for(const Routine *routine, const Step *step);

/* observe.c. Before a step runs, and after one that has gone on to the next. */
void observe_operands(Observation *observation, const Frame *frame, const Step *step);
void observe_results(Observation *observation, const Frame *frame, const Step *step);

/* The handler of a step that is observed. */
Step *profile_handler(Frame *frame, Step *step);
/* The same where compiled code could be entered, which counts towards compiling it. */
Step *profile_entry_handler(Frame *frame, Step *step);
/* Observes a step and runs it, whatever its handler, and returns the next. If the routine is not
 * being observed, that is the step itself. */
Step *profile_run(Frame *frame, Step *step);
