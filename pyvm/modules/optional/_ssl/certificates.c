/* Certificates as Python sees them: a dict of their fields, DER bytes, or a Certificate. */
#include "pyvm/modules/optional/_ssl/tls.h"

#include <arpa/inet.h>

typedef struct Certificate {
    Object header;
    X509 *native;
} Certificate;

Value object_identifier_text(const ASN1_OBJECT *identifier, bool as_number) {
    int length = OBJ_obj2txt(NULL, 0, identifier, as_number);
    if (length < 0) return raise_tls_error(NULL);
    if (length == 0 && as_number) return NONE;
    FREED char *text = memory_allocate((size_t)length + 1);
    if (!text) return FAILURE;
    OBJ_obj2txt(text, length + 1, identifier, as_number);
    return str_from_utf8(text, (size_t)length);
}

/* The text that a function of OpenSSL prints, given its call on `output`. */
#define PRINTED(call)                                                                              \
    ({                                                                                             \
        FREED_BIO BIO *output = BIO_new(BIO_s_mem());                                              \
        printed_text(output, output && (call) >= 0);                                               \
    })

static Value printed_text(BIO *output, bool succeeded) {
    if (!succeeded) return raise_tls_error(NULL);
    char *text;
    long length = BIO_get_mem_data(output, &text);
    return length > 0 ? str_from_utf8(text, (size_t)length) : EMPTY_STR;
}

/* Whole, so that a NUL inside a name cannot pass for its end. */
static Value raw_text(const ASN1_STRING *string) {
    return str_from_utf8((const char *)ASN1_STRING_get0_data(string),
                         (size_t)ASN1_STRING_length(string));
}

static Value attribute_value(const ASN1_STRING *string) {
    if (ASN1_STRING_type(string) == V_ASN1_BIT_STRING)
        return bytes_from(ASN1_STRING_get0_data(string), ASN1_STRING_length(string));
    unsigned char *text;
    int length = ASN1_STRING_to_UTF8(&text, string);
    if (length < 0) return raise_tls_error(NULL);
    Value value = str_from_utf8((const char *)text, (size_t)length);
    OPENSSL_free(text);
    return value;
}

static Value describe_attribute(const X509_NAME_ENTRY *entry) {
    Value name = object_identifier_text(X509_NAME_ENTRY_get_object(entry), false);
    return name ? tuple_pair_steal(name, attribute_value(X509_NAME_ENTRY_get_data(entry)))
                : FAILURE;
}

/* A tuple of the name's parts, each a tuple of (attribute, value). */
static Value describe_name(const X509_NAME *name) {
    OWNED Value parts = list_new(0);
    OWNED Value part = list_new(0);
    if (!parts || !part) return FAILURE;
    for (int index = 0; index < X509_NAME_entry_count(name); index++) {
        const X509_NAME_ENTRY *entry = X509_NAME_get_entry(name, index);
        const X509_NAME_ENTRY *next = X509_NAME_get_entry(name, index + 1);
        if (!list_append_steal(part, describe_attribute(entry))) return FAILURE;
        if (next && X509_NAME_ENTRY_set(next) == X509_NAME_ENTRY_set(entry)) continue;
        if (!list_append_steal(parts, tuple_from_iterable(part))) return FAILURE;
        list_clear(part);
    }
    return tuple_from_iterable(parts);
}

static Value describe_address(const ASN1_STRING *address) {
    const uint8_t *bytes = ASN1_STRING_get0_data(address);
    if (ASN1_STRING_length(address) == sizeof(struct in_addr))
        return str_printf("%d.%d.%d.%d", bytes[0], bytes[1], bytes[2], bytes[3]);
    if (ASN1_STRING_length(address) != sizeof(struct in6_addr)) return str_from("<invalid>");
    char text[INET6_ADDRSTRLEN], *end = text;
    for (size_t index = 0; index < sizeof(struct in6_addr); index += 2)
        end += sprintf(end, ":%X", bytes[index] << 8 | bytes[index + 1]);
    return str_from(text + 1);
}

/* OpenSSL prints "kind:value". */
static Value describe_rare_name(GENERAL_NAME *name) {
    OWNED Value text = PRINTED(GENERAL_NAME_print(output, name));
    if (!text) return FAILURE;
    ssize_t colon = str_find(text, LITERAL(":"), 0, str_length(text));
    if (colon < 0) return raise_error(ValueError, "Invalid value %U", text);
    return tuple_pair_steal(str_substring(text, 0, colon),
                            str_substring(text, colon + 1, str_length(text)));
}

static Value describe_general_name(GENERAL_NAME *name) {
    switch (name->type) {
    case GEN_DNS: return value_build("sV", "DNS", raw_text(name->d.dNSName));
    case GEN_EMAIL: return value_build("sV", "email", raw_text(name->d.rfc822Name));
    case GEN_URI: return value_build("sV", "URI", raw_text(name->d.uniformResourceIdentifier));
    case GEN_DIRNAME: return value_build("sV", "DirName", describe_name(name->d.directoryName));
    case GEN_IPADD: return value_build("sV", "IP Address", describe_address(name->d.iPAddress));
    case GEN_RID:
        return value_build("sV", "Registered ID",
                           object_identifier_text(name->d.registeredID, false));
    default: return describe_rare_name(name);
    }
}

static bool list_alternative_names(X509 *certificate, Value list) {
    GENERAL_NAMES *names = X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
    bool succeeded = true;
    for (int index = 0; succeeded && index < sk_GENERAL_NAME_num(names); index++)
        succeeded =
            list_append_steal(list, describe_general_name(sk_GENERAL_NAME_value(names, index)));
    GENERAL_NAMES_free(names);
    return succeeded;
}

static bool append_if_uri(Value list, const GENERAL_NAME *name) {
    return name->type != GEN_URI ||
           list_append_steal(list, raw_text(name->d.uniformResourceIdentifier));
}

static bool list_access_points(X509 *certificate, Value list, int method) {
    AUTHORITY_INFO_ACCESS *points = X509_get_ext_d2i(certificate, NID_info_access, NULL, NULL);
    bool succeeded = true;
    for (int index = 0; succeeded && index < sk_ACCESS_DESCRIPTION_num(points); index++) {
        const ACCESS_DESCRIPTION *point = sk_ACCESS_DESCRIPTION_value(points, index);
        if (OBJ_obj2nid(point->method) == method) succeeded = append_if_uri(list, point->location);
    }
    AUTHORITY_INFO_ACCESS_free(points);
    return succeeded;
}

static bool list_responders(X509 *certificate, Value list) {
    return list_access_points(certificate, list, NID_ad_OCSP);
}

static bool list_issuers(X509 *certificate, Value list) {
    return list_access_points(certificate, list, NID_ad_ca_issuers);
}

static bool list_revocation_points(X509 *certificate, Value list) {
    CRL_DIST_POINTS *points =
        X509_get_ext_d2i(certificate, NID_crl_distribution_points, NULL, NULL);
    bool succeeded = true;
    for (int index = 0; index < sk_DIST_POINT_num(points); index++) {
        const DIST_POINT_NAME *point = sk_DIST_POINT_value(points, index)->distpoint;
        const GENERAL_NAMES *names = point && point->type == 0 ? point->name.fullname : NULL;
        for (int place = 0; succeeded && place < sk_GENERAL_NAME_num(names); place++)
            succeeded = append_if_uri(list, sk_GENERAL_NAME_value(names, place));
    }
    CRL_DIST_POINTS_free(points);
    return succeeded;
}

/* An extension that lists nothing is left out. */
static bool add_extension(Value fields, Value key, X509 *certificate, bool (*fill)(X509 *, Value)) {
    OWNED Value list = list_new(0);
    if (!list || !fill(certificate, list)) return false;
    return list_length(list) == 0 || dict_set_steal(fields, key, tuple_from_iterable(list));
}

static Value describe_time(const ASN1_TIME *time) {
    return PRINTED(ASN1_TIME_print(output, time));
}

Value certificate_describe(X509 *certificate) {
    OWNED Value fields = dict_new();
    bool succeeded =
        fields &&
        dict_set_steal(fields, NAME(subject), describe_name(X509_get_subject_name(certificate))) &&
        dict_set_steal(fields, NAME(issuer), describe_name(X509_get_issuer_name(certificate))) &&
        dict_set_steal(fields, NAME(version), int_from(X509_get_version(certificate) + 1)) &&
        dict_set_steal(fields, NAME(serialNumber),
                       PRINTED(i2a_ASN1_INTEGER(output, X509_get0_serialNumber(certificate)))) &&
        dict_set_steal(fields, NAME(notBefore), describe_time(X509_get0_notBefore(certificate))) &&
        dict_set_steal(fields, NAME(notAfter), describe_time(X509_get0_notAfter(certificate))) &&
        add_extension(fields, NAME(subjectAltName), certificate, list_alternative_names) &&
        add_extension(fields, NAME(OCSP), certificate, list_responders) &&
        add_extension(fields, NAME(caIssuers), certificate, list_issuers) &&
        add_extension(fields, NAME(crlDistributionPoints), certificate, list_revocation_points);
    return succeeded ? take(&fields) : FAILURE;
}

Value certificate_encode(X509 *certificate) {
    unsigned char *encoded = NULL;
    int length = i2d_X509(certificate, &encoded);
    if (length < 0) return raise_tls_error(NULL);
    Value bytes = bytes_from(encoded, length);
    OPENSSL_free(encoded);
    return bytes;
}

Value certificate_decode_file(Value module, const Arg *args) {
    FREED_BIO BIO *file = BIO_new_file(args[0].text, "rb");
    if (!file) return raise_tls_error("Can't open file");
    X509 *certificate = PEM_read_bio_X509(file, NULL, NULL, NULL);
    if (!certificate) return raise_tls_error("Error decoding PEM-encoded file");
    Value fields = certificate_describe(certificate);
    X509_free(certificate);
    return fields;
}

Value certificate_list(STACK_OF(X509) * chain) {
    OWNED Value list = list_new(0);
    for (int index = 0; list && index < sk_X509_num(chain); index++) {
        Certificate *item = object_new(&tls_certificate_type);
        if (!list_append_steal(list, as_value(item))) return FAILURE;
        item->native = sk_X509_value(chain, index);
        X509_up_ref(item->native);
    }
    return take(&list);
}

static X509 *native_of(Value self) {
    return ((Certificate *)self)->native;
}

static Value certificate_public_bytes(Value self, const Arg *args) {
    if (args[0].integer == ENCODING_DER) return certificate_encode(native_of(self));
    if (args[0].integer != ENCODING_PEM) return raise_error(ValueError, "Unsupported format");
    return PRINTED(PEM_write_bio_X509(output, native_of(self)) - 1);
}

static Value certificate_get_info(Value self, const Arg *args) {
    return certificate_describe(native_of(self));
}

static Value certificate_repr(Value self) {
    const X509_NAME *name = X509_get_subject_name(native_of(self));
    OWNED Value subject = PRINTED(X509_NAME_print_ex(output, name, 0, XN_FLAG_RFC2253));
    return subject ? str_printf("<%s %R>", type_of(self)->name, subject) : FAILURE;
}

static int64_t certificate_hash(Value self) {
    return (uint32_t)X509_subject_name_hash(native_of(self));
}

static Value certificate_compare(Value self, Value other, Relation relation) {
    if (!has_type(other, &tls_certificate_type) || !relation_is_equality(relation))
        return NOT_IMPLEMENTED;
    return bool_from((X509_cmp(native_of(self), native_of(other)) == 0) ==
                     (relation == RELATION_EQUAL));
}

static void certificate_dispose(Value self) {
    X509_free(native_of(self));
}

static const NativeDef certificate_methods[] = {
    {"public_bytes(format: int32 = 1)", certificate_public_bytes,
     "Return the certificate as PEM text or DER bytes."},
    {"get_info()", certificate_get_info, "Return a dict of the certificate's fields."},
    {0},
};

DEFINE_TYPE(tls_certificate_type) = {
    TYPE_HEADER("_ssl.Certificate"), .size = sizeof(Certificate), .dispose = certificate_dispose,
    .repr = certificate_repr,        .hash = certificate_hash,    .compare = certificate_compare,
    .methods = certificate_methods,
};
