# The tests. A release build has no stress switches, so a second pyvm is built beside it for those.

STRESS_BUILD := $(if $(filter release,$(MODE)),$(BUILD)/quick,$(BUILD))

.PHONY: test

test:
	+@$(call set_up,build modules test)
	+@$(if $(filter release,$(MODE)),$(MAKE) $(JOBS) MODE=quick BUILD=$(STRESS_BUILD) CFLAGS=-g0 pyvm)
	@BUILD=$(BUILD) STRESS_BUILD=$(STRESS_BUILD) tests/run
