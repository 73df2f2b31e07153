/* Stand-ins. One that has no target behaves as a plain object. */
#include "pyvm/runtime/import/stand_in.h"

#include "pyvm/objects/api.h"

static const StandInType *type_of_stand_in(Value self) {
    return (const StandInType *)as_object(self)->type;
}

Value stand_in_new_steal(StandInType *type, Value details) {
    StandIn *self = details ? object_new(&type->type) : NULL;
    if (self)
        self->details = details;
    else
        release(details);
    return as_value(self);
}

bool is_stand_in(Value value) {
    return type_of(value)->repr == stand_in_repr;
}

Value stand_in_target_peek(Value self) {
    StandIn *stand_in = (StandIn *)self;
    if (stand_in->target || !stand_in->details) return stand_in->target;
    OWNED Value target = type_of_stand_in(self)->resolve(stand_in->details);
    /* Resolving one can resolve others, this one among them. */
    if (!stand_in->target) stand_in->target = take(&target);
    return error_pending() ? NULL : stand_in->target;
}

bool stand_in_settle(Value *variable) {
    if (!is_stand_in(*variable)) return true;
    Value target = stand_in_target_peek(*variable);
    if (target) replace(variable, target);
    return !error_pending();
}

Value stand_in_repr(Value self) {
    Value target = stand_in_target_peek(self);
    if (target) return value_repr(target);
    return error_pending() ? FAILURE : str_printf("<%T object at %p>", self, self);
}

int64_t stand_in_hash(Value self) {
    Value target = stand_in_target_peek(self);
    return target ? value_hash(target) : error_pending() ? -1 : object_hash(self);
}

Value stand_in_compare(Value self, Value other, Relation relation) {
    Value target = stand_in_target_peek(self);
    if (target) return value_compare(target, other, relation);
    return error_pending() ? FAILURE : NOT_IMPLEMENTED;
}

Value stand_in_call(Value self, const Call *call) {
    Value target = stand_in_target_peek(self);
    if (target) return value_call(target, call);
    if (error_pending()) return FAILURE;
    return raise_error(RuntimeError, "this object needs the standard library, which is missing");
}

Value stand_in_get_attribute(Value self, Value name) {
    const StandIn *stand_in = (StandIn *)self;
    if (!stand_in->target && stand_in->details && type_of_stand_in(self)->known_attribute) {
        Value known = type_of_stand_in(self)->known_attribute(stand_in->details, name);
        if (known || error_pending()) return known;
    }
    Value target = stand_in_target_peek(self);
    if (target) return value_get_attribute(target, name);
    return error_pending() ? FAILURE : object_get_attribute(self, name);
}

bool stand_in_set_attribute(Value self, Value name, Value value) {
    Value target = stand_in_target_peek(self);
    if (!target) return !error_pending() && object_set_attribute(self, name, value);
    return value_set_attribute(target, name, value);
}
