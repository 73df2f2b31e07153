# Tests, benchmarks and linters. An optimized build has no stress switches, so the tests build the
# tools again beside it for those.

STRESS_BUILD := $(if $(IS_OPTIMIZED),$(BUILD)/quick,$(BUILD))
WITH_SANITIZERS := MODE=debug BUILD=$(if $(filter debug,$(MODE)),$(BUILD),$(BUILD)/debug)

.PHONY: test test-install test-limits test-misuse conformance test-sanitizers test-leaks bench lint

test:
	+@$(call set_up,build modules test)
	+@$(if $(IS_OPTIMIZED),$(MAKE) $(JOBS) MODE=quick BUILD=$(STRESS_BUILD) CFLAGS=-g0 all)
	@BUILD=$(BUILD) STRESS_BUILD=$(STRESS_BUILD) tests/run $(TESTS)

# These build the project again, from an archive and from a clone.
test-install:
	+@$(call set_up,build modules test)
	@CC='$(CC)' BUILD=$(BUILD) tests/run tests/slow

# The long forms of the tests of exhausted memory and of long runs.
test-limits:
	+@LONG_TESTS=yes $(MAKE) test TESTS=tests/limits.bats

# The long forms of the tests that try to crash pyvm from Python, with sanitizers.
test-misuse:
	+@LONG_TESTS=yes $(MAKE) test TESTS=tests/misuse.bats $(WITH_SANITIZERS)

MODULES ?= language

conformance:
	+@$(call set_up,build modules test)
	@BUILD=$(BUILD) tests/conformance/run $(MODULES)

test-sanitizers:
	+@TEST_TIMEOUT=3000 $(MAKE) conformance MODULES='language library' $(WITH_SANITIZERS)

test-leaks:
	+@FIND_LEAKS=yes $(MAKE) conformance

BENCHMARKS ?= tools programs

bench:
	+@$(call set_up,build modules bench)
	@BUILD=$(BUILD) tests/benchmarks/run $(BENCHMARKS)

lint:
	@lib/make/packages.sh install build modules lint
	@$(MAKE) $(GENERATED_HEADERS)
	@BUILD=$(BUILD) COMPILE_FLAGS='$(ALL_CPPFLAGS) $(OPTIONAL_CPPFLAGS) -std=gnu11 $(WARNINGS) -DDEBUG_BUILD=1' \
	    ABSENT='$(ABSENT_MODULES:%=$(OPTIONAL_FOLDER)/%/)' tests/lint $(LINTERS)
