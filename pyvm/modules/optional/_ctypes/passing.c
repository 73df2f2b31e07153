/* How libffi is to pass a C type by value. It knows only plain structures, and no arrays. */
#include "pyvm/modules/optional/_ctypes/ctypes.h"

/* No calling convention looks inside a larger structure. */
enum { LARGEST_IN_REGISTERS = 64, WORD_SIZE = 8 };
/* A mark beside those of the words. */
enum { MISALIGNED = 1 << 16 };

typedef struct Description {
    ffi_type type;
    ffi_type *elements[LARGEST_IN_REGISTERS + 1];
    int count;
} Description;

static const Field *field_at(const Layout *layout, ssize_t index) {
    bool is_there = layout->fields && index < list_length(layout->fields);
    return is_there ? (Field *)list_peek(layout->fields, index) : NULL;
}

static bool add_elements(Description *description, Layout *layout) {
    if (layout->size == 0) return true;
    if (layout->kind != KIND_ARRAY)
        return (description->elements[description->count++] = layout_passed_as(layout));
    for (ssize_t index = 0; index < layout->length; index++)
        if (!stack_has_room(" while describing a structure") ||
            !add_elements(description, layout->item))
            return false;
    return true;
}

static bool mark_integer_words(const Layout *layout, ssize_t offset, unsigned *words) {
    if (layout->size == 0) return true;
    if (!stack_has_room(" while describing a structure")) return false;
    bool is_whole = !layout->fields && layout->kind != KIND_ARRAY;
    if (is_whole && !is_scalar(layout, SCALAR_REAL)) *words |= 1U << offset / WORD_SIZE;
    if (is_whole && offset % layout->alignment) *words |= MISALIGNED;
    for (ssize_t index = 0; index < layout->length; index++)
        if (!mark_integer_words(layout->item, offset + index * layout->item->size, words))
            return false;
    for (ssize_t index = 0; field_at(layout, index); index++) {
        const Field *field = field_at(layout, index);
        if (!mark_integer_words(field->layout, offset + field->offset, words)) return false;
    }
    return true;
}

/* Stands in for an irregular type: a word goes in an integer register if any integer lies in it. */
static bool add_words(Description *description, const Layout *layout) {
    unsigned integer_words = 0;
    if (!mark_integer_words(layout, 0, &integer_words)) return false;
    /* x86-64 passes such a structure in memory, which libffi cannot be told to do. */
    if (integer_words & MISALIGNED && layout->size <= (ssize_t)2 * WORD_SIZE)
        return raise_error(TypeError,
                           "cannot pass a small structure with misaligned fields by value");
    for (ssize_t offset = 0; offset < layout->size;) {
        bool is_integer = integer_words >> offset / WORD_SIZE & 1;
        ffi_type *element = is_integer                      ? &ffi_type_uint8
                            : layout->alignment < WORD_SIZE ? &ffi_type_float
                                                            : &ffi_type_double;
        description->elements[description->count++] = element;
        offset += (ssize_t)element->size;
    }
    return true;
}

static bool describe(Description *description, Layout *layout) {
    description->type = (ffi_type){(size_t)layout->size, (unsigned short)layout->alignment,
                                   FFI_TYPE_STRUCT, description->elements};
    if (layout->size == 0) return raise_error(TypeError, "cannot pass an empty structure by value");
    if (layout->size > LARGEST_IN_REGISTERS) {
        description->elements[0] = &ffi_type_uint8;
        return true;
    }
    if (layout->is_irregular) return add_words(description, layout);
    for (ssize_t index = 0; field_at(layout, index); index++)
        if (!add_elements(description, field_at(layout, index)->layout)) return false;
    return true;
}

ffi_type *layout_passed_as(Layout *layout) {
    if (layout->scalar) return layout->scalar->passed_as;
    if (!layout->fields) return &ffi_type_pointer;
    if (layout->passed_as) return layout->passed_as;
    if (!stack_has_room(" while describing a structure")) return NULL;
    layout->is_final = true;
    FREED Description *description = memory_allocate_zeroed(sizeof *description);
    if (description && describe(description, layout)) layout->passed_as = &take(&description)->type;
    return layout->passed_as;
}
