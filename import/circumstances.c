#include "import/circumstances.h"

#include "core/base/paths.h"
#include "core/report/frames.h"

enum {
    MODULE_LIMIT = 256
};

void circumstances_clear(struct circumstances *circumstances)
{
    application_clear(&circumstances->application);
    host_clear(&circumstances->host);
    device_info_clear(&circumstances->device);
    FOR_EACH (module, circumstances->modules)
        module_clear(module);
    FOR_EACH (package, circumstances->packages)
        pair_clear(package);
    g_free(circumstances->modules.items);
    g_free(circumstances->packages.items);
    *circumstances = (struct circumstances){0};
}

void circumstances_set(char **field, char *text)
{
    if (*field)
        g_free(text);
    else
        *field = text;
}

void circumstances_set_time(struct circumstances *circumstances, struct span date, struct span time,
                            struct span zone)
{
    g_autofree char *name = span_solid(zone);
    g_autofree char *text =
        g_strdup_printf("%.*sT%.*s", (int)date.length, date.text, (int)time.length, time.text);
    g_autoptr(GTimeZone) known = g_time_zone_new_identifier(name ?: "UTC") ?: g_time_zone_new_utc();
    g_autoptr(GDateTime) moment = g_date_time_new_from_iso8601(text, known);
    if (moment)
        circumstances->time = g_date_time_to_unix(moment);
}

void circumstances_add_module(struct circumstances *circumstances, struct span path,
                              struct span build_id, struct span package)
{
    if (build_id.length && circumstances->modules.count < MODULE_LIMIT)
        *list_add(&circumstances->modules) =
            (struct module){.path = span_path(path), .build_id = span_solid(build_id)};
    if (package.length && circumstances->packages.count < MODULE_LIMIT)
        *list_add(&circumstances->packages) = (struct pair){span_path(path), span_solid(package)};
}

#define ADOPT(field) circumstances_set(&circumstances->field, TAKE(other->field))

void circumstances_absorb(struct circumstances *circumstances, struct circumstances *other)
{
    ADOPT(application.name);
    ADOPT(application.version);
    ADOPT(application.executable);
    ADOPT(host.system);
    ADOPT(host.processor);
    ADOPT(device.platform);
    ADOPT(device.driver_version);
    if (!circumstances->application.process_id)
        circumstances->application.process_id = other->application.process_id;
    if (!circumstances->application.annotations.count)
        circumstances->application.annotations = TAKE(other->application.annotations);
    if (!circumstances->time)
        circumstances->time = other->time;
    if (!circumstances->modules.count)
        circumstances->modules = TAKE(other->modules);
    if (!circumstances->packages.count)
        circumstances->packages = TAKE(other->packages);
}

static const char *package_of(const struct circumstances *circumstances, const struct frame *frame)
{
    FOR_EACH (package, circumstances->packages) {
        if (strcmp(path_last_name(package->name), path_last_name(frame->module)) == 0)
            return package->value;
    }
    return NULL;
}

/* The version of the driver is that of the package of its innermost frame. */
static void note_drivers_package(const struct circumstances *circumstances, struct report *report)
{
    FOR_EACH (frame, report_stack(report)->frames) {
        const char *package = package_of(circumstances, frame);
        if (!package || frame_owner(frame) != OWNER_DRIVER)
            continue;

        g_autoptr(GMatchInfo) version = NULL;
        if (g_regex_match(pattern_of("-(\\d+(?:\\.\\d+)+)"), package, 0, &version))
            circumstances_set(&report->device.driver_version, g_match_info_fetch(version, 1));
        string_list_add(&report->notes, "%s is from the package %s.", frame->module, package);
        return;
    }
}

void circumstances_move(struct circumstances *circumstances, struct report *report)
{
    report->application = TAKE(circumstances->application);
    report->host = TAKE(circumstances->host);
    report->device = TAKE(circumstances->device);
    FOR_EACH (module, circumstances->modules)
        *list_add(&report->modules) = TAKE(*module);
    if (circumstances->time > 0 && circumstances->time < report->time)
        report->time = circumstances->time;
    note_drivers_package(circumstances, report);
}
