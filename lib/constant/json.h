/* Constants in JSON, in spellings that survive jq. Beside those of the AST there are
 * {"tuple":[...]} and {"frozenset":[...]}. Code is not handled here. */
#pragma once

#include "lib/constant/constant.h"
#include "lib/json/reader.h"
#include "lib/json/writer.h"

void constant_write_json(JsonWriter *writer, const Constant *constant);

/* Returns NULL with an error. The result is in `diagnostics->arena`, and may point into `value`. */
const Constant *constant_from_json(const json_t *value, const JsonPath *path,
                                   Diagnostics *diagnostics);
