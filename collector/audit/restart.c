#include "collector/audit/restart.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collector/audit/static_tls.h"
#include "collector/audit/tls_table.h"

/* The dynamic linker passes over a tunable that it does not know. */
#define GRANT_TUNABLE ":crashtool.granted_tls="
#define OWN_PROGRAM "/proc/self/exe"

enum {
    /* Of static TLS where the program itself asks for no more; no tunable raises it. */
    GREATEST_ALIGNMENT = 64,
    /* After "#!" stand an interpreter and one argument at most. */
    LAST_SCRIPT_POSITION = 2,
};

static size_t granted;
static size_t needed;

void restart_take_over(void)
{
    char *tunables = getenv(TUNABLES_VARIABLE);
    char *grant = tunables ? strstr(tunables, GRANT_TUNABLE) : NULL;
    if (grant) {
        granted = strtoul(grant + strlen(GRANT_TUNABLE), NULL, 10);
        *grant = '\0';
    }
}

/* All zero where the file has none. */
static ElfW(Phdr) tls_segment(const char *path)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segment = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return segment;

    int count = read(file, &header, sizeof header) == sizeof header ? header.e_phnum : 0;
    for (int i = 0; i < count && segment.p_type != PT_TLS; i++) {
        off_t offset = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(file, &segment, sizeof segment, offset) != sizeof segment)
            break;
    }
    close(file);
    return segment.p_type == PT_TLS ? segment : (ElfW(Phdr)){0};
}

static bool demands_static_tls(const struct link_map *library)
{
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_FLAGS)
            return entry->d_un.d_val & DF_STATIC_TLS;
    }
    return false;
}

/* As the kernel got them: a dynamic linker that was run by name has since taken its own away. */
static char **read_arguments(void)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        return NULL;

    char **arguments = NULL;
    for (size_t count = 0;; count++) {
        char **more = reallocarray(arguments, count + 1, sizeof *arguments);
        if (!more)
            abort();

        arguments = more;
        arguments[count] = NULL;
        if (getdelim(&arguments[count], &(size_t){0}, '\0', file) < 0) {
            free(arguments[count]);
            arguments[count] = NULL;
            fclose(file);
            return arguments;
        }
    }
}

static bool is_own_program(const char *path)
{
    struct stat named;
    struct stat own;
    return stat(path, &named) == 0 && stat(OWN_PROGRAM, &own) == 0 && named.st_dev == own.st_dev &&
           named.st_ino == own.st_ino;
}

/* By the path that it was first started by, where possible, as its name comes from that. */
static void start_again(void)
{
    char **arguments = read_arguments();
    const char *path = (const char *)getauxval(AT_EXECFN);
    if (!arguments)
        return;
    if (is_own_program(path))
        execv(path, arguments);

    bool has_interpreter = getauxval(AT_BASE) != 0;
    for (int i = 0; has_interpreter && i <= LAST_SCRIPT_POSITION && arguments[i]; i++) {
        if (i > 0 && strcmp(arguments[i], path) == 0)
            execv(path, arguments + i);
    }
    execv(OWN_PROGRAM, arguments);
    free(arguments);
}

static void start_with_room(void)
{
    const char *present = getenv(TUNABLES_VARIABLE);
    char *tunables;
    if (asprintf(&tunables, "%s" GRANT_TUNABLE "%zu:" SPARE_TLS_TUNABLE "%zu",
                 present ? present : "", needed, spare_tls_of(present) + needed) < 0)
        return;

    if (setenv(TUNABLES_VARIABLE, tunables, 1) == 0)
        start_again();
    free(tunables);
}

void restart_if_short_of_tls(const struct link_map *library)
{
    ElfW(Phdr) segment = tls_segment(library->l_name);
    if (segment.p_memsz == 0)
        return;

    tls_table_count_library();
    if (segment.p_align > GREATEST_ALIGNMENT && demands_static_tls(library)) {
        unsetenv("LD_AUDIT");
        start_again();
    }

    /* Any of it may be static, as that is up to the code that uses it. */
    needed += segment.p_memsz + segment.p_align;
    if (needed > granted + BORROWED_TLS)
        start_with_room();
}
