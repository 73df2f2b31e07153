/* Escaping text for Graphviz, which reads both backslashes and HTML entities in a label. */
#include "lib/output/dot.h"

#include "lib/unicode/utf8.h"

void dot_append_escaped(Buffer *out, Text text) {
    SCOPED_BUFFER valid = {0};
    utf8_append_replacing(&valid, text);
    out->failed |= valid.failed;
    for (size_t at = 0; at < valid.length; at++) {
        unsigned char c = (unsigned char)valid.data[at];
        if (c == '\n')
            buffer_append_string(out, "\\l");
        else if (c == '"' || c == '\\')
            buffer_append(out, (char[]){'\\', (char)c}, 2);
        else if (c == '&')
            buffer_append_string(out, "&amp;");
        else if (c < ' ' || c == 0x7F)
            buffer_format(out, "\\\\x%02x", c);
        else
            buffer_append_byte(out, c);
    }
}
