/* liblzma's filter chains, read from Python's dicts, and its errors. */
#pragma once

#include <lzma.h>

#include "pyvm/objects/api.h"

typedef union FilterOptions {
    lzma_options_lzma lzma;
    lzma_options_delta delta;
    lzma_options_bcj branch;
} FilterOptions;

/* The filters point into `options`, and end with LZMA_VLI_UNKNOWN. */
typedef struct FilterChain {
    lzma_filter filters[LZMA_FILTERS_MAX + 1];
    FilterOptions options[LZMA_FILTERS_MAX];
} FilterChain;

extern Type *lzma_error;

/* Raises unless the status is a good one. */
MUST_USE bool lzma_check_status(lzma_ret status);
MUST_USE bool lzma_read_uint32(Value value, uint32_t *number);
MUST_USE bool lzma_load_preset(lzma_options_lzma *options, uint32_t preset);
MUST_USE bool filter_chain_read(FilterChain *chain, Value specifiers);

Value filter_encode_properties(Value module, const Arg *args);
Value filter_decode_properties(Value module, const Arg *args);
