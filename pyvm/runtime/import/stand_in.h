/* Stand-ins hold the place of objects that only library code can make, such as a module's spec, so
 * that a program which never looks at them never pays for them. The first use of one makes its
 * target, and every use is passed on to that. */
#pragma once

#include "pyvm/objects/core/type.h"

typedef struct StandIn {
    Object header;
    Value details, target;
} StandIn;

typedef struct StandInType {
    Type type;
    /* Makes the target. NULL with nothing raised if there is no library to make it. */
    Value (*resolve)(Value details);
    /* Optional: an attribute that is known without the target, or NULL. */
    Value (*known_attribute)(Value details, Value name);
} StandInType;

/* NULL details mean that making them failed. */
Value stand_in_new_steal(StandInType *type, Value details);
bool is_stand_in(Value value);
/* NULL on failure, or with nothing raised if it cannot be made. */
Value stand_in_target_peek(Value self);
/* If a variable holds a stand-in, puts its target there. */
MUST_USE bool stand_in_settle(Value *variable);

/* `call_` is `stand_in_call`, or NULL if the target is not callable. */
#define DEFINE_STAND_IN(variable, name_, call_, ...)                                               \
    static StandInType variable = {                                                                \
        {TYPE_HEADER(name_), .flags = TYPE_COLLECTED, .size = sizeof(StandIn),                     \
         .references = FIELDS(StandIn, details, target), .repr = stand_in_repr,                    \
         .hash = stand_in_hash, .compare = stand_in_compare, .call = (call_),                      \
         .get_attribute = stand_in_get_attribute, .set_attribute = stand_in_set_attribute},        \
        __VA_ARGS__};                                                                              \
    REGISTER_TYPE(variable, &(variable).type)

/* For the macro above. */
Value stand_in_repr(Value self);
int64_t stand_in_hash(Value self);
Value stand_in_compare(Value self, Value other, Relation relation);
Value stand_in_call(Value self, const Call *call);
Value stand_in_get_attribute(Value self, Value name);
bool stand_in_set_attribute(Value self, Value name, Value value);
