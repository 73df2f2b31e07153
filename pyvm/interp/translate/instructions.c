/* Translates the instructions that have steps of their own. */
#include "pyvm/interp/translate/translator.h"
#include "pyvm/objects/api.h"

static Target variable_target(uint32_t variable) {
    return register_place((int)variable) | TARGET_VARIABLE;
}

static Value name_peek(const Translator *translator, const Decoded *instruction) {
    uint32_t index = instruction->argument >> opcode_name_shift(instruction->opcode);
    return tuple_peek(translator->code->names, index);
}

static void *emit_popping(Translator *translator, StepKind kind, int count) {
    Source right = count == 2 ? stack_pop(translator) : NO_SOURCE;
    return emit_step(translator, kind, count ? stack_pop(translator) : NO_SOURCE, right);
}

static void *emit_producing(Translator *translator, StepKind kind, int count) {
    Step *step = emit_popping(translator, kind, count);
    step->target = result_target(translator);
    return step;
}

static void pop_items(Translator *translator, int32_t *items, int count) {
    while (count > 0)
        items[--count] = stack_pop(translator);
}

/* Variables */

static void drop(Translator *translator) {
    Source source = stack_pop(translator);
    if (source & SOURCE_OWNED) emit_move(translator, TARGET_DISCARD, source);
}

static void store_variable(Translator *translator, uint32_t variable) {
    stack_detach(translator, (int)variable);
    emit_move(translator, variable_target(variable), stack_pop(translator));
}

static void clear_variable(Translator *translator, uint32_t variable) {
    stack_detach(translator, (int)variable);
    emit_move(translator, variable_target(variable), constant_source(FIXED_UNBOUND));
}

static void make_cell(Translator *translator, uint32_t variable) {
    stack_detach(translator, (int)variable);
    Step *step = emit_step(translator, STEP_MAKE_CELL, register_place((int)variable), NO_SOURCE);
    step->target = variable_target(variable);
}

static void load_closure(Translator *translator, int count) {
    int first = translator->code->local_count - count;
    for (int index = 0; index < count; index++)
        stack_detach(translator, first + index);
    ListStep *list = emit_list(translator, STEP_LOAD_CLOSURE, count);
    for (int index = 0; index < count; index++)
        list->items[index] = variable_target((uint32_t)(first + index));
    emit_site(translator, list);
}

static void access_name(Translator *translator, const Decoded *instruction, StepKind kind) {
    bool loads = STEP_INFO[kind].usage & WRITES;
    bool for_call = kind == STEP_LOAD_GLOBAL && (instruction->argument & 1);
    NameStep *step = emit_popping(translator, kind, !loads);
    step->name = name_peek(translator, instruction);
    if (loads)
        step->step.target = for_call ? stack_push_temporary(translator) : result_target(translator);
    if (for_call) stack_push(translator, constant_source(FIXED_UNBOUND));
}

/* Attributes and items */

static void finish_attribute_load(Translator *translator, const Decoded *instruction,
                                  AttributeStep *load) {
    load->name = name_peek(translator, instruction);
    if (instruction->argument & 1) {
        load->step.target = stack_push_temporary(translator);
        load->step.right = stack_push_temporary(translator);
    } else {
        load->step.target = result_target(translator);
    }
}

static void load_attribute(Translator *translator, const Decoded *instruction) {
    StepKind kind = instruction->argument & 1 ? STEP_LOAD_METHOD : STEP_LOAD_ATTRIBUTE;
    finish_attribute_load(translator, instruction, emit_popping(translator, kind, 1));
}

static void load_super(Translator *translator, const Decoded *instruction) {
    Source items[3];
    pop_items(translator, items, COUNT_OF(items));
    SuperStep *load = emit_step(translator, STEP_LOAD_SUPER, NO_SOURCE, NO_TARGET);
    memcpy(load->items, items, sizeof items);
    load->attribute.step.variant = instruction->argument & 2 ? SUPER_HAS_ARGUMENTS : 0;
    finish_attribute_load(translator, instruction, &load->attribute);
}

static void store_attribute(Translator *translator, const Decoded *instruction) {
    Source owner = stack_pop(translator);
    AttributeStep *store =
        emit_step(translator, STEP_STORE_ATTRIBUTE, owner, stack_pop(translator));
    store->step.target = TARGET_DISCARD; /* for what a setter returns */
    store->name = name_peek(translator, instruction);
}

static void store_item(Translator *translator) {
    Source items[3];
    pop_items(translator, items, COUNT_OF(items));
    ((Step *)emit_step(translator, STEP_SET_ITEM, items[1], items[2]))->target = items[0];
}

static void build(Translator *translator, StepKind kind, int count) {
    ListStep *list = emit_list(translator, kind, count);
    pop_items(translator, list->items, count);
    emit_site(translator, list);
    list->step.target = result_target(translator);
}

static bool only_stores_follow(const Translator *translator, int count) {
    for (const Decoded *next = &translator->instructions[translator->next]; count--; next++)
        if (next->starts_block || next->opcode != OP_STORE_FAST ||
            translator->users[next->argument])
            return false;
    return true;
}

static ListStep *unpack(Translator *translator, int count) {
    ListStep *list = emit_list(translator, STEP_UNPACK, count);
    list->step.left = stack_pop(translator);
    emit_site(translator, list);
    if (!translator->watches && only_stores_follow(translator, count))
        for (int index = 0; index < count; index++)
            list->items[index] = fused_target(translator);
    else
        while (count > 0)
            list->items[--count] = stack_push_temporary(translator);
    return list;
}

static void unpack_starred(Translator *translator, uint32_t argument) {
    ListStep *list = unpack(translator, (int)opcode_pushes(OP_UNPACK_EX, argument));
    list->step.variant = UNPACK_STARRED;
    list->argument = argument & 0xFF;
}

/* Control flow */

static void jump(Translator *translator, StepKind kind, int destination) {
    stack_settle(translator, 0);
    emit_link(translator, emit_popping(translator, kind, 0), destination, translator->depth);
}

static void branch(Translator *translator, StepKind kind, int operands, unsigned variant,
                   int destination) {
    stack_settle(translator, operands);
    Step *step = emit_popping(translator, kind, operands);
    step->variant = (uint8_t)(variant | TEST_BRANCHES);
    emit_link(translator, step, destination, translator->depth);
}

static void branch_on_none(Translator *translator, unsigned variant, int destination) {
    branch(translator, STEP_TEST_IS, 1, variant, destination);
    Step *step = (Step *)(translator->steps + translator->steps_size - sizeof(JumpStep));
    step->right = constant_source(FIXED_NONE);
}

/* A test takes in the `not` and the conditional jump that follow it. */
static void test(Translator *translator, StepKind kind, int operands, unsigned variant) {
    if (!(variant & TEST_RAW)) {
        for (; following(translator, OP_UNARY_NOT); translator->next++)
            variant ^= TEST_NEGATED;
        const Decoded *unless = following(translator, OP_POP_JUMP_IF_FALSE);
        const Decoded *jump = unless ? unless : following(translator, OP_POP_JUMP_IF_TRUE);
        if (jump) {
            translator->next++;
            variant ^= unless ? TEST_NEGATED : 0;
            return branch(translator, kind, operands, variant, jump->destination);
        }
    }
    ((Step *)emit_producing(translator, kind, operands))->variant = (uint8_t)variant;
}

static void compare(Translator *translator, uint32_t argument) {
    unsigned variant = argument >> CMP_SHIFT | (argument & CMP_TO_BOOL ? 0 : TEST_RAW);
    test(translator, STEP_TEST_COMPARE, 2, variant);
}

static void for_iter(Translator *translator, int destination) {
    stack_settle(translator, 0);
    Step *step = emit_step(translator, STEP_FOR_ITER, stack_peek(translator, 1), NO_SOURCE);
    emit_link(translator, step, destination, translator->depth);
    step->target = result_target(translator);
}

static void send(Translator *translator, int destination) {
    stack_settle(translator, 1);
    Source sent = stack_pop(translator);
    Step *step = emit_step(translator, STEP_SEND, stack_peek(translator, 1), sent);
    step->target = stack_push_temporary(translator);
    emit_link(translator, step, destination, translator->depth);
}

/* No path may get past RETURN_GENERATOR in an ordinary frame: not by a jump, an exception or a
 * debugger. So nothing that follows has to ask what kind of frame it runs in. */
static void make_generator(Translator *translator) {
    const Decoded *instruction = &translator->instructions[translator->next - 1];
    bool is_first = !translator->makes_generator &&
                    translator->code->flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR);
    for (const Decoded *earlier = translator->instructions; earlier < instruction; earlier++)
        is_first &= earlier->destination < 0 && earlier->opcode != OP_RESUME &&
                    opcode_falls_through(earlier->opcode);
    if (!is_first ||
        (translator->catches.count && translator->catches.items[0].start <= instruction->offset))
        refuse(translator, "RETURN_GENERATOR is not at the start of a generator");
    translator->makes_generator = true;
    emit_producing(translator, STEP_MAKE_GENERATOR, 0);
}

static void yield(Translator *translator) {
    if (!translator->makes_generator) refuse(translator, "it yields outside a generator");
    Step *step = emit_popping(translator, STEP_YIELD, 1);
    const Decoded *resume = &translator->instructions[translator->next];
    if (resume->opcode == OP_RESUME && !resume->starts_block) {
        translator->next += !translator->watches;
        if ((resume->argument & RESUME_LOCATION_MASK) > RESUME_AFTER_YIELD && translator->depth)
            step->right = stack_peek(translator, 1);
        if (resume->argument & RESUME_OUTSIDE_TRY) step->variant = YIELD_UNGUARDED;
    }
    step->target = result_target(translator);
}

static void leave(Translator *translator, Source result) {
    if (translator->depth) refuse(translator, "it returns with values left on the stack");
    emit_step(translator, STEP_RETURN, result, NO_SOURCE);
}

static void reraise(Translator *translator, int distance) {
    Source exception = stack_pop(translator);
    emit_step(translator, STEP_RERAISE, exception,
              distance ? stack_peek(translator, distance) : NO_SOURCE);
}

/* Calls */

static Value pop_keywords(Translator *translator, int count) {
    Source source = stack_pop(translator);
    ssize_t index = (source - constant_source(FIXED_CONSTANT_COUNT)) / (ssize_t)sizeof(Value);
    Value names = (source & SOURCE_CONSTANT) && index >= 0
                      ? tuple_peek(translator->code->constants, index)
                      : NONE;
    if (!has_type(names, &tuple_type) || tuple_length(names) > count)
        refuse(translator, "CALL_KW lacks its constant tuple of names");
    for (index = 0; index < tuple_length(names); index++)
        if (!is_str(tuple_peek(names, index))) refuse(translator, "a keyword is not a string");
    return tuple_length(names) ? names : NULL;
}

static void call(Translator *translator, StepKind kind, int count, Value keywords) {
    ListStep *list = emit_list(translator, kind, count);
    list->keywords = keywords;
    pop_items(translator, list->items, count);
    Source self = stack_pop(translator);
    list->step.right = self == constant_source(FIXED_UNBOUND) ? NO_SOURCE : self;
    list->step.left = stack_pop(translator);
    emit_site(translator, list);
    list->step.target = result_target(translator);
}

/* Only a generator expression is called on the iterator that has just been made. */
static void call_positionally(Translator *translator, const Decoded *instruction) {
    const Decoded *consumer = following(translator, OP_CALL);
    size_t position = translator->steps_size;
    call(translator, STEP_CALL, (int)instruction->argument, NULL);
    Step *step = (Step *)(translator->steps + position);
    if (consumer && consumer->argument == 1 && !instruction->argument &&
        !instruction->starts_block && instruction[-1].opcode == OP_GET_ITER &&
        step->left & step->right & SOURCE_OWNED)
        step->variant = CALL_MAY_FEED;
}

static bool translate_stack_movement(Translator *translator, const Decoded *instruction) {
    uint32_t argument = instruction->argument;
    switch (instruction->opcode) {
    case OP_LOAD_CONST:
        stack_push(translator, constant_source(FIXED_CONSTANT_COUNT + argument));
        break;
    case OP_PUSH_NULL: stack_push(translator, constant_source(FIXED_UNBOUND)); break;
    case OP_LOAD_ASSERTION_ERROR:
        stack_push(translator, constant_source(FIXED_ASSERTION_ERROR));
        break;
    case OP_COPY:
    case OP_SWAP:
        if (!argument) refuse(translator, "COPY or SWAP names no slot");
        if (instruction->opcode == OP_SWAP)
            stack_swap(translator, (int)argument);
        else
            stack_push(translator, stack_peek(translator, (int)argument));
        break;
    case OP_END_SEND: stack_swap(translator, 2); __attribute__((fallthrough));
    case OP_POP_TOP:
    case OP_END_FOR: drop(translator); break;
    default: return false;
    }
    return true;
}

static bool translate_variable_access(Translator *translator, const Decoded *instruction) {
    uint32_t argument = instruction->argument;
    switch (instruction->opcode) {
    case OP_LOAD_FAST_CHECK:
        emit_step(translator, STEP_CHECK_BOUND, register_place((int)argument), NO_SOURCE);
        __attribute__((fallthrough));
    case OP_LOAD_FAST: stack_push(translator, register_place((int)argument)); break;
    case OP_LOAD_FAST_AND_CLEAR:
        stack_push(translator, register_place((int)argument));
        clear_variable(translator, argument);
        break;
    case OP_STORE_FAST: store_variable(translator, argument); break;
    case OP_DELETE_FAST:
        emit_step(translator, STEP_CHECK_BOUND, register_place((int)argument), NO_SOURCE);
        clear_variable(translator, argument);
        break;
    case OP_MAKE_CELL: make_cell(translator, argument); break;
    case OP_COPY_FREE_VARS: load_closure(translator, (int)argument); break;
    case OP_LOAD_DEREF: {
        Step *step =
            emit_step(translator, STEP_LOAD_CELL, register_place((int)argument), NO_SOURCE);
        step->target = result_target(translator);
        break;
    }
    case OP_STORE_DEREF:
        emit_step(translator, STEP_STORE_CELL, register_place((int)argument),
                  stack_pop(translator));
        break;
    case OP_LOAD_GLOBAL: access_name(translator, instruction, STEP_LOAD_GLOBAL); break;
    case OP_STORE_GLOBAL: access_name(translator, instruction, STEP_STORE_GLOBAL); break;
    case OP_LOAD_NAME: access_name(translator, instruction, STEP_LOAD_NAME); break;
    case OP_STORE_NAME: access_name(translator, instruction, STEP_STORE_NAME); break;
    default: return false;
    }
    return true;
}

static bool translate_computation(Translator *translator, const Decoded *instruction) {
    int argument = (int)instruction->argument;
    switch (instruction->opcode) {
    case OP_LOAD_ATTR: load_attribute(translator, instruction); break;
    case OP_LOAD_SUPER_ATTR: load_super(translator, instruction); break;
    case OP_STORE_ATTR: store_attribute(translator, instruction); break;
    case OP_BINARY_SUBSCR: emit_producing(translator, STEP_GET_ITEM, 2); break;
    case OP_STORE_SUBSCR: store_item(translator); break;
    case OP_BINARY_OP:
        ((Step *)emit_producing(translator, STEP_BINARY, 2))->variant = (uint8_t)argument;
        break;
    case OP_UNARY_NEGATIVE:
        ((Step *)emit_producing(translator, STEP_UNARY, 1))->variant = UNARY_NEGATE;
        break;
    case OP_UNARY_INVERT:
        ((Step *)emit_producing(translator, STEP_UNARY, 1))->variant = UNARY_INVERT;
        break;
    case OP_TO_BOOL: test(translator, STEP_TEST_TRUTH, 1, 0); break;
    case OP_UNARY_NOT: test(translator, STEP_TEST_TRUTH, 1, TEST_NEGATED); break;
    case OP_IS_OP: test(translator, STEP_TEST_IS, 2, argument ? TEST_NEGATED : 0); break;
    case OP_CONTAINS_OP:
        test(translator, STEP_TEST_CONTAINS, 2, argument ? TEST_NEGATED : 0);
        break;
    case OP_COMPARE_OP: compare(translator, instruction->argument); break;
    case OP_BUILD_TUPLE: build(translator, STEP_BUILD_TUPLE, argument); break;
    case OP_BUILD_LIST: build(translator, STEP_BUILD_LIST, argument); break;
    case OP_LIST_APPEND: {
        if (!argument) refuse(translator, "LIST_APPEND names no list");
        Source item = stack_pop(translator);
        emit_step(translator, STEP_APPEND, stack_peek(translator, argument), item);
        break;
    }
    case OP_UNPACK_SEQUENCE: unpack(translator, argument); break;
    case OP_UNPACK_EX: unpack_starred(translator, instruction->argument); break;
    case OP_GET_ITER: emit_producing(translator, STEP_GET_ITER, 1); break;
    case OP_CALL: call_positionally(translator, instruction); break;
    case OP_CALL_KW:
        call(translator, STEP_CALL, argument, pop_keywords(translator, argument));
        break;
    case OP_CALL_FUNCTION_EX: call(translator, STEP_CALL_UNPACKED, 1 + (argument & 1), NULL); break;
    default: return false;
    }
    return true;
}

static bool translate_control(Translator *translator, const Decoded *instruction) {
    int argument = (int)instruction->argument, destination = instruction->destination;
    switch (instruction->opcode) {
    case OP_RESUME:
        if ((argument & RESUME_LOCATION_MASK) == RESUME_AT_START)
            emit_popping(translator, STEP_ENTER, 0);
        break;
    case OP_JUMP_FORWARD:
    case OP_JUMP_BACKWARD_NO_INTERRUPT: jump(translator, STEP_JUMP, destination); break;
    case OP_JUMP_BACKWARD: jump(translator, STEP_LOOP, destination); break;
    case OP_POP_JUMP_IF_TRUE: branch(translator, STEP_TEST_TRUTH, 1, 0, destination); break;
    case OP_POP_JUMP_IF_FALSE:
        branch(translator, STEP_TEST_TRUTH, 1, TEST_NEGATED, destination);
        break;
    case OP_POP_JUMP_IF_NONE: branch_on_none(translator, 0, destination); break;
    case OP_POP_JUMP_IF_NOT_NONE: branch_on_none(translator, TEST_NEGATED, destination); break;
    case OP_FOR_ITER: for_iter(translator, destination); break;
    case OP_SEND: send(translator, destination); break;
    case OP_YIELD_VALUE: yield(translator); break;
    case OP_RETURN_GENERATOR: make_generator(translator); break;
    case OP_RETURN_VALUE: leave(translator, stack_pop(translator)); break;
    case OP_RETURN_CONST:
        leave(translator, constant_source(FIXED_CONSTANT_COUNT + instruction->argument));
        break;
    case OP_RAISE_VARARGS: emit_popping(translator, STEP_RAISE, argument); break;
    case OP_RERAISE: reraise(translator, argument); break;
    default: return false;
    }
    translator->reachable = opcode_falls_through(instruction->opcode);
    return true;
}

void translate_instruction(Translator *translator, const Decoded *instruction) {
    if (opcode_pops(instruction->opcode, instruction->argument) > translator->depth)
        refuse(translator, "%s finds too few values", OPCODE_INFO[instruction->opcode].name);
    if (!translate_stack_movement(translator, instruction) &&
        !translate_variable_access(translator, instruction) &&
        !translate_computation(translator, instruction) &&
        !translate_control(translator, instruction))
        translate_application(translator, instruction);
}
