# make fuzz [FUZZ='source cst'] [FUZZ_SECONDS=900] runs libFuzzer targets under the sanitizers.
# It needs Clang and its runtime libraries. The JSON forms share one program.

FUZZ ?= source tokens cst ast code
FUZZ_SECONDS ?= 60
FUZZ_BUILD := build-fuzz
FUZZ_PROGRAMS := $(patsubst tests/fuzz/%.c,$(FUZZ_BUILD)/fuzz/%,$(wildcard tests/fuzz/*.c))

.PHONY: fuzz
fuzz:
	$(MAKE) CC=clang MODE=debug BUILD=$(FUZZ_BUILD) CFLAGS=-fsanitize=fuzzer-no-link \
	    $(STAGES) $(FUZZ_PROGRAMS)
	tests/fuzz/run $(FUZZ_BUILD) $(FUZZ_SECONDS) $(FUZZ)

$(BUILD)/fuzz/%: $(BUILD)/objects/tests/fuzz/%.o $(BUILD)/frontend.a
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $^ $(LIBRARIES) -o $@
