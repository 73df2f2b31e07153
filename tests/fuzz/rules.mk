# make fuzz [FUZZ='source cst'] [FUZZ_SECONDS=900] runs libFuzzer targets under the sanitizers.
# The JSON forms share one program.

FUZZ ?= bytecode marshal source tokens cst ast code
FUZZ_SECONDS ?= 60
FUZZ_BUILD := build-fuzz
# An empty vector has no items, and Clang alone objects to adding zero to that null pointer.
FUZZ_FLAGS := -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow
FUZZ_PROGRAMS := $(filter bytecode marshal source,$(FUZZ)) \
    $(if $(filter tokens cst ast code,$(FUZZ)),json)

.PHONY: fuzz
fuzz:
	@UCD='$(UCD)' lib/make/packages.sh install build fuzz
	$(MAKE) $(JOBS) CC=clang MODE=debug BUILD=$(FUZZ_BUILD) CFLAGS='$(FUZZ_FLAGS)' \
	    $(STAGES) $(addprefix $(FUZZ_BUILD)/fuzz/,$(FUZZ_PROGRAMS))
	tests/fuzz/run $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ)

FUZZ_SUPPORT := tests/fuzz/machine.c tests/fuzz/mutate_code.c
$(BUILD)/fuzz/bytecode $(BUILD)/fuzz/marshal: $(VM_OBJECTS) $(call objects,$(FUZZ_SUPPORT))
$(BUILD)/fuzz/bytecode: private ALL_LDFLAGS += -Wl,--wrap=routine_catch,--wrap=decode

$(addprefix $(BUILD)/fuzz/,bytecode marshal source json): $(BUILD)/fuzz/%: \
    $(BUILD)/objects/tests/fuzz/%.o $(BUILD)/frontend.a
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -fsanitize=fuzzer $(filter %.o,$^) $(filter %.a,$^) \
	    $(LIBRARIES) -o $@

# In the VM, only what reads or runs bytecode guides the search, and only by its branches. The rest
# would make each run several times slower.
ifneq ($(findstring fuzzer-no-link,$(CFLAGS)),)
GUIDING := $(addprefix $(BUILD)/objects/pyvm/,interp/% jit/% objects/marshal/% objects/functions/code%)
$(filter-out $(GUIDING),$(VM_OBJECTS)) $(call objects,tests/fuzz/bytecode.c $(FUZZ_SUPPORT)): \
    private ALL_CFLAGS += -fno-sanitize=fuzzer-no-link
$(filter $(GUIDING),$(VM_OBJECTS)): private ALL_CFLAGS += \
    -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth
endif
