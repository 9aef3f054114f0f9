#include "api/cuda/ptx/runtime/building.h"

#include <dlfcn.h>
#include <errno.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <stdbool.h>

#include "api/cuda/ptx/debug/names.h"
#include "api/cuda/table/libraries.h"

enum {
    /* Past this the optimizer takes longer than most launches. */
    LONGEST_OPTIMIZED = 400 << 10,
    PRIVATE_FOLDER = 0700,
    PRIVATE_FILE = 0600,
};

__asm__(".section .rodata\n"
        "prelude_text:\n"
        ".incbin \"api/cuda/ptx/translate/interface.h\"\n"
        ".incbin \"api/cuda/ptx/runtime/prelude.h\"\n"
        ".byte 0\n"
        ".previous\n");
extern const char prelude_text[] __attribute__((visibility("hidden")));

/* The compiler is no part of the program that is being recorded. */
static GStrv plain_environment(void)
{
    return g_environ_unsetenv(g_environ_unsetenv(g_get_environ(), "LD_AUDIT"), "LD_PRELOAD");
}

static bool run_compiler(const char *text, const char *source, const char *options,
                         const char *made, char **problem)
{
    g_autofree char *line =
        g_strconcat("cc -w -shared -fPIC -fwrapv -fno-strict-aliasing -ffp-contract=off "
                    "-fno-math-errno -frounding-math -fstack-clash-protection ",
                    options, NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add_many(builder, source, "-o", made, "-lm", NULL);

    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_auto(GStrv) environment = plain_environment();
    g_autoptr(GError) error = NULL;
    g_autofree char *complaint = NULL;
    bool is_made =
        g_file_set_contents_full(source, text, -1, 0, PRIVATE_FILE, &error) &&
        g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                     NULL, NULL, NULL, &complaint, NULL, &error) &&
        g_file_test(made, G_FILE_TEST_EXISTS);
    g_unlink(source);

    const char *reason = error ? error->message : strstr(complaint ?: "", "error") ?: "";
    if (!is_made)
        *problem = g_strdup_printf("needs a C compiler as `cc` that builds its kernels: %.*s",
                                   (int)strcspn(reason, "\n"), reason);
    return is_made;
}

static bool compile_for_debugger(const char *whole, const char *source, const char *made,
                                 char **problem)
{
    g_autofree char *assembly = NULL;
    if (!run_compiler(whole, source, "-g -S -xc", made, problem))
        return false;

    g_file_get_contents(made, &assembly, NULL, NULL);
    g_unlink(made);
    g_autofree char *restored = names_restore(assembly ?: "");
    return run_compiler(restored, source, "-xassembler", made, problem);
}

/* Others may build the same kernel now, and in a sandbox they have the same process id. */
static bool compile(const char *whole, const char *path, char **problem)
{
    g_autofree char *folder = g_strconcat(path, ".XXXXXX", NULL);
    if (!mkdtemp(folder)) {
        *problem = g_strdup_printf("cannot make the folder %s: %s", folder, g_strerror(errno));
        return false;
    }

    g_autofree char *source = g_build_filename(folder, "source", NULL);
    g_autofree char *made = g_build_filename(folder, "made", NULL);
    const char *options = strlen(whole) > LONGEST_OPTIMIZED ? "-Og -g1 -xc" : "-O1 -g1 -xc";
    bool is_made = g_getenv(PTX_DEBUG_VARIABLE)
                       ? compile_for_debugger(whole, source, made, problem)
                       : run_compiler(whole, source, options, made, problem);
    if (is_made)
        g_rename(made, path);
    g_rmdir(folder);
    return is_made;
}

translated_function *kernel_build(const char *code, char **problem)
{
    g_autofree char *whole = g_strconcat("#line 1 \"<ptx>\"\n", prelude_text, code, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, whole, -1);
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "crashtool", "ptx", NULL);
    g_autofree char *path = g_strconcat(folder, "/", digest, ".ptx.so", NULL);

    g_mkdir_with_parents(folder, PRIVATE_FOLDER);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) && !compile(whole, path, problem))
        return NULL;

    void *library = dlopen(path, RTLD_NOW);
    translated_function *const *kernel = library ? dlsym(library, KERNEL_SYMBOL) : NULL;
    if (!kernel)
        *problem = g_strdup_printf("cannot load a kernel that it has built: %s", dlerror());
    return kernel ? *kernel : NULL;
}
