#include "runner/devices/shared_builds.h"

#include <sys/stat.h>

#include "core/base/digest.h"
#include "core/base/scratch.h"

struct shared_builds {
    struct scratch *scratch;
    int users;
};

static struct shared_builds current;

struct shared_builds *shared_builds_open(const struct report *report)
{
    if (report->fault.place != PLACE_KERNEL || report->fault.during_exit)
        return NULL;

    /* Without the folder all works as well, only more slowly. */
    AUTO(error) error = current.scratch ? NULL : scratch_new(&current.scratch);
    if (error)
        return NULL;

    current.users++;
    return &current;
}

void shared_builds_free(struct shared_builds *builds)
{
    if (builds && --builds->users == 0)
        g_clear_pointer(&builds->scratch, scratch_free);
}

bool builds_are_shared(void)
{
    return current.scratch != NULL;
}

char *shared_builds_folder(const struct device *device)
{
    if (!builds_are_shared())
        return NULL;

    g_autofree char *name = id_from_text(device->name);
    g_autofree char *folder = g_build_filename(current.scratch->path, name, NULL);
    return g_mkdir_with_parents(folder, S_IRWXU) == 0 ? g_steal_pointer(&folder) : NULL;
}
