/* _json: the scanner and encoder behind the json package. */
#include "pyvm/modules/formats/json/json.h"

static const NativeDef functions[] = {
    {"scanstring(string, end: index, strict: bool = True, /)", json_scan_string,
     "Decode a JSON string from just after its opening quote; return it and where it ends."},
    {"encode_basestring(string, /)", json_quote, "Return a string as JSON."},
    {"encode_basestring_ascii(string, /)", json_quote_ascii,
     "Return a string as JSON that is all ASCII."},
    {0},
};

static bool initialize(Value module) {
    return module_add_steal(module, "make_scanner", retain_object(&json_scanner_type)) &&
           module_add_steal(module, "make_encoder", retain_object(&json_encoder_type));
}

DEFINE_MODULE(json) = {
    .name = "_json",
    .doc = "Reading and writing JSON for the json package.",
    .functions = functions,
    .initialize = initialize,
};
