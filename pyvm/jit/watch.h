/* What compiled code assumes will not change: classes, functions and the names of modules.
 * A unit is discarded before any of its assumptions stops holding. */
#pragma once

#include "pyvm/jit/unit.h"

/* Installs the object model's hooks. */
void watch_start(void);

/* The class's version, by which it can be found until it changes or dies; 0 if it has none. */
uint32_t watch_type(Type *type);
Type *watched_type(uint32_t version);
/* Whether this is an exact dict, on which units can now depend until it dies. */
bool watch_namespace(Value dict);

/* These are false if the assumption cannot be made. */
bool depend_on_type(Unit *unit, Type *type);
/* That its code and defaults stay. */
bool depend_on_function(Unit *unit, Function *function);
/* That the name keeps its value, or stays absent. A name that has changed once is not trusted. */
bool depend_on_name(Unit *unit, Value namespace, Value name);
/* That the namespace lives on. */
bool depend_on_namespace(Unit *unit, Value namespace);
/* Declares that a name changes, so that code may store to it unannounced. False if some unit
 * depends on it still. */
bool watch_give_up_name(Value namespace, Value name);

void watch_forget(Unit *unit);
