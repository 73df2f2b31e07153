/* The classes of the _collections module. */
#pragma once

#include "pyvm/objects/core/type.h"

extern Type deque_type, deque_iterator_type, deque_reverse_iterator_type;
extern Type default_dict_type, ordered_dict_type;
