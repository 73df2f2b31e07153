# The powers of ten with which floats are read and written.

GENERATED_SOURCES += $(BUILD)/generated/powers_of_ten.c

$(BUILD)/generators/powers_of_ten: lib/number/generator/main.c lib/number/powers.h
	@mkdir -p $(@D)
	$(announce) $(CC) $(ALL_CPPFLAGS) -std=gnu11 $(WARNINGS) $< $(LDFLAGS) -lgmp -o $@

$(BUILD)/generated/powers_of_ten.c: $(BUILD)/generators/powers_of_ten
	@mkdir -p $(@D)
	$(announce) $< > $@
