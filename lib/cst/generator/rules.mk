# The published grammar as a C string with one rule on each line, so that the tools obey that file.

GENERATED_HEADERS += $(BUILD)/generated/lib/cst/grammar_text.h

$(BUILD)/generated/lib/cst/grammar_text.h: lib/cst/python.grammar
	@mkdir -p $(@D)
	@sed -e '/^#/d' -e '/^$$/d' -e 's/^[a-z]/\\n&/' -e 's/.*/"&"/' $< > $@
