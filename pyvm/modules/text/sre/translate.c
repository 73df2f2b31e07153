/* From the nested code that `re` compiles to a flat program. Python code can pass any words at all,
 * so every operand is checked here, and the matcher checks nothing. */
#include "pyvm/modules/text/sre/program.h"
#include "pyvm/objects/api.h"

enum { LEAST_DISPATCHED = 4, MAX_STEPS = 1 << 23 };

typedef struct Translator {
    Program *program;
    uint32_t capacity;
    ssize_t group_count;
    const uint32_t *at;
    bool consumes; /* what has been translated of the current sequence cannot match empty text */
} Translator;

static bool translate_sequence(Translator *self, const uint32_t *end);

static COLD bool invalid(void) {
    return raise_error(RuntimeError, "invalid SRE code");
}

static uint32_t here(const Translator *self) {
    return self->program->step_count;
}

static Step *step_at(const Translator *self, uint32_t index) {
    return &self->program->steps[index];
}

static void aim(const Translator *self, uint32_t from, uint32_t to) {
    step_at(self, from)->target = (int32_t)to - (int32_t)from;
}

static bool emit(Translator *self, Step step) {
    Program *program = self->program;
    if (program->step_count == self->capacity) {
        if (self->capacity > MAX_STEPS) return raise_memory_error();
        self->capacity = self->capacity * 2 + 8;
        Step *steps = memory_resize_array(program->steps, self->capacity, sizeof(Step));
        if (!steps) return false;
        program->steps = steps;
    }
    program->steps[program->step_count++] = step;
    return true;
}

/* Gives the latest instruction a block, which the program frees. */
static void *attach(Translator *self, size_t size) {
    return step_at(self, here(self) - 1)->set = memory_allocate(size);
}

static uint32_t reserve_slot_pair(Translator *self) {
    self->program->slot_count += 2;
    return self->program->slot_count - 2;
}

/* Returns the end of the test, or NULL. */
static const uint32_t *emit_with_set(Translator *self, Step step, const uint32_t *code,
                                     const uint32_t *end) {
    CharSet *set = emit(self, step) ? attach(self, sizeof *set) : NULL;
    if (!set) return NULL;
    const uint32_t *next = charset_read(set, code, end);
    if (!next) invalid();
    self->program->uses_locale |= next && set->uses_locale;
    return next;
}

/* Where the skip word at `self->at` points, or NULL unless that is from `least` words on to `end`.
 */
static const uint32_t *skip_target(const Translator *self, uint32_t least, const uint32_t *end) {
    if (self->at < end && *self->at >= least && *self->at <= end - self->at)
        return self->at + *self->at;
    invalid();
    return NULL;
}

static bool translate_exactly(Translator *self, const uint32_t *start, const uint32_t *end) {
    self->at = start;
    return translate_sequence(self, end) && (self->at == end || invalid());
}

/* Translates a part by itself, and says whether it consumes. */
static bool translate_part(Translator *self, const uint32_t *start, const uint32_t *end,
                           bool *consumes) {
    bool before = self->consumes;
    self->consumes = false;
    if (!translate_exactly(self, start, end)) return false;
    *consumes = self->consumes;
    self->consumes = before;
    return true;
}

static bool translate_literals(Translator *self, const uint32_t *end) {
    const uint32_t *first = self->at - 1;
    size_t count = 0;
    while (end - first >= 2 * (ssize_t)count + 2 && first[2 * count] == SRE_LITERAL)
        count++;
    self->at = first + 2 * count;
    self->consumes = true;
    if (count < 2) return count ? emit(self, (Step){STEP_CHARACTER, .least = first[1]}) : invalid();
    if (!emit(self, (Step){STEP_STRING, .least = (uint32_t)count})) return false;
    uint32_t *characters = attach(self, count * sizeof *characters);
    for (size_t index = 0; characters && index < count; index++)
        characters[index] = first[2 * index + 1];
    return characters != NULL;
}

static bool translate_run(Translator *self, StepKind kind, const uint32_t *end) {
    const uint32_t *next = skip_target(self, 5, end), *operands = self->at + 1;
    if (!next) return false;
    if (operands[0] > operands[1]) return invalid();
    Step step = {operands[0] == operands[1] ? STEP_POSSESSIVE_RUN : kind, .least = operands[0],
                 .most = operands[1]};
    self->at = next;
    self->consumes |= step.least > 0;
    return emit_with_set(self, step, operands + 2, next - 1) != NULL;
}

static bool emit_boundary(Translator *self, SreAnchor anchor, SreAnchor positive, int which) {
    static const uint32_t words[][2] = {{SRE_CATEGORY, SRE_WORD},
                                        {SRE_CATEGORY, SRE_LOCALE_WORD},
                                        {SRE_CATEGORY, SRE_UNICODE_WORD}};
    Step step = {anchor == positive ? STEP_AT_BOUNDARY : STEP_AT_NON_BOUNDARY};
    return emit_with_set(self, step, words[which], words[which] + 2) != NULL;
}

static bool translate_anchor(Translator *self, SreAnchor anchor) {
    switch (anchor) {
    case SRE_AT_BEGINNING:
    case SRE_AT_BEGINNING_STRING: return emit(self, (Step){STEP_AT_START});
    case SRE_AT_BEGINNING_LINE: return emit(self, (Step){STEP_AT_LINE_START});
    case SRE_AT_END: return emit(self, (Step){STEP_AT_LAST_LINE_END});
    case SRE_AT_END_LINE: return emit(self, (Step){STEP_AT_LINE_END});
    case SRE_AT_END_STRING: return emit(self, (Step){STEP_AT_END});
    case SRE_AT_BOUNDARY:
    case SRE_AT_NON_BOUNDARY: return emit_boundary(self, anchor, SRE_AT_BOUNDARY, 0);
    case SRE_AT_LOCALE_BOUNDARY:
    case SRE_AT_LOCALE_NON_BOUNDARY: return emit_boundary(self, anchor, SRE_AT_LOCALE_BOUNDARY, 1);
    case SRE_AT_UNICODE_BOUNDARY:
    case SRE_AT_UNICODE_NON_BOUNDARY:
        return emit_boundary(self, anchor, SRE_AT_UNICODE_BOUNDARY, 2);
    default: return invalid();
    }
}

/* Each alternative is a skip word, its code, and a jump; a zero follows the last. */
static bool count_alternatives(Translator *self, const uint32_t *end, uint32_t *count) {
    const uint32_t *first = self->at;
    for (*count = 0; self->at < end && *self->at != 0; ++*count) {
        self->at = skip_target(self, 3, end);
        if (!self->at) return false;
    }
    bool valid = *count > 0 && self->at < end;
    self->at = first;
    return valid || invalid();
}

/* Until the end is known, each alternative's closing jump holds the index of the one before. */
static bool translate_branch(Translator *self, const uint32_t *end) {
    uint32_t count, latest_jump = 0;
    if (!count_alternatives(self, end, &count)) return false;
    if (count >= LEAST_DISPATCHED && !emit(self, (Step){STEP_DISPATCH, .least = count}))
        return false;
    bool all_consume = true, consumes;
    for (; count > 0; count--) {
        const uint32_t *next = self->at + *self->at;
        uint32_t choice = here(self);
        if (count > 1 && !emit(self, (Step){STEP_TRY_NEXT})) return false;
        if (!translate_part(self, self->at + 1, next - 2, &consumes)) return false;
        all_consume &= consumes;
        self->at = next;
        if (count == 1) break;
        if (!emit(self, (Step){STEP_JUMP, .slot = latest_jump})) return false;
        latest_jump = here(self) - 1;
        aim(self, choice, here(self));
    }
    for (; latest_jump; latest_jump = step_at(self, latest_jump)->slot)
        aim(self, latest_jump, here(self));
    self->at++;
    self->consumes |= all_consume;
    return true;
}

typedef struct Repeat {
    const uint32_t *body, *end;
    uint32_t least, most;
    bool is_lazy, is_possessive;
} Repeat;

static bool translate_atomic(Translator *self, const uint32_t *start, const uint32_t *end,
                             bool *consumes) {
    uint32_t slot = reserve_slot_pair(self);
    return emit(self, (Step){STEP_ENTER, .slot = slot}) &&
           translate_part(self, start, end, consumes) &&
           emit(self, (Step){STEP_LEAVE, .slot = slot});
}

static bool translate_body(Translator *self, const Repeat *repeat, bool *consumes) {
    bool translated = (repeat->is_possessive ? translate_atomic : translate_part)(
        self, repeat->body, repeat->end, consumes);
    self->consumes |= translated && *consumes && repeat->least > 0;
    return translated;
}

static bool translate_optional(Translator *self, const Repeat *repeat) {
    uint32_t choice = here(self);
    bool consumes;
    if (!emit(self, (Step){repeat->is_lazy ? STEP_TRY_TARGET : STEP_TRY_NEXT}) ||
        !translate_body(self, repeat, &consumes))
        return false;
    aim(self, choice, here(self));
    return true;
}

/* The test stands after the body. A `*` or `+` whose body always consumes needs no count, and
 * becomes a plain choice that passes over the two instructions which keep one. */
static bool translate_loop(Translator *self, const Repeat *repeat) {
    uint32_t start = here(self), slot = reserve_slot_pair(self);
    bool consumes;
    if (!emit(self, (Step){STEP_LOOP_START, .slot = slot}) ||
        !emit(self, (Step){STEP_LOOP_ROUND, .slot = slot, .least = repeat->least}) ||
        !translate_body(self, repeat, &consumes))
        return false;
    uint32_t test = here(self), body = start + 2;
    if (!emit(self, (Step){repeat->is_lazy ? STEP_LAZY_LOOP : STEP_GREEDY_LOOP, .slot = slot,
                           .least = repeat->least, .most = repeat->most}))
        return false;
    aim(self, start, repeat->least > 0 ? start + 1 : test);
    aim(self, test, start + 1);
    if (!consumes || repeat->least > 1 || repeat->most != SRE_UNBOUNDED) return true;
    step_at(self, start)->kind = STEP_JUMP;
    step_at(self, test)->kind = repeat->is_lazy ? STEP_TRY_NEXT : STEP_TRY_TARGET;
    aim(self, start, repeat->least > 0 ? body : test);
    aim(self, test, body);
    return true;
}

static bool translate_repeat(Translator *self, bool is_possessive, const uint32_t *end) {
    const uint32_t *closer = skip_target(self, 3, end - 1), *operands = self->at + 1;
    if (!closer) return false;
    Repeat repeat = {operands + 2, closer, operands[0], operands[1], *closer == SRE_MIN_UNTIL,
                     is_possessive};
    if (repeat.least > repeat.most) return invalid();
    uint32_t slot = is_possessive ? reserve_slot_pair(self) : 0;
    if (is_possessive && !emit(self, (Step){STEP_ENTER, .slot = slot})) return false;
    bool is_optional = repeat.least == 0 && repeat.most == 1;
    if (!(is_optional ? translate_optional : translate_loop)(self, &repeat)) return false;
    self->at = closer + 1;
    return !is_possessive || emit(self, (Step){STEP_LEAVE, .slot = slot});
}

static bool translate_atomic_group(Translator *self, const uint32_t *end) {
    const uint32_t *next = skip_target(self, 2, end);
    bool consumes;
    if (!next || !translate_atomic(self, self->at + 1, next - 1, &consumes)) return false;
    self->at = next;
    self->consumes |= consumes;
    return true;
}

/* A negative one offers what follows as a choice, which a match of its body drops before failing.
 */
static bool translate_lookaround(Translator *self, bool is_negative, const uint32_t *end) {
    const uint32_t *next = skip_target(self, 3, end);
    if (!next) return false;
    uint32_t start = here(self), slot = reserve_slot_pair(self), back = self->at[1];
    bool consumes;
    if (!emit(self, (Step){STEP_ENTER, .slot = slot}) ||
        (is_negative && !emit(self, (Step){STEP_TRY_NEXT})) ||
        (back > 0 && !emit(self, (Step){STEP_BACK, .least = back})) ||
        !translate_part(self, self->at + 2, next - 1, &consumes) ||
        !emit(self, (Step){STEP_LEAVE_AND_REWIND, .slot = slot}) ||
        (is_negative && !emit(self, (Step){STEP_FAIL})))
        return false;
    aim(self, start, here(self));
    if (is_negative) aim(self, start + 1, here(self));
    self->at = next;
    return true;
}

static bool emit_group_step(Translator *self, StepKind kind, uint32_t group, Folding folding) {
    self->program->uses_groups = true;
    return group < self->group_count ? emit(self, (Step){kind, .slot = 2 * group, .least = folding})
                                     : invalid();
}

/* The skip word counts from the group's number. A jump just before its target starts an "else". */
static bool translate_conditional(Translator *self, uint32_t group, const uint32_t *end) {
    const uint32_t *after = skip_target(self, 2, end + 1);
    uint32_t test = here(self);
    bool before = self->consumes;
    self->at++;
    if (!after || !emit_group_step(self, STEP_IF_GROUP, group, FOLD_NONE) ||
        !translate_sequence(self, --after))
        return false;
    if (self->at != after) {
        if (*self->at++ != SRE_JUMP || self->at + 1 != after) return invalid();
        const uint32_t *next = skip_target(self, 1, end);
        if (!next || !emit(self, (Step){STEP_JUMP})) return false;
        aim(self, test, here(self));
        test = here(self) - 1;
        if (!translate_exactly(self, after, next)) return false;
    }
    aim(self, test, here(self));
    self->consumes = before;
    return true;
}

static bool translate_with_operand(Translator *self, SreOperation operation, const uint32_t *end) {
    if (self->at == end) return invalid();
    uint32_t operand = *self->at++;
    switch (operation.opcode) {
    case SRE_AT: return translate_anchor(self, operand);
    case SRE_GROUPREF: return emit_group_step(self, STEP_BACKREFERENCE, operand, operation.folding);
    case SRE_GROUPREF_EXISTS: return translate_conditional(self, operand, end);
    default:
        return operand < 2 * self->group_count ? emit(self, (Step){STEP_MARK, .slot = operand})
                                               : invalid();
    }
}

static bool translate_item(Translator *self, const uint32_t *end) {
    if (*self->at++ == SRE_LITERAL) return translate_literals(self, end);
    SreOperation operation = sre_operation(self->at[-1]);
    switch (operation.opcode) {
    case SRE_FAILURE: return emit(self, (Step){STEP_FAIL});
    case SRE_AT:
    case SRE_GROUPREF:
    case SRE_GROUPREF_EXISTS:
    case SRE_MARK: return translate_with_operand(self, operation, end);
    case SRE_BRANCH: return translate_branch(self, end);
    case SRE_REPEAT_ONE: return translate_run(self, STEP_GREEDY_RUN, end);
    case SRE_MIN_REPEAT_ONE: return translate_run(self, STEP_LAZY_RUN, end);
    case SRE_POSSESSIVE_REPEAT_ONE: return translate_run(self, STEP_POSSESSIVE_RUN, end);
    case SRE_REPEAT: return translate_repeat(self, false, end);
    case SRE_POSSESSIVE_REPEAT: return translate_repeat(self, true, end);
    case SRE_ATOMIC_GROUP: return translate_atomic_group(self, end);
    case SRE_ASSERT: return translate_lookaround(self, false, end);
    case SRE_ASSERT_NOT: return translate_lookaround(self, true, end);
    case SRE_INFO: self->at = skip_target(self, 1, end); return self->at != NULL;
    default:
        self->consumes = true;
        self->at = emit_with_set(self, (Step){STEP_SET}, self->at - 1, end);
        return self->at != NULL;
    }
}

/* Stops early at a jump, which closes the first arm of a conditional. */
static bool translate_sequence(Translator *self, const uint32_t *end) {
    if (!stack_has_room(" while compiling a regular expression")) return false;
    while (self->at < end && *self->at != SRE_JUMP) {
        if (!translate_item(self, end)) return false;
    }
    return true;
}

Program *program_translate(const uint32_t *code, size_t length, ssize_t group_count) {
    if (length == 0 || code[length - 1] != SRE_SUCCESS) {
        invalid();
        return NULL;
    }
    Program *program = memory_allocate_zeroed(sizeof *program);
    if (!program) return NULL;
    program->slot_count = 2 * (uint32_t)group_count;
    program->shortest = length > 4 && code[0] == SRE_INFO ? code[3] : 0;
    Translator translator = {program, .group_count = group_count};
    if (translate_exactly(&translator, code, code + length - 1) &&
        emit(&translator, (Step){STEP_SUCCEED}) && program_analyze(program))
        return program;
    program_free(program);
    return NULL;
}

void program_free(Program *program) {
    if (!program) return;
    for (uint32_t index = 0; index < program->step_count; index++)
        memory_free(program->steps[index].set);
    memory_free(program->steps);
    memory_free(program);
}
