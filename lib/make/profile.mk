# Profile-guided optimization, for MODE=tuned with GCC. A second build counts its branches while it
# runs tests/training, once. After an edit the counts still serve every function that has kept its
# shape; remove $(PROFILE) to count again.
#
# It is worth 7%. Link-time optimization adds no more than 4%, and 20 to 45 seconds to every link.

PROFILE ?= $(BUILD)/profile
TRAINING_BUILD := $(BUILD)/training

IS_GCC = $(filter __clang__,$(shell echo __clang__ | $(CC) -E -P -xc - 2>/dev/null))
USES_PROFILE := $(and $(filter tuned,$(MODE)),$(TAIL_CALLS),$(IS_GCC))

PROFILED_OBJECTS := $(VM_OBJECTS) $(call objects,$(call sources,lib $(STAGES)))

# GCC finds a file's counts, and names its static functions, by this.
COUNTS = -dumpbase $(PROFILE)/$*

ifeq ($(MODE),training)
$(PROFILED_OBJECTS): private ALL_CFLAGS += -fprofile-generate $(COUNTS)
ALL_LDFLAGS += -fprofile-generate
endif

ifneq ($(USES_PROFILE),)
# Training cannot cover everything, so what it ran seldom or never is still compiled for speed.
# Warnings here would depend on the counts, which vary.
$(PROFILED_OBJECTS): private ALL_CFLAGS += -fprofile-use $(COUNTS) -fprofile-correction \
    -fprofile-partial-training --param=hot-bb-count-fraction=1000000 \
    -Wno-error -Wno-missing-profile -Wno-coverage-mismatch -fno-unroll-loops -fno-peel-loops
$(PROFILED_OBJECTS): $(PROFILE)/complete

# The library comes first, so that the two builds do not both fetch it.
$(PROFILE)/complete: | $(BUILD)/library-copied
	@echo "build a pyvm that counts its branches (MODE=release skips this)"
	@rm -rf $(PROFILE) && mkdir -p $(PROFILE)
	+@$(MAKE) MODE=training BUILD=$(TRAINING_BUILD) PROFILE=$(PROFILE) \
	    $(TRAINING_BUILD)/bin/pyvm $(TRAINING_BUILD)/library-compiled
	@tests/training/run $(TRAINING_BUILD)/bin/pyvm
	@touch $@
endif
