#include "core/report/frame_build.h"

#include "core/base/paths.h"

enum {
    MOST_MODULES = 4096 /* a stranger's report may list any number */
};

/* Pasted text has no modules' addresses, and may give only their last names. */
static bool is_in_module(const struct frame *frame, const struct module *module)
{
    if (module->end && frame->address - frame->offset != module->start)
        return false;
    return strcmp(path_last_name(frame->module), path_last_name(module->path)) == 0;
}

const char *frame_build_id(const struct report *report, const struct frame *frame)
{
    const char *found = NULL;
    for (size_t i = 0; frame->module && i < MIN(report->modules.count, MOST_MODULES); i++) {
        const struct module *module = &report->modules.items[i];
        if (!is_in_module(frame, module))
            continue;
        if (!module->build_id || (found && strcmp(found, module->build_id) != 0))
            return NULL;
        found = module->build_id;
    }
    return found;
}
