/* Filter specifiers: dicts with an "id" and that filter's options. */
#include "pyvm/modules/optional/_lzma/filters.h"

#include <stdlib.h>

/* Each is 32 bits wide. */
typedef struct Option {
    const char *name;
    size_t offset;
} Option;

#define OPTION(kind, name)                                                                         \
    { #name, offsetof(FilterOptions, kind.name) }

static const Option lzma_options[] = {
    OPTION(lzma, dict_size), OPTION(lzma, lc),    OPTION(lzma, lp),
    OPTION(lzma, pb),        OPTION(lzma, mode),  OPTION(lzma, nice_len),
    OPTION(lzma, mf),        OPTION(lzma, depth), {0},
};
static const Option delta_options[] = {OPTION(delta, dist), {0}};
static const Option branch_options[] = {OPTION(branch, start_offset), {0}};

bool lzma_read_uint32(Value value, uint32_t *number) {
    uint64_t wide;
    if (!value_to_uint64(value, &wide)) return false;
    *number = (uint32_t)wide;
    return wide == *number || raise_error(OverflowError, "Value too large for uint32_t type");
}

bool lzma_load_preset(lzma_options_lzma *options, uint32_t preset) {
    return !lzma_lzma_preset(options, preset) ||
           raise_error(lzma_error, "Invalid compression preset: %u", preset);
}

static bool is_branch_filter(lzma_vli id) {
    return id >= LZMA_FILTER_X86 && id <= LZMA_FILTER_SPARC;
}

/* `known_count` is how many keys have been read already. Any that is not known is refused. */
static bool read_options(Value specifier, FilterOptions *options, const Option *option,
                         ssize_t known_count, const char *kind) {
    bool is_valid = is_dict(specifier);
    for (; is_valid && option->name; option++) {
        OWNED Value name = str_from(option->name);
        OWNED Value value = name ? retain_optional(dict_peek_name(specifier, name)) : NULL;
        known_count += value != NULL;
        is_valid =
            name && (!value || lzma_read_uint32(value, (void *)((char *)options + option->offset)));
    }
    if (is_valid && known_count == dict_length(specifier)) return true;
    return raise_error(ValueError, "Invalid filter specifier for %s filter", kind);
}

static bool read_lzma_options(Value specifier, FilterOptions *options) {
    OWNED Value given = NULL;
    uint32_t preset = LZMA_PRESET_DEFAULT;
    if (value_find_item(specifier, NAME(preset), &given) < 0) return false;
    return (!given || lzma_read_uint32(given, &preset)) &&
           lzma_load_preset(&options->lzma, preset) &&
           read_options(specifier, options, lzma_options, given ? 2 : 1, "LZMA");
}

static bool read_filter(Value specifier, lzma_filter *filter, FilterOptions *options) {
    if (!value_is_mapping(specifier))
        return raise_error(TypeError, "Filter specifier must be a dict or dict-like object");
    OWNED Value id = NULL;
    if (value_find_item(specifier, NAME(id), &id) < 0) return false;
    if (!id) return raise_error(ValueError, "Filter specifier must have an \"id\" entry");
    if (!value_to_uint64(id, &filter->id)) return false;
    filter->options = memset(options, 0, sizeof *options);
    if (filter->id == LZMA_FILTER_LZMA1 || filter->id == LZMA_FILTER_LZMA2)
        return read_lzma_options(specifier, options);
    if (is_branch_filter(filter->id))
        return read_options(specifier, options, branch_options, 1, "BCJ");
    if (filter->id != LZMA_FILTER_DELTA)
        return raise_error(ValueError, "Invalid filter ID: %lu", filter->id);
    options->delta.dist = 1;
    return read_options(specifier, options, delta_options, 1, "delta");
}

bool filter_chain_read(FilterChain *chain, Value specifiers) {
    if (!value_is_sequence(specifiers))
        return raise_error(TypeError, "%T is not a sequence", specifiers);
    ssize_t count = value_length(specifiers);
    if (count < 0) return false;
    if (count > LZMA_FILTERS_MAX)
        return raise_error(ValueError, "Too many filters - liblzma supports a maximum of %d",
                           LZMA_FILTERS_MAX);
    for (ssize_t index = 0; index < count; index++) {
        OWNED Value specifier = value_get_item(specifiers, small_int(index));
        if (!specifier || !read_filter(specifier, &chain->filters[index], &chain->options[index]))
            return false;
    }
    chain->filters[count].id = LZMA_VLI_UNKNOWN;
    return true;
}

Value filter_encode_properties(Value module, const Arg *args) {
    lzma_filter filter = {0};
    FilterOptions options;
    uint32_t size;
    if (!read_filter(args[0].value, &filter, &options) ||
        !lzma_check_status(lzma_properties_size(&size, &filter)))
        return FAILURE;
    OWNED Value encoded = bytes_new(size);
    if (!encoded || !lzma_check_status(lzma_properties_encode(&filter, as_bytes(encoded)->data)))
        return FAILURE;
    return take(&encoded);
}

static Value describe_filter(lzma_vli id, const FilterOptions *options) {
    if (!options) return value_build("{su}", "id", id);
    const lzma_options_lzma *lzma = &options->lzma;
    if (id == LZMA_FILTER_LZMA1)
        return value_build("{susisisisu}", "id", id, "lc", lzma->lc, "lp", lzma->lp, "pb", lzma->pb,
                           "dict_size", (uint64_t)lzma->dict_size);
    if (id == LZMA_FILTER_LZMA2)
        return value_build("{susu}", "id", id, "dict_size", (uint64_t)lzma->dict_size);
    if (id == LZMA_FILTER_DELTA)
        return value_build("{susi}", "id", id, "dist", options->delta.dist);
    if (!is_branch_filter(id)) return raise_error(ValueError, "Invalid filter ID: %lu", id);
    return value_build("{susu}", "id", id, "start_offset", (uint64_t)options->branch.start_offset);
}

Value filter_decode_properties(Value module, const Arg *args) {
    lzma_filter filter = {0};
    const BufferView *encoded = args[1].view;
    if (!value_to_uint64(args[0].value, &filter.id) ||
        !lzma_check_status(
            lzma_properties_decode(&filter, NULL, encoded->data, (size_t)encoded->length)))
        return FAILURE;
    Value specifier = describe_filter(filter.id, filter.options);
    free(filter.options);
    return specifier;
}
