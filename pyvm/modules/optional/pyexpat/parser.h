/* pyexpat's parser object. */
#pragma once

#include "pyvm/modules/optional/pyexpat/engine.h"

/* The name of each handler, as Expat and Python both have it, and its callback in handlers.c. */
#define HANDLERS(X)                                                                                \
    X(StartElementHandler, on_start_element)                                                       \
    X(EndElementHandler, on_end_element)                                                           \
    X(ProcessingInstructionHandler, on_instruction)                                                \
    X(CharacterDataHandler, on_text)                                                               \
    X(UnparsedEntityDeclHandler, on_unparsed_entity)                                               \
    X(NotationDeclHandler, on_notation)                                                            \
    X(StartNamespaceDeclHandler, on_start_namespace)                                               \
    X(EndNamespaceDeclHandler, on_end_namespace)                                                   \
    X(CommentHandler, on_comment)                                                                  \
    X(StartCdataSectionHandler, on_start_section)                                                  \
    X(EndCdataSectionHandler, on_end_section)                                                      \
    X(DefaultHandler, on_other)                                                                    \
    X(DefaultHandlerExpand, on_other_expanded)                                                     \
    X(NotStandaloneHandler, on_not_standalone)                                                     \
    X(ExternalEntityRefHandler, on_external_entity)                                                \
    X(StartDoctypeDeclHandler, on_start_doctype)                                                   \
    X(EndDoctypeDeclHandler, on_end_doctype)                                                       \
    X(EntityDeclHandler, on_entity)                                                                \
    X(XmlDeclHandler, on_declaration)                                                              \
    X(ElementDeclHandler, on_element_declaration)                                                  \
    X(AttlistDeclHandler, on_attribute_declaration)                                                \
    X(SkippedEntityHandler, on_skipped_entity)

typedef enum {
#define X(name, callback) name,
    HANDLERS(X)
#undef X
        HANDLER_COUNT
} Handler;

typedef struct Parser {
    Object header;
    Value handlers[HANDLER_COUNT];
    Value names;  /* the `intern` dict, or NULL */
    Value parent; /* of a parser for an external entity; Expat needs it to be freed last */
    Engine engine;
    char *text; /* NULL unless character data is being gathered */
    int text_length, text_capacity;
    bool orders_attributes, omits_default_attributes, reports_prefixes;
} Parser;

extern Type parser_type;
extern Type *expat_error;

static inline Parser *as_parser(Value value) {
    return (Parser *)value;
}

/* Takes over an Expat parser, which is NULL if memory ran out. `names` may be NULL. */
Parser *parser_new(XML_Parser expat, Value names);
/* A NULL function removes the handler. */
void parser_install(Parser *parser, Handler handler, Value function);
/* Hands the gathered character data to its handler. */
MUST_USE bool parser_flush_text(Parser *parser);
