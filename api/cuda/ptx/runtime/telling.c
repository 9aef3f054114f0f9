#include "api/cuda/ptx/runtime/telling.h"

#include <libiberty/demangle.h>
#include <stdio.h>

#include "api/cuda/ptx/runtime/settings.h"

static void tell(const struct thread_of_block *thread, unsigned site, const char *what,
                 const char *details, const char *ending)
{
    const struct running_launch *launch = launch_of(thread);
    struct ptx_place place = site_of(thread, site)->statement->place;
    const char *path = g_hash_table_lookup(launch->module->files, GINT_TO_POINTER(place.file));
    g_autofree char *line =
        path && place.line ? g_strdup_printf(" in %s:%d", path, place.line) : NULL;
    g_autofree char *name = cplus_demangle(launch->kernel->name, DMGL_AUTO | DMGL_ANSI);

    const uint32_t *block = launch->block.id;
    const uint32_t *size = launch->block.size;
    fprintf(stderr,
            MARGIN " %s\n" INDENT "at %s%s\n" INDENT
                   "by thread (%u,%u,%u) in block (%u,%u,%u) of size (%u,%u,%u)\n%s%s" MARGIN "\n",
            what, name ?: launch->kernel->name, line ?: "", thread->id[0], thread->id[1],
            thread->id[2], block[0], block[1], block[2], size[0], size[1], size[2], details ?: "",
            ending);
}

void tell_fault(const struct thread_of_block *thread, unsigned site, const char *what,
                const char *details)
{
    tell(thread, site, what, details, "");
}

bool is_worth_telling(const struct thread_of_block *thread, unsigned site)
{
    return !launch_of(thread)->told_sites[site] && !check_settings()->is_quiet &&
           settings_include_thread(thread);
}

void tell_mistake(const struct thread_of_block *thread, unsigned site, const char *what,
                  const char *details)
{
    if (!is_worth_telling(thread, site))
        return;

    launch_of(thread)->told_sites[site] = true;
    tell(thread, site, what, details, INDENT "The launch goes on\n");
}

char *access_text(const struct thread_of_block *thread, unsigned site, unsigned size)
{
    static const char *const accesses[] = {
        [KIND_READ] = "read", [KIND_WRITE] = "write", [KIND_ATOMIC] = "atomic"};
    return g_strdup_printf("%s of size %u bytes", accesses[site_of(thread, site)->access], size);
}

static char *naming_line(const char *symbol, bool is_dynamic)
{
    g_autofree char *whole = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS);
    const char *scope = whole ? strrchr(whole, ':') : NULL;
    return g_strdup_printf(INDENT "That is the %svariable %s\n", is_dynamic ? "dynamic " : "",
                           scope ? scope + 1 : symbol);
}

char *variable_text(const struct running_launch *launch, uint64_t address)
{
    FOR_EACH (place, launch->translation->shared_places) {
        if (place->size ? address - SHARED_WINDOW - place->offset < place->size
                        : address >= launch->block.dynamic.start)
            return naming_line(place->name, place->size == 0);
    }

    for (size_t i = 0; i < launch->module->variables.count; i++) {
        const struct region *region = launch->block.variables[i];
        if (region && address - region->start < region->size)
            return naming_line(launch->module->variables.items[i].name, false);
    }
    return g_strdup("");
}
