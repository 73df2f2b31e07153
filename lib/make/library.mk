# What pyvm imports: Python's standard library, our own Python modules, and the optional native ones.

LIBRARY := $(BUILD)/lib/python3.13

# Each folder here has a module.mk of one line, such as
#     OPTIONAL_zlib := zlib.h -lz zlib1g-dev
# which gives the module's header, its linker flags, and the Debian package that has them.
OPTIONAL_FOLDER := pyvm/modules/optional
OPTIONAL_MODULES := $(patsubst $(OPTIONAL_FOLDER)/%/module.mk,%,$(wildcard $(OPTIONAL_FOLDER)/*/module.mk))
include $(OPTIONAL_MODULES:%=$(OPTIONAL_FOLDER)/%/module.mk)

MPDECIMAL_PREFIX := $(shell CC='$(CC)' MPDECIMAL='$(MPDECIMAL)' \
    lib/make/mpdecimal.sh $(if $(FETCH_LIBRARY),--fetch))
OPTIONAL_CPPFLAGS := $(MPDECIMAL_PREFIX:%=-idirafter %/include)

header_of = $(firstword $(OPTIONAL_$(1)))
PRESENT_MODULES := $(if $(OPTIONAL_MODULES),$(shell \
    printf '\043if __has_include(<%s>)\n%s\n\043endif\n' \
    $(foreach module,$(OPTIONAL_MODULES),$(call header_of,$(module)) $(module)) | \
    $(CC) $(ALL_CPPFLAGS) $(OPTIONAL_CPPFLAGS) -E -P -xc - 2>/dev/null))
ABSENT_MODULES := $(filter-out $(PRESENT_MODULES),$(OPTIONAL_MODULES))

OWN_PYTHON := $(patsubst pyvm/python/%,$(LIBRARY)/%,$(shell find pyvm/python -name '*.py' 2>/dev/null))

pyvm: $(BUILD)/library-compiled $(PRESENT_MODULES:%=$(LIBRARY)/lib-dynload/%.so) \
    $(ABSENT_MODULES:%=$(BUILD)/left-out/%)

# Without a library the stamp is not made, so the next build looks again.
$(BUILD)/library-copied: | $(BUILD)/requirements-met
	@STDLIB='$(STDLIB)' lib/make/library.sh $(if $(FETCH_LIBRARY),--fetch) $(LIBRARY) $@

$(OWN_PYTHON): $(LIBRARY)/%: pyvm/python/% | $(BUILD)/library-copied
	@mkdir -p $(@D)
	@cp $< $@

PLATFORM = $(shell uname -m)-linux-gnu

$(BUILD)/sysconfig-written: lib/make/sysconfigdata.py.in
	@mkdir -p $(LIBRARY)/lib-dynload $(LIBRARY)/site-packages
	@sed 's/@PLATFORM@/$(PLATFORM)/' $< > $(LIBRARY)/_sysconfigdata__linux_$(PLATFORM).py
	@touch $@

$(BUILD)/library-compiled: $(BUILD)/bin/pycomp $(BUILD)/library-copied $(BUILD)/sysconfig-written \
    $(OWN_PYTHON)
	@echo "compile $(LIBRARY)"
	@$< --cache $(abspath $(LIBRARY)) || echo "Some of the library will be compiled on import."
	@touch $@

$(BUILD)/objects/$(OPTIONAL_FOLDER)/%.o: private ALL_CFLAGS += -fPIC

$(foreach module,$(PRESENT_MODULES),$(eval $(LIBRARY)/lib-dynload/$(module).so: \
    $(call objects,$(OPTIONAL_FOLDER)/exports.c $(wildcard $(OPTIONAL_FOLDER)/$(module)/*.c))))

# A module's own names must not be displaced by the same ones in pyvm.
$(LIBRARY)/lib-dynload/%.so: $(OPTIONAL_FOLDER)/%/module.mk
	@mkdir -p $(@D)
	@echo "link $@"
	@$(CC) $(ALL_CFLAGS) -fPIC -shared -Wl,-Bsymbolic $(LDFLAGS) \
	    $(filter %.o,$^) $(filter -%,$(OPTIONAL_$*)) -o $@

# A libmpdec that is not the system's is copied beside its module, so that the tree can be moved. The
# licence, which must go with it, is the first comment of its header.
ifneq ($(MPDECIMAL_PREFIX),)
$(BUILD)/objects/$(OPTIONAL_FOLDER)/_decimal/%.o: private ALL_CPPFLAGS += $(OPTIONAL_CPPFLAGS)
OPTIONAL__decimal += -L$(MPDECIMAL_PREFIX)/lib -Wl,-rpath,'$$ORIGIN'
$(LIBRARY)/lib-dynload/_decimal.so: | $(LIBRARY)/lib-dynload/libmpdec.LICENSE
endif

$(LIBRARY)/lib-dynload/libmpdec.LICENSE:
	@mkdir -p $(@D)
	@cp -P $(MPDECIMAL_PREFIX)/lib/libmpdec.so.* $(@D)
	@sed '/\*\//q' $(MPDECIMAL_PREFIX)/include/mpdecimal.h > $@

$(BUILD)/left-out/%:
	@echo "Leaving out the $* module: <$(call header_of,$*)> is missing ($(lastword $(OPTIONAL_$*)))."
	@mkdir -p $(@D) && touch $@
