/* Taking text apart. No result is a copy. */
#include "lib/base/scan.h"

Text text_take_line(Text *rest) {
    Text line = {rest->data, 0};
    while (line.length < rest->length && !is_line_end(line.data[line.length]))
        line.length++;
    *rest = text_slice(*rest, line.length, rest->length);
    *rest = text_slice(*rest, line_end_size(*rest), rest->length);
    return line;
}

Text text_without_line_end(Text line) {
    while (line.length && is_line_end(line.data[line.length - 1]))
        line.length--;
    return line;
}

Text text_skip_any(Text text, const char *characters) {
    while (text.length && text.data[0] && strchr(characters, text.data[0]))
        text = text_slice(text, 1, text.length);
    return text;
}

bool text_has_part(Text text, char separator, const char *part) {
    while (text.length)
        if (text_is(text_split(&text, separator), part)) return true;
    return false;
}
