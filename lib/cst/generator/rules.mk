# The published grammar as a C string with one rule on each line, so that the tools obey that file,
# and the list of its rules.

GENERATED_HEADERS += $(addprefix $(BUILD)/generated/lib/cst/,grammar_text.h rules.h)

$(BUILD)/generated/lib/cst/rules.h: lib/cst/python.grammar
	@mkdir -p $(@D)
	@awk -F: 'BEGIN { print "#pragma once\n#define CST_RULES(X) \\" } \
	    /^[a-z]/ { print "X(" toupper($$1) ", " $$1 ") \\" } END { print "X(ERROR, error)" }' $< > $@

$(BUILD)/generated/lib/cst/grammar_text.h: lib/cst/python.grammar
	@mkdir -p $(@D)
	@sed -e '/^#/d' -e '/^$$/d' -e 's/^[a-z]/\\n&/' -e 's/.*/"&"/' $< > $@
