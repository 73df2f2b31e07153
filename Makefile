# Builds the six tools into $(BUILD)/bin. Sources are found by folder, so a new file needs no rule.
#
#   make                   build; installs nothing, and names what is missing
#   make run [FILE=x.py]   install what is missing, build, and send a program through the pipeline
#   make test              install what is missing, build, and run the tests
#   make conformance       run CPython's own tests
#   make bench             time the tools and programs against CPython and PyPy
#   make lint              check the format, and run the linters
#   make install           also uninstall, dist and deb
#
# MODE is tuned (optimized by a profile), release (optimized without one), quick (assertions and
# stress switches) or debug (those, and sanitizers). Give each mode a BUILD folder of its own.

BUILD ?= build
MODE ?= tuned
IS_OPTIMIZED := $(filter tuned training release,$(MODE))

STAGES := pytok pyparse pyast pycomp pydis
TOOLS := $(STAGES) pyvm

# The interpreter's handlers jump to each other only where the compiler is sure to make tail calls.
SPOILS_TAIL_CALLS := -O -O0 -O1 -Og -pg --coverage -fsanitize=% -fprofile-arcs -fprofile-generate%
TAIL_CALLS := $(if $(filter $(SPOILS_TAIL_CALLS),$(CFLAGS)),,-DTAIL_CALLS_WORK)

# A newer compiler's warnings should not stop a user's build.
WERROR ?= $(if $(IS_OPTIMIZED),,-Werror)

# On x86, GCC fills and copies structs with `rep`, which takes longer to start than they do to write.
if_accepted = $(shell $(CC) $(1) -Werror -E -xc /dev/null >/dev/null 2>&1 && echo $(1))
NO_STRING_INSTRUCTIONS := $(call if_accepted,-mstringop-strategy=libcall)

FLAGS_release := -O2 -g1 -DNDEBUG $(TAIL_CALLS) -fno-pie $(NO_STRING_INSTRUCTIONS)
FLAGS_tuned := $(FLAGS_release)
FLAGS_training := $(FLAGS_release) -g0 -DTRAINING_BUILD
FLAGS_quick := -O1 -g -DDEBUG_BUILD=1
FLAGS_debug := $(FLAGS_quick) -fsanitize=address,undefined -fno-sanitize-recover=all \
    -fno-omit-frame-pointer
WARNINGS := -Wall -Wextra $(WERROR) -Wno-unused-parameter -Wno-missing-field-initializers
ALL_CPPFLAGS = -D_GNU_SOURCE -I. -I$(BUILD)/generated $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -fno-strict-aliasing -ffp-contract=off $(WARNINGS) $(FLAGS_$(MODE)) $(CFLAGS)

# Start-up is cheaper with nothing to relocate and few libraries to load.
static = $(or $(filter /%,$(shell $(CC) -print-file-name=lib$(1).a)),-l$(1))
LIBRARIES = $(call static,jansson) $(call static,gmp) -lm
ALL_LDFLAGS = -no-pie $(LDFLAGS)

sources = $(sort $(shell find $(1) -name '*.c' ! -name main.c ! -path '*/generator/*' \
    ! -path '*/optional/*' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/objects/%.o,$(1))

# Names the target in place of the command, unless VERBOSE is set or make is silent.
announce = $(if $(VERBOSE)$(findstring s,$(firstword -$(MAKEFLAGS))),,@echo "make $@";)

.PHONY: all clean run $(TOOLS)
.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules --no-print-directory

all: $(BUILD)/requirements-met $(TOOLS)
$(TOOLS): %: $(BUILD)/bin/%

# A fragment adds what it generates to GENERATED_HEADERS and GENERATED_SOURCES.
include $(wildcard lib/*/generator/rules.mk)

FRONT_END_OBJECTS := $(call objects,$(call sources,lib $(STAGES)) $(GENERATED_SOURCES))
VM_OBJECTS := $(call objects,$(call sources,pyvm))

$(BUILD)/requirements-met:
	@CC='$(CC)' UCD='$(UCD)' lib/make/packages.sh check build
	@mkdir -p $(@D) && touch $@

$(BUILD)/objects/%.o: %.c | $(BUILD)/requirements-met $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(announce) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/frontend.a: $(FRONT_END_OBJECTS)
	@rm -f $@
	@$(AR) qcsT $@ $^

$(addprefix $(BUILD)/bin/,$(STAGES)): $(BUILD)/frontend.a

# Optional modules may call anything in pyvm.
$(BUILD)/bin/pyvm: $(VM_OBJECTS) $(FRONT_END_OBJECTS)
$(BUILD)/bin/pyvm: private ALL_LDFLAGS += -rdynamic

$(addprefix $(BUILD)/bin/,$(TOOLS)): $(BUILD)/bin/%: $(BUILD)/objects/%/main.o
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) $(filter %.o,$^) $(filter %.a,$^) $(LIBRARIES) -o $@

include lib/make/profile.mk lib/make/library.mk lib/make/install.mk tests/rules.mk tests/fuzz/rules.mk

# $(call set_up,GROUPS) installs those groups of packages, and fetches the standard library.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
set_up = CC='$(CC)' UCD='$(UCD)' lib/make/packages.sh install $(1) && \
    $(MAKE) $(JOBS) FETCH_LIBRARY=yes all

FILE ?= docs/example.py

run:
	+@$(call set_up,build modules) >&2
	@echo "pytok $(FILE) | pyparse | pyast | pycomp | pyvm" >&2
	@PATH="$(abspath $(BUILD))/bin:$$PATH"; pytok "$(FILE)" | pyparse | pyast | pycomp | pyvm

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
