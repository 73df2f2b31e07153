# make fuzz [FUZZ='source cst'] [FUZZ_SECONDS=900] runs libFuzzer targets under the sanitizers.
# The JSON forms share one program.

FUZZ ?= source tokens cst ast code
FUZZ_SECONDS ?= 60
FUZZ_BUILD := build-fuzz
# An empty vector has no items, and Clang alone objects to adding zero to that null pointer.
FUZZ_FLAGS := -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow
FUZZ_PROGRAMS := $(patsubst tests/fuzz/%.c,$(FUZZ_BUILD)/fuzz/%,$(wildcard tests/fuzz/*.c))

.PHONY: fuzz
fuzz:
	@UCD='$(UCD)' lib/make/packages.sh install build fuzz
	$(MAKE) $(JOBS) CC=clang MODE=debug BUILD=$(FUZZ_BUILD) CFLAGS='$(FUZZ_FLAGS)' \
	    $(STAGES) $(FUZZ_PROGRAMS)
	tests/fuzz/run $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ)

$(BUILD)/fuzz/%: $(BUILD)/objects/tests/fuzz/%.o $(BUILD)/frontend.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@
