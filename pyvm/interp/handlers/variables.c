/* Moves, cells, globals and names. */
#include "pyvm/interp/handlers/forms.h"
#include "pyvm/interp/operations/operations.h"

#define MOVE_FORMS(X, name) RESULT_FORMS(X, name, constant, any) LEFT_AND_TARGET_FORMS(X, name)

HANDLER_WITH_FORMS(move_quickly, MOVE_FORMS) {
    return deliver(frame, step, NEXT(Step, step), operands.target,
                   source_take(frame, operands.left));
}

Step *run_move(Frame *frame, Step *step) {
    specialise(step, move_quickly_for(step));
    return produce(frame, step, source_take(frame, step->left));
}

Step *run_check_bound(Frame *frame, Step *step) {
    if (*frame_place(frame, step->left) != UNBOUND) return step_after(step);
    raise_unbound(frame, place_register(step->left));
    return &failure_step;
}

/* Cells */

HANDLER_WITH_FORMS(load_cell_quickly, TARGET_FORMS) {
    Value cell = *(Value *)((char *)frame + operands.left);
    if (UNLIKELY(!has_type(cell, &cell_type) || !as_cell(cell)->contents))
        return handle_load_cell(frame, step);
    return deliver(frame, step, NEXT(Step, step), operands.target, retain(as_cell(cell)->contents));
}

Step *run_load_cell(Frame *frame, Step *step) {
    Value cell = source_peek(frame, step->left);
    if (!has_type(cell, &cell_type)) return produce(frame, step, raise_bad_operand("a cell", cell));
    specialise(step, load_cell_quickly_for(step));
    Value contents = as_cell(cell)->contents;
    return produce(frame, step,
                   contents ? retain(contents) : raise_unbound(frame, place_register(step->left)));
}

Step *run_store_cell(Frame *frame, Step *step) {
    Value cell = source_peek(frame, step->left);
    if (!has_type(cell, &cell_type))
        return conclude_effect(frame, step, raise_bad_operand("a cell", cell));
    replace_steal(&as_cell(cell)->contents, source_take(frame, step->right));
    return step_after(step);
}

Step *run_make_cell(Frame *frame, Step *step) {
    Value contents = source_peek(frame, step->left);
    return produce(frame, step, cell_new_steal(contents == UNBOUND ? NULL : retain(contents)));
}

Step *run_load_closure(Frame *frame, Step *step) {
    const ListStep *list = (ListStep *)step;
    for (int index = 0; index < list->count; index++) {
        Value closure = frame->function->closure;
        if (UNLIKELY(!closure || tuple_length(closure) < list->count))
            return produce(frame, step, raise_bad_operand("a closure", closure ? closure : NONE));
        target_store_steal(frame, list->items[index], retain(tuple_peek(closure, index)));
    }
    return step_after(step);
}

/* Globals. A name's entry stays in place until its dict gains or loses a key. */

static ALWAYS_INLINE bool remembers(const Step *step, int index, Value dict) {
    return as_dict(dict)->version == ((const NameStep *)step)->versions[index];
}

static ALWAYS_INLINE Step *load_entry(Frame *frame, Step *step, Operands operands) {
    return deliver(frame, step, NEXT(NameStep, step), operands.target,
                   retain(((NameStep *)step)->entry->value));
}

static ALWAYS_INLINE Step *store_entry(Frame *frame, Step *step) {
    DictEntry *entry = ((NameStep *)step)->entry;
    Value old = entry->value;
    entry->value = source_take(frame, step->left);
    return release_and_dispatch(frame, step, NEXT(NameStep, step), old);
}

static ALWAYS_INLINE bool remembers_builtin(const Frame *frame, const Step *step) {
    Value builtins = frame->function->builtins;
    return has_type(builtins, &dict_type) && remembers(step, 1, builtins);
}

static ALWAYS_INLINE bool is_module_level(const Frame *frame) {
    return frame->namespace == frame->function->globals;
}

HANDLER_WITH_FORMS(load_known_global, TARGET_FORMS) {
    if (UNLIKELY(!remembers(step, 0, frame->function->globals)))
        return handle_load_global(frame, step);
    return load_entry(frame, step, operands);
}

HANDLER_WITH_FORMS(load_known_builtin, TARGET_FORMS) {
    if (UNLIKELY(!remembers(step, 0, frame->function->globals) || !remembers_builtin(frame, step)))
        return handle_load_global(frame, step);
    return load_entry(frame, step, operands);
}

HANDLER_WITH_FORMS(load_known_name, TARGET_FORMS) {
    if (UNLIKELY(!is_module_level(frame) || !remembers(step, 0, frame->namespace) ||
                 (((NameStep *)step)->versions[1] && !remembers_builtin(frame, step))))
        return handle_load_name(frame, step);
    return load_entry(frame, step, operands);
}

/* The store that made the cache was announced, so compiled code does not depend on the value. */
static ALWAYS_INLINE bool can_store_entry(const Frame *frame, const Step *step) {
    return remembers(step, 0, frame->function->globals);
}

static Step *store_known_global(Frame *frame, Step *step) {
    if (UNLIKELY(!can_store_entry(frame, step))) return handle_store_global(frame, step);
    return store_entry(frame, step);
}

static Step *store_known_name(Frame *frame, Step *step) {
    if (UNLIKELY(!is_module_level(frame) || !can_store_entry(frame, step)))
        return handle_store_name(frame, step);
    return store_entry(frame, step);
}

/* Finds the step's name in the globals, or else maybe the built-ins, and notes where. */
static bool remember(const Frame *frame, NameStep *step, bool try_builtins) {
    Value globals = frame->function->globals, builtins = frame->function->builtins;
    if (!has_type(globals, &dict_type)) return false;
    uint32_t builtins_version = 0;
    DictEntry *entry = dict_find_name(globals, step->name);
    if (!entry && try_builtins && has_type(builtins, &dict_type) &&
        (builtins_version = dict_version(builtins)))
        entry = dict_find_name(builtins, step->name);
    if (!entry || !dict_version(globals)) return false;
    step->entry = entry;
    step->versions[0] = as_dict(globals)->version;
    step->versions[1] = builtins_version;
    return true;
}

Step *run_load_global(Frame *frame, Step *step) {
    NameStep *load = (NameStep *)step;
    if (!remember(frame, load, true))
        return produce(frame, step, frame_load_global(frame, load->name));
    specialise(step,
               load->versions[1] ? load_known_builtin_for(step) : load_known_global_for(step));
    return produce(frame, step, retain(load->entry->value));
}

Step *run_store_global(Frame *frame, Step *step) {
    NameStep *store = (NameStep *)step;
    if (remember(frame, store, false)) specialise(step, store_known_global);
    Value value = source_peek(frame, step->left);
    return conclude_effect(frame, step, dict_set(frame->function->globals, store->name, value));
}

Step *run_load_name(Frame *frame, Step *step) {
    NameStep *load = (NameStep *)step;
    if (!is_module_level(frame) || !remember(frame, load, true))
        return produce(frame, step, frame_load_name(frame, frame->namespace, load->name));
    specialise(step, load_known_name_for(step));
    return produce(frame, step, retain(load->entry->value));
}

Step *run_store_name(Frame *frame, Step *step) {
    NameStep *store = (NameStep *)step;
    Value namespace = frame->namespace, value = source_peek(frame, step->left);
    if (!namespace)
        return conclude_effect(
            frame, step, raise_error(SystemError, "no locals found when storing %R", store->name));
    /* Most of these run once, to define a new name, so the first run looks for nothing. */
    if (step->variant && is_module_level(frame) && remember(frame, store, false))
        specialise(step, store_known_name);
    step->variant = 1;
    return conclude_effect(frame, step,
                           has_type(namespace, &dict_type)
                               ? dict_set(namespace, store->name, value)
                               : value_set_item(namespace, store->name, value));
}
