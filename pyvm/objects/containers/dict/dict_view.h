/* The live views that a dict's keys(), values() and items() return. */
#pragma once

#include "pyvm/objects/containers/dict/dict.h"

typedef struct DictView {
    Object header;
    Value dict;
} DictView;

extern Type dict_keys_type, dict_values_type, dict_items_type;

/* `type` is one of the three, or a built-in subclass. */
Value dict_view_new(Type *type, Value dict);
