/* Loads a context's own certificate and key, and the authorities that it trusts. */
#include "pyvm/modules/optional/_ssl/tls.h"
#include "pyvm/objects/core/native/convert.h"

/* Sets `*path` to a bytes, or leaves it NULL for None. */
static bool read_path(Value value, const char *name, Value *path) {
    if (value == NONE || (*path = value_to_path_bytes(value))) return true;
    if (!error_matches(TypeError)) return false;
    return raise_error(TypeError, "%s should be a valid filesystem path", name);
}

static const char *path_text(Value path) {
    return path ? bytes_text(path).data : NULL;
}

static Value password_bytes(Value password, const char *complaint) {
    if (is_str(password)) return str_encode(password, NULL, NULL);
    if (is_bytes(password) || is_bytearray(password)) return bytes_from_object(password);
    return raise_error(TypeError, "%s", complaint);
}

/* `source` is a bytes or a function. A failure stays pending until OpenSSL has returned. */
static int give_password(char *buffer, int size, int is_writing, void *source) {
    if (error_pending()) return -1;
    OWNED Value given = is_bytes(source) ? retain(source) : value_call(source, NO_ARGUMENTS);
    OWNED Value password =
        given ? password_bytes(given, "password callback must return a string") : FAILURE;
    if (!password) return -1;
    Text text = bytes_text(password);
    if (text.length > (size_t)size) {
        raise_error(ValueError, "password cannot be longer than %d bytes", size);
        return -1;
    }
    memcpy(buffer, text.data, text.length);
    return (int)text.length;
}

/* Another thread may load a chain while the function runs, so it is set anew for each file. */
static void use_password(SSL_CTX *native, Value source) {
    SSL_CTX_set_default_passwd_cb(native, source ? give_password : NULL);
    SSL_CTX_set_default_passwd_cb_userdata(native, source);
    errno = 0;
}

static bool load_chain(SSL_CTX *native, const char *chain, const char *key, Value source) {
    use_password(native, source);
    if (SSL_CTX_use_certificate_chain_file(native, chain) != 1) return false;
    use_password(native, source);
    return SSL_CTX_use_PrivateKey_file(native, key, SSL_FILETYPE_PEM) == 1;
}

Value context_load_cert_chain(Value self, const Arg *args) {
    SSL_CTX *native = as_context(self)->native;
    OWNED Value chain = NULL;
    OWNED Value key = NULL;
    OWNED Value source = retain_optional(args[2].value);
    if (!read_path(args[0].value, "certfile", &chain) || !read_path(args[1].value, "keyfile", &key))
        return FAILURE;
    if (!chain) return raise_error(TypeError, "certfile should be a valid filesystem path");
    if (source && !value_is_callable(source)) {
        replace_steal(&source, password_bytes(source, "password should be a string or callable"));
        if (!source) return FAILURE;
    }
    ERR_clear_error();
    bool is_loaded = load_chain(native, path_text(chain), path_text(key ? key : chain), source);
    if (!is_loaded && !error_pending()) raise_tls_file_error();
    use_password(native, NULL);
    ERR_clear_error();
    if (error_pending()) return FAILURE;
    return SSL_CTX_check_private_key(native) == 1 ? NONE : raise_tls_error(NULL);
}

static X509 *read_certificate(BIO *input, bool is_text) {
    if (is_text) return PEM_read_bio_X509(input, NULL, NULL, NULL);
    return BIO_eof(input) ? NULL : d2i_X509_bio(input, NULL);
}

static bool trust_data(SSL_CTX *native, const void *data, ssize_t length, bool is_text) {
    if (length == 0) return raise_error(ValueError, "Empty certificate data");
    if (length > INT_MAX) return raise_error(OverflowError, "Certificate data is too long.");
    FREED_BIO BIO *input = BIO_new_mem_buf(data, (int)length);
    if (!input) return raise_memory_error();
    int count = 0;
    for (X509 *certificate; (certificate = read_certificate(input, is_text)); count++) {
        bool is_added = X509_STORE_add_cert(SSL_CTX_get_cert_store(native), certificate);
        X509_free(certificate);
        if (!is_added) return raise_tls_error(NULL);
    }
    if (count == 0)
        return raise_tls_error(is_text ? "no start line: cadata does not contain a certificate"
                                       : "not enough data: cadata does not contain a certificate");
    unsigned long error = ERR_peek_last_error();
    if (error &&
        !(ERR_GET_LIB(error) == ERR_LIB_PEM && ERR_GET_REASON(error) == PEM_R_NO_START_LINE))
        return raise_tls_error(NULL);
    ERR_clear_error();
    return true;
}

static bool trust_value(SSL_CTX *native, Value data) {
    if (is_str(data) && as_str(data)->is_ascii)
        return trust_data(native, as_str(data)->data, str_length(data), true);
    if (!value_has_buffer(data))
        return raise_error(TypeError, "cadata should be an ASCII string or a bytes-like object");
    RELEASED BufferView view = {0};
    return view_acquire(data, &view, VIEW_SIMPLE) &&
           trust_data(native, view.data, view.length, false);
}

/* A store guards its certificates with a lock, but not its list of places to look. Adding the place
 * first lets the slow part run beside other threads. */
static bool trust_file(SSL_CTX *native, const char *path, int kind) {
    X509_LOOKUP *lookup = X509_STORE_add_lookup(SSL_CTX_get_cert_store(native), X509_LOOKUP_file());
    errno = 0;
    return lookup && UNLOCKED(X509_LOOKUP_load_file(lookup, path, kind)) > 0;
}

Value context_load_verify_locations(Value self, const Arg *args) {
    SSL_CTX *native = as_context(self)->native;
    OWNED Value file = NULL;
    OWNED Value folder = NULL;
    if (!read_path(args[0].value, "cafile", &file) || !read_path(args[1].value, "capath", &folder))
        return FAILURE;
    if (!file && !folder && !args[2].value)
        return raise_error(TypeError, "cafile, capath and cadata cannot be all omitted");
    ERR_clear_error();
    if (args[2].value && !trust_value(native, args[2].value)) return FAILURE;
    if (file && !trust_file(native, path_text(file), X509_FILETYPE_PEM))
        return raise_tls_file_error();
    if (folder && !SSL_CTX_load_verify_dir(native, path_text(folder))) return raise_tls_error(NULL);
    return NONE;
}

/* The system need not have either the default file or the default folder. */
Value context_set_default_verify_paths(Value self, const Arg *args) {
    SSL_CTX *native = as_context(self)->native;
    trust_file(native, NULL, X509_FILETYPE_DEFAULT);
    ERR_clear_error();
    if (SSL_CTX_set_default_verify_dir(native) && SSL_CTX_set_default_verify_store(native))
        return NONE;
    return raise_tls_error(NULL);
}

FILE *tls_open_file(Value filename, const char *mode) {
    OWNED Value path = value_to_path_bytes(filename);
    if (!path || !audit("open", "vsi", filename, mode, 0)) return NULL;
    char uninherited_mode[8];
    snprintf(uninherited_mode, sizeof uninherited_mode, "%se", mode);
    FILE *file = UNLOCKED(fopen(path_text(path), uninherited_mode));
    return file ? file : raise_os_error(filename, NULL);
}

Value context_load_dh_params(Value self, const Arg *args) {
    FILE *file = tls_open_file(args[0].value, "rb");
    if (!file) return FAILURE;
    errno = 0;
    DH *parameters = PEM_read_DHparams(file, NULL, NULL, NULL);
    if (!parameters) raise_tls_file_error();
    fclose(file);
    if (!parameters) return FAILURE;
    bool is_set = SSL_CTX_set_tmp_dh(as_context(self)->native, parameters);
    DH_free(parameters);
    return is_set ? NONE : raise_tls_error(NULL);
}

static X509_STORE *store_of(Value self) {
    return SSL_CTX_get_cert_store(as_context(self)->native);
}

Value context_cert_store_stats(Value self, const Arg *args) {
    int certificates = 0, authorities = 0, revocation_lists = 0;
    if (!X509_STORE_lock(store_of(self))) return raise_tls_error(NULL);
    STACK_OF(X509_OBJECT) *objects = X509_STORE_get0_objects(store_of(self));
    for (int index = 0; index < sk_X509_OBJECT_num(objects); index++) {
        X509_OBJECT *object = sk_X509_OBJECT_value(objects, index);
        X509 *certificate = X509_OBJECT_get0_X509(object);
        certificates += certificate != NULL;
        authorities += certificate && X509_check_ca(certificate);
        revocation_lists += X509_OBJECT_get_type(object) == X509_LU_CRL;
    }
    X509_STORE_unlock(store_of(self));
    return value_build("{sisisi}", "x509", certificates, "crl", revocation_lists, "x509_ca",
                       authorities);
}

Value context_get_ca_certs(Value self, const Arg *args) {
    STACK_OF(X509) *all = X509_STORE_get1_all_certs(store_of(self));
    OWNED Value list = all ? list_new(0) : raise_tls_error(NULL);
    Value (*convert)(X509 *) = args[0].truth ? certificate_encode : certificate_describe;
    for (int index = 0; list && index < sk_X509_num(all); index++) {
        X509 *certificate = sk_X509_value(all, index);
        if (X509_check_ca(certificate) && !list_append_steal(list, convert(certificate)))
            release(take(&list));
    }
    sk_X509_pop_free(all, X509_free);
    return take(&list);
}
