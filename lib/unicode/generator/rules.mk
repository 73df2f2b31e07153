# The Unicode tables, from the Unicode Character Database (15.0 or later) in $(UCD).

UCD ?= /usr/share/unicode

GENERATED_SOURCES += $(BUILD)/generated/unicode_tables.c

$(BUILD)/generators/unicode: $(wildcard lib/unicode/generator/*.[ch]) lib/base/arena.c \
    lib/base/reserve.c lib/base/text.c lib/unicode/record.h lib/unicode/tables.h
	@mkdir -p $(@D)
	$(announce) $(CC) $(ALL_CPPFLAGS) -std=gnu11 -O1 $(WARNINGS) $(filter %.c,$^) -o $@

$(BUILD)/generated/unicode_tables.c: $(BUILD)/generators/unicode lib/unicode/generator/supplement.txt
	@mkdir -p $(@D)
	$(announce) $< $(UCD) lib/unicode/generator/supplement.txt > $@
