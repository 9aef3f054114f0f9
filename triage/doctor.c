#include "triage/doctor.h"

#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/outbox/settings.h"
#include "db/db.h"
#include "runner/devices/devices.h"

#define LOADER "libOpenCL.so.1"
#define LAYER_SETTING "OPENCL_LAYERS"

enum {
    LARGEST_LOADER = 64 << 20
};

const char *const health_names[] = {"ok", "warning", "failed", NULL};

/* clang-format off */
SHAPE(checkup_item,
      FIELD(checkup_item, name),
      ENUM_FIELD(checkup_item, health, health_names),
      FIELD(checkup_item, finding),
      FIELD(checkup_item, remedy));

SHAPE(checkup,
      LIST_FIELD(checkup, checks, checkup_item));
/* clang-format on */

G_GNUC_PRINTF(5, 6)
static void note(struct checkup *checkup, const char *name, enum health health, const char *remedy,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *finding = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    *list_add(&checkup->checks) =
        (struct checkup_item){g_strdup(name), health, finding, g_strdup(remedy)};
}

static void check_home(struct checkup *checkup)
{
    g_autofree char *home = path_of_home();
    AUTO(db) db = NULL;
    AUTO(error) error = db_open_home(&db);
    if (error)
        note(checkup, "home", HEALTH_FAILED, NULL, "%s", error->message);
    else
        note(checkup, "home", HEALTH_OK, NULL, "%s", home);
}

static void check_parts(struct checkup *checkup)
{
    static const char *const helpers[] = {"handler", "worker", "inspector", "syntax"};

    SCOPED(string_list) parts = {0};
    *list_add(&parts) = path_of_part("lib/libcrashtool.so");
    for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++)
        *list_add(&parts) = path_of_helper(helpers[i]);

    FOR_EACH (part, parts) {
        if (access(*part, R_OK) < 0) {
            note(checkup, "recorder", HEALTH_FAILED, "build or install crashtool again",
                 "%s is missing", *part);
            return;
        }
    }
    note(checkup, "recorder", HEALTH_OK, NULL, "%s", parts.items[0]);
}

/* A loader that ignores layers does so silently; one that honours them must name the setting. */
static bool knows_layers(const char *loader)
{
    g_autoptr(GBytes) code = NULL;
    AUTO(error) error = file_read(loader, LARGEST_LOADER, &code);
    return !error && memmem(g_bytes_get_data(code, NULL), g_bytes_get_size(code), LAYER_SETTING,
                            strlen(LAYER_SETTING));
}

static void check_loader(struct checkup *checkup)
{
    struct link_map *map = NULL;
    void *loader = dlopen(LOADER, RTLD_LAZY | RTLD_LOCAL);
    if (!loader || dlinfo(loader, RTLD_DI_LINKMAP, &map) < 0) {
        note(checkup, "loader", HEALTH_FAILED, "install ocl-icd-libopencl1",
             LOADER " cannot be loaded");
        return;
    }

    if (knows_layers(map->l_name))
        note(checkup, "loader", HEALTH_OK, NULL, "%s, with layers", map->l_name);
    else
        note(checkup, "loader", HEALTH_WARNING, "use `crashtool run`, or LD_PRELOAD the recorder",
             "%s ignores " LAYER_SETTING, map->l_name);
    dlclose(loader);
}

static void check_drivers(struct checkup *checkup)
{
    SCOPED(device_list) list = {0};
    AUTO(error) error = devices_of(API_OPENCL, true, &list);

    SCOPED(string_list) usable = {0};
    FOR_EACH (device, list.devices) {
        if (device->problem)
            note(checkup, "driver", HEALTH_WARNING,
                 "mend or remove that driver; the others work without it", "%s: %s", device->name,
                 device->problem);
        else if (!device_is_checker(device))
            *list_add(&usable) = driver_label(&device->info);
    }

    g_autofree char *names = string_list_in_prose(&usable);
    if (usable.count > 0)
        note(checkup, "drivers", HEALTH_OK, NULL, "%s", names);
    else
        note(checkup, "drivers", HEALTH_FAILED,
             "install pocl-opencl-icd, or see `crashtool help devices`", "%s",
             error ? error->message : "no OpenCL driver has a device");

    if (devices_checker(&list))
        note(checkup, "checker", HEALTH_OK, NULL, "Oclgrind");
    else
        note(checkup, "checker", HEALTH_WARNING,
             "install oclgrind, which Debian 13 lacks, or build it from its source",
             "without Oclgrind, triage says less and minimizing is slower");
}

static bool can_trace_a_child(void)
{
    pid_t child = fork();
    if (child == 0) {
        pause();
        _exit(EXIT_SUCCESS);
    }
    if (child < 0)
        return false;

    bool is_traced = ptrace(PTRACE_SEIZE, child, NULL, NULL) == 0;
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    return is_traced;
}

static void check_ptrace(struct checkup *checkup)
{
    if (can_trace_a_child())
        note(checkup, "ptrace", HEALTH_OK, NULL, "reports hold every thread's backtrace");
    else
        note(checkup, "ptrace", HEALTH_WARNING,
             "set kernel.yama.ptrace_scope to 1 or 0; in a container, allow ptrace",
             "forbidden, so reports hold the faulting thread's backtrace alone");
}

static void check_sandbox(struct checkup *checkup)
{
    const char *setting = g_getenv(SANDBOX_SETTING);
    const char *remedy = NULL;
    AUTO(error) error = sandbox_try(&remedy);
    if (g_strcmp0(setting, "off") == 0)
        note(checkup, "sandbox", HEALTH_WARNING, "unset " SANDBOX_SETTING,
             "switched off, so reports from other machines run unconfined");
    else if (error)
        note(checkup, "sandbox", HEALTH_WARNING, remedy,
             "%s, so reports from other machines cannot be run", error->message);
    else
        note(checkup, "sandbox", HEALTH_OK, NULL,
             "bubblewrap confines reports from other machines");
}

static void check_program(struct checkup *checkup, const char *program, const char *remedy,
                          const char *loss)
{
    g_autofree char *path = g_find_program_in_path(program);
    if (path)
        note(checkup, program, HEALTH_OK, NULL, "%s", path);
    else
        note(checkup, program, HEALTH_WARNING, remedy, "missing, so %s", loss);
}

static void check_upload(struct checkup *checkup)
{
    SCOPED(upload_settings) settings = {0};
    AUTO(error) error = upload_settings_fill_from_user(&settings);
    if (error)
        note(checkup, "upload", HEALTH_WARNING, NULL, "%s", error->message);
    else if (settings.server && settings.consent > CONSENT_NONE)
        note(checkup, "upload", HEALTH_OK, NULL, "to %s, with consent for %s", settings.server,
             consent_names[settings.consent]);
    else
        note(checkup, "upload", HEALTH_OK, NULL, "no server with consent is set for this user");
}

struct checkup doctor_examine(void)
{
    struct checkup checkup = {0};
    check_home(&checkup);
    check_parts(&checkup);
    check_loader(&checkup);
    check_drivers(&checkup);
    check_ptrace(&checkup);
    check_sandbox(&checkup);
    check_program(&checkup, "cc", "install gcc and ocl-icd-opencl-dev",
                  "exports cannot be checked");
    check_program(&checkup, "gdb", "install gdb", "`crashtool debug` cannot run");
    check_upload(&checkup);
    return checkup;
}
