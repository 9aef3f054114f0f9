#include "collector/supervisor/recorded_environment.h"

#include "collector/audit/static_tls.h"
#include "core/base/paths.h"
#include "core/journal/budget.h"
#include "core/journal/crash.h"

/* Pages that are never written cost nothing. */
#define WHOLE_RUN_BUDGET "2G"

/* In front, as ocl-icd shows a program's children only the first of several layers. */
static struct error *prepend_library(GStrv *environment, const char *variable, const char *library)
{
    g_autofree char *path = path_of_part(library);
    if (access(path, R_OK) != 0)
        return error_from_errno("cannot record without %s; build or install crashtool again", path);
    if (strchr(path, ':'))
        return error_new(ERROR_FAILED, "cannot record with %s: move it to a path with no colon",
                         path);

    const char *present = g_environ_getenv(*environment, variable);
    g_auto(GStrv) entries = g_strsplit(present ? present : "", ":", -1);
    if (g_strv_contains((const char *const *)entries, path))
        return NULL;

    g_autofree char *value = entries[0] ? g_strconcat(path, ":", present, NULL) : g_strdup(path);
    *environment = g_environ_setenv(*environment, variable, value, TRUE);
    return NULL;
}

static void add_spare_tls(GStrv *environment)
{
    const char *present = g_environ_getenv(*environment, TUNABLES_VARIABLE);
    g_autofree char *tunables =
        g_strdup_printf("%s%s" SPARE_TLS_TUNABLE "%zu", present ? present : "", present ? ":" : "",
                        spare_tls_of(present) + RETURNED_TLS);
    *environment = g_environ_setenv(*environment, TUNABLES_VARIABLE, tunables, TRUE);
}

/*
 * Under LD_AUDIT some static TLS comes from the heap instead. LeakSanitizer, in AddressSanitizer
 * too, guesses the bounds of such blocks, and dies at exit of a wrong guess.
 */
static void keep_leak_checks_working(GStrv *environment)
{
    const char *present = g_environ_getenv(*environment, "LSAN_OPTIONS");
    g_autofree char *options = g_strjoin(":", "intercept_tls_get_addr=0", present, NULL);
    *environment = g_environ_setenv(*environment, "LSAN_OPTIONS", options, TRUE);
}

/* The recorder itself cannot complain, and would take the default. */
static struct error *check_budget(void)
{
    const char *text = g_getenv("CRASHTOOL_BUDGET");
    size_t budget;
    if (!text || !*text || budget_parse(text, &budget))
        return NULL;
    return error_new(ERROR_USAGE, "CRASHTOOL_BUDGET is \"%s\"; give a size from %zuM to %zuG", text,
                     BUDGET_LEAST >> 20, BUDGET_MOST >> 30);
}

struct error *recorded_environment(const struct supervision *supervision, const char *socket_name,
                                   GStrv *environment)
{
    TRY(check_budget());

    g_auto(GStrv) made = g_get_environ();
    TRY(prepend_library(&made, "OPENCL_LAYERS", "lib/libcrashtool.so"));
    TRY(prepend_library(&made, "LD_AUDIT", "lib/libcrashtool-audit.so"));
    add_spare_tls(&made);
    keep_leak_checks_working(&made);

    g_autofree char *home = path_of_home();
    made = g_environ_setenv(made, "CRASHTOOL_HOME", home, TRUE);
    made = g_environ_setenv(made, SUPERVISOR_VARIABLE, socket_name, TRUE);
    if (supervision->exact)
        made = g_environ_setenv(made, "CRASHTOOL_EXACT", "1", TRUE);
    if (supervision->keep_run) {
        made = g_environ_setenv(made, WHOLE_RUN_VARIABLE, "1", TRUE);
        made = g_environ_setenv(made, "CRASHTOOL_BUDGET", WHOLE_RUN_BUDGET, FALSE);
    }
    if (supervision->no_data)
        made = g_environ_setenv(made, "CRASHTOOL_NO_DATA", "1", TRUE);
    if (supervision->hang_timeout > 0) {
        g_autofree char *seconds = g_strdup_printf("%g", supervision->hang_timeout);
        made = g_environ_setenv(made, "CRASHTOOL_HANG_TIMEOUT", seconds, TRUE);
    }
    FOR_EACH (setting, supervision->settings) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        made = g_environ_setenv(made, parts[0], parts[1], TRUE);
    }

    *environment = g_steal_pointer(&made);
    return NULL;
}
