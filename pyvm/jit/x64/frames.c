/* The ways into a unit, and the ways out that need no table.
 *
 * Every unit is a handler, which takes over a frame. One that starts a function is also a
 * CallEntry, which pushes a frame with no more in it than leaving needs. */
#include "pyvm/jit/helpers.h"
#include "pyvm/jit/tiers.h"
#include "pyvm/jit/x64/generator.h"

static const uint8_t saved_registers[] = {RBX, R12, R13, R14, R15};

/* Both ways out end outside the unit, which may be gone by the time they return. */
extern uint8_t machine_leave_point[];

#ifdef __x86_64__
const bool machine_is_supported = true;

_Static_assert(ACTIVATION_OFFSET == -328, "the stubs below spell this out");
__asm__(".pushsection .text\n"
        ".globl machine_leave_point, machine_resume_point\n"
        "machine_leave_point:\n"
        "    lea -328(%rbp), %rdi\n"
        "    mov %rdx, %rsi\n"
        "    call jit_leave\n"
        "    jmp 1f\n"
        "machine_resume_point:\n"
        "    lea -328(%rbp), %rdi\n"
        "    mov %rax, %rsi\n"
        "    call jit_resume\n"
        "1:  lea -40(%rbp), %rsp\n"
        "    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "    ret\n"
        ".popsection");
#else
const bool machine_is_supported = false;
uint8_t machine_leave_point[1], machine_resume_point[1];
#endif

uint8_t **machine_return_address(Activation *activation) {
    return (uint8_t **)((char *)activation - activation->unit->stack_size) - 1;
}

/* These two are for while RAX holds the thread and RBX the frame. */
#define THREAD(field) memory(RAX, offsetof(Thread, field))
#define FRAME(field) memory(RBX, offsetof(Frame, field))

static void load_thread(Buffer *code) {
    x64_load(code, RAX, x64_absolute(code, &current_thread, RAX));
}

/* Compiled code recurses in C, so it stands back while that stack is low. Inlined calls are not
 * counted one by one, so it also does where they could reach the recursion limit. */
static void check_room(Buffer *code, int frames, Label *refusal) {
    load_thread(code);
    x64_op(code, X64_LEA, RCX, memory(RSP, -JIT_STACK_MARGIN));
    x64_op(code, X64_CMP, RCX, THREAD(c_stack_limit));
    x64_jump(code, FLAGS_BELOW, refusal);
    if (!frames) return;
    x64_immediate(code, X64_CMP & ~WIDE, THREAD(calls_left), frames);
    x64_jump(code, FLAGS_LESS, refusal);
}

static void open_activation(Generator64 *generator, int frame_register) {
    Buffer *code = &generator->code;
    x64_push(code, RBP);
    x64_move(code, RBP, RSP);
    for (size_t index = 0; index < COUNT_OF(saved_registers); index++)
        x64_push(code, saved_registers[index]);
    x64_immediate(code, X64_SUB, direct(RSP),
                  (int32_t)(sizeof(Activation) + generator->unit->stack_size));
    x64_move(code, RBX, frame_register);
    x64_store(code, activation_field(offsetof(Activation, thread)), RAX);
    x64_store(code, activation_field(offsetof(Activation, frame)), RBX);
    x64_constant(code, RCX, (uintptr_t)generator->unit);
    x64_store(code, activation_field(offsetof(Activation, unit)), RCX);
    x64_op(code, X64_LEA, RCX, activation_field(0));
    x64_store(code, FRAME(activation), RCX);
}

static void close_activation(Buffer *code) {
    x64_op(code, X64_LEA, RSP, memory(RBP, -SAVED_BYTES));
    for (size_t index = COUNT_OF(saved_registers); index--;)
        x64_pop(code, saved_registers[index]);
    x64_pop(code, RBP);
}

/* A frame that Python code can see is left to the interpreter. */
static void emit_handler_entry(Generator64 *generator) {
    Buffer *code = &generator->code;
    check_room(code, generator->graph->inline_depth, &generator->handler_refusal);
    x64_immediate(code, X64_CMP, memory(RDI, offsetof(Frame, object)), 0);
    x64_jump(code, FLAGS_NOT_EQUAL, &generator->handler_refusal);
    open_activation(generator, RDI);
    x64_immediate(code, X64_OR, FRAME(flags), FRAME_COMPILED);
}

static void push_frame(Generator64 *generator) {
    Buffer *code = &generator->code;
    Routine *routine = generator->unit->routine;
    x64_load(code, R8, THREAD(stack_top));
    x64_op(code, X64_LEA, RDX, memory(R8, routine->frame_size));
    x64_op(code, X64_CMP, RDX, THREAD(stack_limit));
    x64_jump(code, FLAGS_ABOVE, &generator->call_refusal);
    x64_store(code, THREAD(stack_top), RDX);
    x64_immediate(code, X64_SUB & ~WIDE, THREAD(calls_left), 1);
    open_activation(generator, R8);
    x64_load(code, RCX, THREAD(frame));
    x64_store(code, FRAME(previous), RCX);
    x64_constant(code, RCX, (uintptr_t)routine);
    x64_store(code, FRAME(routine), RCX);
    x64_store(code, FRAME(function), RDI);
    x64_store_immediate(code, FRAME(flags), FRAME_FROM_C | FRAME_COMPILED | FRAME_BARE);
    x64_store(code, THREAD(frame), RBX);
}

static void emit_call_entry(Generator64 *generator) {
    Buffer *code = &generator->code;
    generator->unit->call_offset = code->length;
    check_room(code, generator->graph->inline_depth + 1, &generator->call_refusal);
    push_frame(generator);
    for (int index = 0; index < code_parameter_count(generator->unit->routine->code); index++) {
        x64_load(code, RCX, memory(RSI, index * (int64_t)sizeof(Value)));
        x64_store(code, memory(RBX, register_place(index)), RCX);
    }
}

void emit_entries(Generator64 *generator) {
    emit_handler_entry(generator);
    if (!unit_takes_calls(generator->unit)) return;
    Label body = NEW_LABEL;
    x64_jump(&generator->code, FLAGS_ALWAYS, &body);
    emit_call_entry(generator);
    x64_bind(&generator->code, &body);
}

/* The result is in RDX. Goes on only if the frame is not one that the call entry pushed. */
static void return_to_call(Buffer *code) {
    Label is_whole = NEW_LABEL;
    x64_test_immediate(code, FRAME(flags), FRAME_BARE);
    x64_jump(code, FLAGS_EQUAL, &is_whole);
    load_thread(code);
    x64_load(code, RCX, FRAME(previous));
    x64_store(code, THREAD(frame), RCX);
    x64_store(code, THREAD(stack_top), RBX);
    x64_immediate(code, X64_ADD & ~WIDE, THREAD(calls_left), 1);
    x64_move(code, RAX, RDX);
    close_activation(code);
    x64_return(code);
    x64_bind(code, &is_whole);
}

void emit_hand_off(Generator64 *generator, const HandOff *hand_off) {
    Buffer *code = &generator->code;
    if (!hand_off->places && unit_takes_calls(generator->unit)) return_to_call(code);
    x64_immediate(code, X64_AND, FRAME(flags), ~FRAME_COMPILED);
    x64_move(code, RDI, RBX);
    x64_constant(code, RSI, (uintptr_t)hand_off->step);
    close_activation(code);
    x64_go(code, INDIRECT_JUMP, hand_off->handler);
}

void transfer_registers(Buffer *code, uint32_t registers, bool stores) {
    for (; registers; registers &= registers - 1) {
        int number = __builtin_ctz(registers);
        Operand place =
            activation_field(offsetof(Activation, registers) + sizeof(uint64_t) * (size_t)number);
        if (stores)
            x64_store(code, place, number);
        else
            x64_load(code, number, place);
    }
}

void emit_ways_out(Generator64 *generator) {
    Buffer *code = &generator->code;
    x64_bind(code, &generator->leave);
    transfer_registers(code, generator->used_registers, true);
    x64_go(code, INDIRECT_JUMP, machine_leave_point);
    x64_bind(code, &generator->handler_refusal);
    x64_go(code, INDIRECT_JUMP, (const void *)tiers_refuse_entry);
    if (!unit_takes_calls(generator->unit)) return;
    x64_bind(code, &generator->call_refusal);
    x64_go(code, INDIRECT_JUMP, (const void *)jit_enter);
}
