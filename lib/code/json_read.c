/* Reading the fields of code/1. Only "instructions" must be there. */
#include "lib/base/stack.h"
#include "lib/code/assemble.h"
#include "lib/code/json.h"
#include "lib/constant/json.h"

#define X(name, bit) {bit, #name},
const BitName CODE_FLAG_NAMES[] = {CODE_FLAGS(X){0}};
const BitName LOCAL_KIND_NAMES[] = {LOCAL_KINDS(X){0}};
#undef X

static bool read_name(const json_t *value, const JsonPath *path, Diagnostics *diagnostics,
                      Text *name) {
    const Constant *constant = constant_from_json(value, path, diagnostics);
    if (!constant) return false;
    *name = constant->text;
    return constant->kind == CONSTANT_STR ||
           json_path_error(diagnostics, path, "expected a string");
}

static bool read_name_field(JsonFields fields, const char *key, Text fallback, Text *name) {
    const json_t *value = json_object_get(fields.object, key);
    *name = fallback;
    return (!value && fallback.data) ||
           read_name(value, JSON_KEY(fields.path, key), fields.diagnostics, name);
}

static bool read_count(JsonFields fields, const char *key, int *count) {
    int64_t value = *count;
    if (!json_field_integer(fields, key, INT32_MAX, &value)) return false;
    *count = (int)value;
    return true;
}

static bool read_bits(JsonFields fields, const char *key, const BitName *names, int *bits) {
    const json_t *array = NULL;
    if (!json_field_array(fields, key, &array)) return false;
    for (size_t index = 0; index < json_array_size(array); index++) {
        const json_t *item = json_array_get(array, index);
        const BitName *known = names;
        while (known->bit && !text_is(json_text(item), known->name))
            known++;
        if (!known->bit && !json_is_integer(item))
            return json_path_error(fields.diagnostics,
                                   JSON_INDEX(JSON_KEY(fields.path, key), index),
                                   "expected the name of a flag, such as \"%s\"", names[1].name);
        *bits |= (int)(known->bit | (uint32_t)json_integer_value(item));
    }
    return true;
}

static bool read_names(JsonFields fields, CodeUnit *code) {
    const json_t *array = NULL;
    if (!json_field_array(fields, "names", &array)) return false;
    code->name_count = json_array_size(array);
    Text *names = ARENA_ARRAY(fields.diagnostics->arena, Text, code->name_count);
    code->names = names;
    for (size_t index = 0; index < code->name_count; index++)
        if (!read_name(json_array_get(array, index),
                       JSON_INDEX(JSON_KEY(fields.path, "names"), index), fields.diagnostics,
                       &names[index]))
            return false;
    return true;
}

static bool read_locals(JsonFields fields, CodeUnit *code) {
    const json_t *array = NULL;
    if (!json_field_array(fields, "locals", &array)) return false;
    code->local_count = json_array_size(array);
    Text *names = ARENA_ARRAY(fields.diagnostics->arena, Text, code->local_count);
    uint8_t *kinds = ARENA_ARRAY(fields.diagnostics->arena, uint8_t, code->local_count);
    code->local_names = names;
    code->local_kinds = kinds;
    for (size_t slot = 0; slot < code->local_count; slot++) {
        JsonFields local = {json_array_get(array, slot),
                            JSON_INDEX(JSON_KEY(fields.path, "locals"), slot), fields.diagnostics};
        int bits = 0;
        if (!json_expect_object(local) ||
            !read_name_field(local, "name", (Text){0}, &names[slot]) ||
            !read_bits(local, "kinds", LOCAL_KIND_NAMES, &bits))
            return false;
        kinds[slot] = bits ? (uint8_t)bits : LOCAL_VARIABLE;
    }
    return true;
}

static const Constant *read_code(JsonFields fields, Text file);

static bool read_constants(JsonFields fields, CodeUnit *code, Text file) {
    const json_t *array = NULL;
    if (!json_field_array(fields, "consts", &array)) return false;
    code->constant_count = json_array_size(array);
    const Constant **constants =
        ARENA_ARRAY(fields.diagnostics->arena, const Constant *, code->constant_count);
    code->constants = constants;
    for (size_t index = 0; index < code->constant_count; index++) {
        JsonFields item = {json_array_get(array, index),
                           JSON_INDEX(JSON_KEY(fields.path, "consts"), index), fields.diagnostics};
        bool is_code =
            json_object_get(item.object, "instructions") || json_object_get(item.object, "name");
        constants[index] = is_code ? read_code(item, file)
                                   : constant_from_json(item.object, item.path, item.diagnostics);
        if (!constants[index]) return false;
    }
    return true;
}

static bool check_arguments(JsonFields fields, const CodeUnit *code) {
    int64_t count = (int64_t)code->argument_count + code->keyword_only_count +
                    !!(code->flags & CO_VARARGS) + !!(code->flags & CO_VARKEYWORDS);
    if (code->positional_only_count > code->argument_count)
        return json_path_error(fields.diagnostics, fields.path,
                               "\"posonlyargcount\" is more than \"argcount\"");
    return count <= (int64_t)code->local_count ||
           json_path_error(fields.diagnostics, fields.path,
                           "there are more arguments than \"locals\"");
}

static const Constant *read_code(JsonFields fields, Text file) {
    CodeUnit *code = ARENA_NEW(fields.diagnostics->arena, CodeUnit);
    code->first_line = 1;
    bool is_read =
        (!stack_is_low() || json_path_error(fields.diagnostics, fields.path, "nests too deeply")) &&
        read_name_field(fields, "name", TEXT("<module>"), &code->name) &&
        read_name_field(fields, "qualname", code->name, &code->qualified_name) &&
        read_name_field(fields, "filename", file, &code->filename) &&
        read_count(fields, "firstlineno", &code->first_line) &&
        read_count(fields, "argcount", &code->argument_count) &&
        read_count(fields, "posonlyargcount", &code->positional_only_count) &&
        read_count(fields, "kwonlyargcount", &code->keyword_only_count) &&
        read_count(fields, "stacksize", &code->stack_size) &&
        read_bits(fields, "flags", CODE_FLAG_NAMES, &code->flags) && read_names(fields, code) &&
        read_locals(fields, code) && check_arguments(fields, code) &&
        read_constants(fields, code, file) &&
        code_assemble_json(code, fields.object, fields.path, fields.diagnostics);
    return is_read ? constant_code(fields.diagnostics->arena, code) : NULL;
}

const CodeUnit *code_read_json(Diagnostics *diagnostics, const json_t *root, const char *file) {
    const Constant *code = read_code((JsonFields){root, NULL, diagnostics}, text_from_string(file));
    return code ? code->code : NULL;
}
