/* Finds the library from the executable's own place, so that an installed tree can be moved. */
#include "pyvm/runtime/settings/paths.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/file.h"
#include "pyvm/runtime/settings/config.h"

Paths paths;

static Arena arena;

bool path_is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

Text path_folder(Text path) {
    const char *slash = memrchr(path.data, '/', path.length);
    return (Text){path.data, !slash ? 0 : slash == path.data ? 1 : (size_t)(slash - path.data)};
}

static void append_components(Buffer *out, size_t root, Text path) {
    while (path.length > 0) {
        Text component = text_split(&path, '/');
        if (text_is(component, "..")) {
            while (out->length > root && out->data[--out->length] != '/')
                continue;
        } else if (component.length > 0 && !text_is(component, ".")) {
            buffer_append_byte(out, '/');
            buffer_append_text(out, component);
        }
    }
}

void path_append_absolute(Buffer *out, Text path) {
    size_t root = out->length;
    char folder[PATH_MAX];
    if (!text_starts_with(path, TEXT("/"))) {
        if (!getcwd(folder, sizeof folder)) {
            buffer_append_text(out, path);
            return;
        }
        append_components(out, root, text_from_string(folder));
    }
    append_components(out, root, path);
    if (out->length == root) buffer_append_byte(out, '/');
}

static const char *absolute(Text path) {
    Buffer out = {.arena = &arena};
    path_append_absolute(&out, path);
    return buffer_string(&out);
}

static const char *joined(Text folder, const char *name) {
    return text_format(&arena, "%.*s/%s", TEXT_ARG(folder), name).data;
}

static const char *real_executable(void) {
    char target[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", target, sizeof target);
    return length > 0 ? text_copy(&arena, (Text){target, (size_t)length}).data : NULL;
}

static const char *started_executable(void) {
    const char *name = config.original_arguments.count ? config.original_arguments.items[0] : "";
    if (strchr(name, '/')) return absolute(text_from_string(name));
    const char *search = getenv("PATH");
    for (Text rest = text_from_string(search && *name ? search : ""); rest.length > 0;) {
        Text folder = text_split(&rest, ':');
        const char *candidate = joined(folder.length ? folder : TEXT("."), name);
        if (access(candidate, X_OK) == 0 && path_is_file(candidate))
            return absolute(text_from_string(candidate));
    }
    return NULL;
}

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static Text trimmed(Text text) {
    while (text.length > 0 && is_blank(text.data[0]))
        text = text_slice(text, 1, text.length);
    while (text.length > 0 && is_blank(text.data[text.length - 1]))
        text.length--;
    return text;
}

static bool is_word(Text text, const char *word) {
    return text.length == strlen(word) && strncasecmp(text.data, word, text.length) == 0;
}

/* Reads pyvenv.cfg, and returns its `home`: the folder of the executable it was made from. */
static Text find_environment(void) {
    Text folder = path_folder(text_from_string(paths.executable)), root = path_folder(folder);
    Buffer settings = {.arena = &arena};
    Text home = {0};
    if (!file_read(joined(folder, "pyvenv.cfg"), &settings) &&
        !file_read(joined(root, "pyvenv.cfg"), &settings))
        return home;
    paths.environment = text_copy(&arena, root).data;
    for (Text rest = buffer_text(&settings); rest.length > 0;) {
        Text line = text_split(&rest, '\n');
        Text key = trimmed(text_split(&line, '=')), value = trimmed(line);
        if (is_word(key, "home")) home = value;
        if (is_word(key, "include-system-site-packages"))
            paths.environment_is_closed = !is_word(value, "true");
    }
    return home;
}

/* A file EXECUTABLE._pth lists all of sys.path, and shuts out the environment. */
static void read_pinned_path(void) {
    Buffer lines = {.arena = &arena}, entries = {.arena = &arena};
    if (!file_read(text_format(&arena, "%s._pth", paths.executable).data, &lines)) return;
    config.isolated = config.ignore_environment = config.safe_path = config.no_site = 1;
    Text folder = path_folder(text_from_string(paths.executable));
    for (Text rest = buffer_text(&lines); rest.length > 0;) {
        Text line = text_split(&rest, '\n');
        const char *entry = text_copy(&arena, trimmed(text_split(&line, '#'))).data;
        if (strcmp(entry, "import site") == 0)
            config.no_site = 0;
        else if (*entry)
            buffer_format(&entries, "%s\n", *entry == '/' ? entry : joined(folder, entry));
    }
    paths.pinned_path = buffer_text(&entries);
}

void paths_find(void) {
    const char *real = real_executable(), *started = started_executable();
    paths.executable = paths.base_executable = started ? started : real ? real : "";
    if (!real) real = paths.executable;
    read_pinned_path();
    Text home = find_environment();
    if (paths.environment) {
        char original[PATH_MAX];
        bool is_copy = readlink(paths.executable, original, sizeof original) < 0;
        if (is_copy && home.length > 0 && realpath(joined(home, "pyvm"), original))
            real = text_copy(&arena, text_from_string(original)).data;
        paths.base_executable = real;
    }
    const char *chosen = config_variable("PYTHONHOME");
    paths.prefix = absolute(chosen ? (Text){chosen, strcspn(chosen, ":")}
                                   : path_folder(path_folder(text_from_string(real))));
    paths.library =
        absolute(text_from_string(joined(text_from_string(paths.prefix), LIBRARY_FOLDER)));
}

bool library_is_present(void) {
    static enum { UNKNOWN, PRESENT, ABSENT } state;
    if (state == UNKNOWN)
        state = path_is_file(joined(text_from_string(paths.library), "os.py")) ? PRESENT : ABSENT;
    return state == PRESENT;
}
