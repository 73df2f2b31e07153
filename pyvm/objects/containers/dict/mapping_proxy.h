/* mappingproxy: a read-only view of a mapping, such as a class's __dict__. */
#pragma once

#include "pyvm/objects/core/type.h"

typedef struct MappingProxy {
    Object header;
    Value mapping;
} MappingProxy;

extern Type mapping_proxy_type;

Value mapping_proxy_new(Value mapping);
