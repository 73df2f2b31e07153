# Generates the AST's structs, constructors and field tables from its ASDL file.

AST_GENERATOR := $(BUILD)/generators/generate-ast
AST_GENERATED := $(BUILD)/generated/lib/ast
GENERATED_HEADERS += $(AST_GENERATED)/nodes.h
GENERATED_SOURCES += $(AST_GENERATED)/tables.c

$(AST_GENERATOR): $(wildcard lib/ast/generator/*.[ch])
	@mkdir -p $(@D)
	$(announce) $(CC) -std=gnu11 -I. $(WARNINGS) $(filter %.c,$^) -o $@

$(AST_GENERATED)/nodes.h: lib/ast/python.asdl $(AST_GENERATOR)
	@mkdir -p $(@D)
	$(announce) $(AST_GENERATOR) header < $< > $@

$(AST_GENERATED)/tables.c: lib/ast/python.asdl $(AST_GENERATOR)
	@mkdir -p $(@D)
	$(announce) $(AST_GENERATOR) tables < $< > $@
