#include "api/opencl/decode/library_caches.h"

#include <glob.h>
#include <sys/stat.h>

#include "core/base/paths.h"
#include "stack/maps.h"

enum {
    LARGEST_FILE = 64 << 20,
    MD5_DIGITS = 32,
};

/* The first file that matches the pattern and holds the bytes, or NULL. */
static char *find_file_with(const char *pattern, struct slice bytes, bool is_all,
                            struct pack *contents)
{
    glob_t found = {0};
    glob(pattern, GLOB_NOSORT | GLOB_BRACE, NULL, &found);

    char *path = NULL;
    for (size_t i = 0; i < found.gl_pathc && !path; i++) {
        struct stat status;
        contents->size = 0;
        if (stat(found.gl_pathv[i], &status) == 0 && (size_t)status.st_size >= bytes.size &&
            (!is_all || (size_t)status.st_size == bytes.size) &&
            pack_append_file(contents, found.gl_pathv[i], LARGEST_FILE) &&
            memmem(contents->bytes, contents->size, bytes.bytes, bytes.size))
            path = g_strdup(found.gl_pathv[i]);
    }
    globfree(&found);
    return path;
}

/* ---- PyOpenCL keeps each source beside its binary */

static bool find_in_pyopencl(struct slice binary, struct pack *source)
{
    g_autofree char *pattern =
        g_build_filename(g_get_user_cache_dir(), "pyopencl", "*", "*", "binary", NULL);
    SCOPED_PACK contents = {0};
    g_autofree char *found = find_file_with(pattern, binary, true, &contents);
    if (!found)
        return false;

    g_autofree char *folder = g_path_get_dirname(found);
    g_autofree char *path = g_build_filename(folder, "source.cl", NULL);
    return pack_append_file(source, path, LARGEST_FILE);
}

/* ---- OpenCV has its sources in its libraries, and starts a file of its cache with their digest */

/* The digest is of the source as its build wrote it into C++, one quoted line after another. */
static bool has_opencv_digest(struct slice text, const char *digest)
{
    g_autoptr(GString) quoted = g_string_new_len(text.bytes, (gssize)text.size);
    g_string_replace(quoted, "\\", "\\\\", 0);
    g_string_replace(quoted, "\"", "\\\"", 0);
    g_string_replace(quoted, "\n", "\\n\"\n\"", 0);
    g_autofree char *own =
        g_compute_checksum_for_string(G_CHECKSUM_MD5, quoted->str, (gssize)quoted->len - 1);
    return strcmp(own, digest) == 0;
}

static bool find_in_library(const char *path, const char *digest, struct pack *source)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const char *at = file ? g_mapped_file_get_contents(file) : NULL;
    const char *end = at ? at + g_mapped_file_get_length(file) : NULL;
    if (!at || !memmem(at, end - at, digest, MD5_DIGITS + 1))
        return false;

    /* A source is a string that ends with its last line's end. */
    for (const char *last; (last = memmem(at, end - at, "\n", sizeof "\n")); at = last + 1) {
        const char *before = memrchr(at, '\0', last - at);
        struct slice text = {before ? before + 1 : at, last + 1 - (before ? before + 1 : at)};
        if (has_opencv_digest(text, digest)) {
            pack_append(source, text.bytes, text.size);
            return true;
        }
    }
    return false;
}

static bool find_in_opencv(const struct maps *maps, struct slice binary, struct pack *source)
{
    const char *chosen = g_getenv("OPENCV_OPENCL_CACHE_DIR");
    g_autofree char *pattern = chosen ? g_build_filename(chosen, "*", "*.bin", NULL)
                                      : g_build_filename(g_get_user_cache_dir(), "opencv", "*",
                                                         "opencl_cache", "*", "*.bin", NULL);
    SCOPED_PACK contents = {0};
    g_autofree char *found = find_file_with(pattern, binary, false, &contents);
    uint32_t length = 0;
    if (found && contents.size > sizeof length + MD5_DIGITS)
        memcpy(&length, contents.bytes, sizeof length);
    if (length != MD5_DIGITS)
        return false;

    /* The first image is the executable, which may have OpenCV linked into it. */
    g_autofree char *digest = g_strndup(contents.bytes + sizeof length, MD5_DIGITS);
    FOR_EACH (image, maps->images) {
        const char *name = path_last_name(image->first->path);
        bool may_have =
            image == maps->images.items || strstr(name, "opencv") || g_str_has_prefix(name, "cv2");
        if (may_have && find_in_library(image->first->path, digest, source))
            return true;
    }
    return false;
}

static const struct maps *maps_of(const struct reading *reading)
{
    static const struct maps none;
    return reading->request->symbols ? symbols_maps(reading->request->symbols) : &none;
}

bool library_cache_source(const struct reading *reading, struct slice binary, struct pack *source)
{
    return find_in_pyopencl(binary, source) || find_in_opencv(maps_of(reading), binary, source);
}

/* ---- Advice */

char *library_cache_advice(const struct reading *reading)
{
    static const struct {
        const char *module;
        const char *library;
        const char *change;
    } settings[] = {
        {"*/libopencv_core*", "OpenCV", "OPENCV_OPENCL_CACHE_ENABLE=0"},
        {"*/cv2*.so", "OpenCV", "OPENCV_OPENCL_CACHE_ENABLE=0"},
        {"*/pyopencl/_cl.*", "PyOpenCL", "PYOPENCL_NO_CACHE=1"},
        {"*/libclFFT*", "clFFT", "CLFFT_CACHE_PATH unset"},
        {"*/libafopencl*", "ArrayFire", "AF_JIT_KERNEL_CACHE_DIRECTORY set to an empty folder"},
    };

    GString *advice =
        g_string_new("If it comes from a cache, empty that and run the program again");
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        FOR_EACH (image, maps_of(reading)->images) {
            if (g_pattern_match_simple(settings[i].module, image->first->path) &&
                !strstr(advice->str, settings[i].library))
                g_string_append_printf(advice, "; for %s's, run it with %s", settings[i].library,
                                       settings[i].change);
        }
    }
    if (g_getenv("VIENNACL_CACHE_PATH"))
        g_string_append(advice, "; for ViennaCL's, run it with VIENNACL_CACHE_PATH unset");
    return g_string_free(g_string_append_c(advice, '.'), FALSE);
}
