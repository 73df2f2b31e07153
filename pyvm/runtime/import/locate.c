/* Finds a module's file in a list of folders. A folder that is searched often is listed, so that a
 * miss costs one system call; a listing only ever rules files out, and only while it is current. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "pyvm/objects/api.h"
#include "pyvm/runtime/import/machinery.h"
#include "pyvm/runtime/settings/paths.h"

enum {
    SEARCHES_BEFORE_LISTING = 8,
    /* A folder changed more recently could change again without its time moving. */
    SECONDS_TO_SETTLE = 2,
};

void location_release(const Location *location) {
    release(location->file);
    release(location->folders);
}

/* From each folder's path to a count of searches, or to (modification time, listing). A listing is
 * a dict from the hash of each stem to the forms in which the folder has it. */
static Value listings;
enum { MOST_LISTINGS = 1024 };

static const struct {
    const char *suffix;
    Origin origin;
} file_forms[] = {{EXTENSION_SUFFIX, ORIGIN_EXTENSION},
                  {".so", ORIGIN_EXTENSION},
                  {".py", ORIGIN_SOURCE},
                  {".pyc", ORIGIN_UNUSUAL}};

/* A set of forms has a bit for each of those, and then one for the bare stem. */
enum { FORM_BARE = 1 << COUNT_OF(file_forms), ALL_FORMS = 2 * FORM_BARE - 1 };

static Value stem_key(const char *file_name) {
    return small_int((int64_t)(text_hash((Text){file_name, strcspn(file_name, ".")}) >> 2));
}

static unsigned form_of(const char *file_name) {
    const char *suffix = strchr(file_name, '.');
    for (size_t index = 0; suffix && index < COUNT_OF(file_forms); index++)
        if (strcmp(suffix, file_forms[index].suffix) == 0) return 1U << index;
    return suffix ? 0 : FORM_BARE;
}

static unsigned listed_forms(Value listing, Value key) {
    Value forms = dict_peek(listing, key);
    return forms ? (unsigned)small_int_value(forms) : 0;
}

static Value list_folder(const char *folder) {
    OWNED Value listing = dict_new();
    DIR *stream = listing ? opendir(folder) : NULL;
    if (!stream) return NULL;
    bool is_whole = true;
    for (const struct dirent *entry; is_whole && (entry = readdir(stream));) {
        Value key = stem_key(entry->d_name);
        is_whole =
            dict_set(listing, key, small_int(listed_forms(listing, key) | form_of(entry->d_name)));
    }
    closedir(stream);
    return is_whole ? take(&listing) : NULL;
}

static Value next_record(Value record, const char *folder, const struct stat *status, Value stamp) {
    if (record && is_tuple(record) && tuple_peek(record, 0) == stamp) return retain(record);
    int64_t searches = record && is_small_int(record) ? small_int_value(record) + 1 : 1;
    Value listing = NULL;
    if (searches >= SEARCHES_BEFORE_LISTING && time(NULL) - status->st_mtime > SECONDS_TO_SETTLE)
        listing = list_folder(folder);
    return listing ? tuple_pair_steal(stamp, listing) : small_int(searches);
}

void locate_forget_listings(void) {
    release(take(&listings));
}

/* All of them if in doubt. The listings are an economy, so a failure in keeping them is dropped. */
static unsigned possible_forms(const char *folder, const struct stat *status, const char *stem) {
    if (listings && dict_length(listings) >= MOST_LISTINGS) locate_forget_listings();
    if (!listings) listings = dict_new();
    OWNED Value key = bytes_from(folder, (ssize_t)strlen(folder));
    Value stamp =
        small_int((status->st_mtim.tv_sec << 30 | status->st_mtim.tv_nsec) & SMALL_INT_MAX);
    OWNED Value record =
        key && listings ? next_record(dict_peek(listings, key), folder, status, stamp) : NULL;
    if (!record || !dict_set(listings, key, record) || error_pending()) {
        error_clear();
        return ALL_FORMS;
    }
    return is_tuple(record) ? listed_forms(tuple_peek(record, 1), stem_key(stem)) : ALL_FORMS;
}

static Value path_str(Buffer *path) {
    return path->failed ? raise_memory_error() : str_from_path(path->data, path->length);
}

/* Tries the suffix of each of these forms on `path`, and leaves it as it was. */
static bool try_suffixes(Buffer *path, unsigned forms, Location *location) {
    size_t length = path->length;
    for (size_t index = 0; index < COUNT_OF(file_forms) && !location->origin; index++) {
        if (!(forms >> index & 1)) continue;
        buffer_append_string(path, file_forms[index].suffix);
        if (path_is_file(buffer_string(path))) {
            location->origin = file_forms[index].origin;
            if (!(location->file = path_str(path))) return false;
        }
        path->length = length;
    }
    return true;
}

/* `path` is a folder joined with the module's name. A bare folder is added to `portions`. */
static bool try_package_or_file(Buffer *path, unsigned forms, Location *location, Value portions) {
    if (!(forms & FORM_BARE) || !path_is_folder(buffer_string(path)))
        return try_suffixes(path, forms, location);
    OWNED Value folder = path_str(path);
    size_t length = path->length;
    buffer_append_string(path, "/__init__");
    if (!folder || !try_suffixes(path, ALL_FORMS, location)) return false;
    if (location->origin) return (location->folders = list_from_array(&folder, 1)) != NULL;
    path->length = length;
    return try_suffixes(path, forms, location) && list_append(portions, folder);
}

/* As importlib does, this puts the working folder before a relative path and tidies no further. */
static bool append_search_folder(Buffer *path, Text entry) {
    char working[PATH_MAX];
    if (text_is(entry, ".")) entry.length = 0;
    if (!text_starts_with(entry, TEXT("/"))) {
        if (!getcwd(working, sizeof working)) return false;
        buffer_append_string(path, working);
        if (path->length > 1) buffer_append_byte(path, '/');
    }
    buffer_append_text(path, entry);
    while (path->length > 1 && path->data[path->length - 1] == '/')
        path->length--;
    return true;
}

static bool search_folder(Text entry, const char *stem, Location *location, Value portions) {
    char storage[512];
    SCOPED_BUFFER path = BUFFER_OVER(storage);
    struct stat status;
    if (!append_search_folder(&path, entry)) return true;
    bool exists = stat(buffer_string(&path), &status) == 0;
    if (!exists || !S_ISDIR(status.st_mode)) {
        /* A zip file, or a folder inside one. */
        if (exists || errno == ENOTDIR) location->origin = ORIGIN_UNUSUAL;
        return true;
    }
    unsigned forms = possible_forms(path.data, &status, stem);
    if (path.length > 1) buffer_append_byte(&path, '/');
    buffer_append_string(&path, stem);
    return try_package_or_file(&path, forms, location, portions);
}

/* NULL, with nothing raised, for a name that no file can have. */
static Value encode_name(Value name) {
    OWNED Value bytes = str_to_path(name);
    error_catch(UnicodeError);
    return bytes && strlen(bytes_text(bytes).data) == bytes_text(bytes).length ? take(&bytes)
                                                                               : NULL;
}

bool locate_in_folders(Value folders, Value name, Location *location) {
    OWNED Value encoded = encode_name(name);
    OWNED Value portions = list_new(0);
    if (error_pending()) return false;
    const char *stem = encoded ? bytes_text(encoded).data : "";
    if (strrchr(stem, '.')) stem = strrchr(stem, '.') + 1;
    if (!folders || !has_type(folders, &list_type) || !*stem || strchr(stem, '/'))
        location->origin = ORIGIN_UNUSUAL;
    for (ssize_t index = 0; !location->origin && index < list_length(folders); index++) {
        if (!is_str(list_peek(folders, index))) continue;
        OWNED Value folder = retain(list_peek(folders, index));
        OWNED Value entry = importlib_has_own_finder(folder) ? NULL : encode_name(folder);
        if (entry ? !search_folder(bytes_text(entry), stem, location, portions) : error_pending())
            return false;
        if (!entry) location->origin = ORIGIN_UNUSUAL;
    }
    if (!location->origin && list_length(portions) > 0)
        *location = (Location){ORIGIN_NAMESPACE, .folders = take(&portions)};
    return true;
}

Value locate_foreign_extension(Value folders, Value name) {
    static const char *const tags[] = {"cpython-313-" MULTIARCH, "abi3"};
    OWNED Value stem = module_name_tail(name);
    for (ssize_t index = 0; stem && is_list(folders) && index < list_length(folders); index++) {
        OWNED Value folder = retain(list_peek(folders, index));
        for (size_t tag = 0; is_str(folder) && tag < COUNT_OF(tags); tag++) {
            OWNED Value file = str_printf("%U/%U.%s.so", str_length(folder) ? folder : LITERAL("."),
                                          stem, tags[tag]);
            OWNED Value path = file ? encode_name(file) : NULL;
            if (path && path_is_file(bytes_text(path).data)) return take(&file);
            error_clear();
        }
    }
    error_clear();
    return NULL;
}
