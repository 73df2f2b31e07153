# Builds the six tools into $(BUILD)/bin. Sources are found by folder, so a new file needs no rule.

BUILD ?= build
MODE ?= release

STAGES := pytok pyparse pyast pycomp pydis
TOOLS := $(STAGES) pyvm

FLAGS_release := -O2 -g1 -DNDEBUG -DTAIL_CALLS_WORK
FLAGS_quick := -O1 -g -DDEBUG_BUILD=1
FLAGS_debug := $(FLAGS_quick) -fsanitize=address,undefined -fno-sanitize-recover=all \
    -fno-omit-frame-pointer
WARNINGS := -Wall -Wextra -Werror -Wno-unused-parameter -Wno-missing-field-initializers
ALL_CPPFLAGS = -D_GNU_SOURCE -I. -I$(BUILD)/generated $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -fno-strict-aliasing -ffp-contract=off $(WARNINGS) $(FLAGS_$(MODE)) $(CFLAGS)
LIBRARIES := -ljansson -lgmp -lm

sources = $(sort $(shell find $(1) -name '*.c' ! -name main.c ! -path '*/generator/*' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))

.PHONY: all clean $(TOOLS)
.DELETE_ON_ERROR:
.SECONDARY:

all: $(TOOLS)
$(TOOLS): %: $(BUILD)/bin/%

# A fragment adds what it generates to GENERATED_HEADERS and GENERATED_SOURCES.
-include $(wildcard lib/*/generator/rules.mk)

FRONT_END_OBJECTS := $(call objects,$(call sources,lib $(STAGES)) $(GENERATED_SOURCES))
VM_OBJECTS := $(call objects,$(call sources,pyvm))

$(BUILD)/objects/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/frontend.a: $(FRONT_END_OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/bin/pyvm: $(VM_OBJECTS)
$(addprefix $(BUILD)/bin/,$(TOOLS)): $(BUILD)/bin/%: $(BUILD)/objects/%/main.o $(BUILD)/frontend.a
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(LIBRARIES) -o $@

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
