/* __buffer__ and __release_buffer__, in both directions. */
#include "pyvm/objects/api.h"
#include "pyvm/objects/core/special/dispatch.h"
#include "pyvm/objects/core/special/special.h"
#include "pyvm/objects/lifecycle/collection.h"
#include "pyvm/objects/memoryview/memoryview.h"

/* Owns a view that came from a Python __buffer__, until its __release_buffer__ is due. */
typedef struct BufferLoan {
    Object header;
    Value lender, memoryview;
} BufferLoan;

static void call_release_method(Value self, Value memoryview) {
    if (collector_may_have_emptied(self)) return;
    Value method = type_lookup_peek(type_of(self), NAME(__release_buffer__));
    if (method && memoryview) release(descriptor_call(method, self, ARGUMENTS(memoryview)));
    if (error_pending())
        report_unraisable(NULL, "Exception ignored in __release_buffer__ of %T", self);
}

static void loan_release(Value self, BufferView *view) {
    OWNED Value lender = take(&((BufferLoan *)self)->lender);
    OWNED Value memoryview = take(&((BufferLoan *)self)->memoryview);
    if (!lender || !memoryview) return;
    Value pending = error_take();
    BufferView inner = *view;
    inner.owner = retain(memoryview);
    view_release(&inner);
    /* A view of the lender itself reaches its __release_buffer__ by the usual way. */
    if (memoryview_exporter_peek(memoryview) != lender &&
        type_of(lender)->release_buffer == dispatch_release_buffer)
        call_release_method(lender, memoryview);
    error_restore_steal(pending);
}

DEFINE_TYPE(buffer_loan_type) = {
    TYPE_HEADER("_buffer_wrapper"), .flags = TYPE_COLLECTED,
    .size = sizeof(BufferLoan),     .references = FIELDS(BufferLoan, lender, memoryview),
    .release_buffer = loan_release,
};

bool dispatch_get_buffer(Value self, BufferView *view, int flags) {
    OWNED Value memoryview = value_call_method(self, NAME(__buffer__), ARGUMENTS(small_int(flags)));
    if (!memoryview) return false;
    if (!is_memoryview(memoryview))
        return raise_error(TypeError, "__buffer__ returned non-memoryview object");
    OWNED BufferLoan *loan = object_new(&buffer_loan_type);
    if (!loan || !view_acquire(memoryview, view, flags)) return false;
    loan->lender = retain(self);
    loan->memoryview = view->owner;
    view->owner = as_value(take(&loan));
    return true;
}

void dispatch_release_buffer(Value self, BufferView *view) {
    Value pending = error_take();
    OWNED Value memoryview = memoryview_restricted(view);
    call_release_method(self, memoryview);
    if (memoryview && !memoryview_release(memoryview))
        report_unraisable(NULL, "Exception ignored in releasing the buffer of %T", self);
    const Type *native = type_of(self)->native_base;
    if (native->release_buffer) native->release_buffer(self, view);
    error_restore_steal(pending);
}

static Value wrap_get_buffer(const Special *special, AnySlot slot, Value self,
                             const Value *arguments) {
    ssize_t flags;
    if (!value_to_ssize(arguments[0], OverflowError, &flags)) return FAILURE;
    if (flags != (int)flags) return raise_error(OverflowError, "buffer flags out of range");
    BufferView view = {0};
    if (!((bool (*)(Value, BufferView *, int))slot)(self, &view, (int)flags)) return FAILURE;
    return memoryview_from_view_steal(&view);
}

static Value wrap_release_buffer(const Special *special, AnySlot slot, Value self,
                                 const Value *arguments) {
    Value memoryview = arguments[0];
    if (!is_memoryview(memoryview)) return raise_error(TypeError, "expected a memoryview object");
    if (!memoryview_view(memoryview)) return FAILURE;
    Value exporter = memoryview_exporter_peek(memoryview);
    if (!exporter) return NONE;
    if (exporter != self)
        return raise_error(ValueError, "memoryview's buffer does not point to this object");
    return none_or_failure(memoryview_release(memoryview));
}

const SlotConvention get_buffer_convention = {wrap_get_buffer, 1, 1, "($self, flags, /)"};
const SlotConvention release_buffer_convention = {wrap_release_buffer, 1, 1, "($self, buffer, /)"};
