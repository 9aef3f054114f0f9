#include "export/c/language.h"

#include "api/opencl/table/calls.h"
#include "export/c/calls.h"
#include "export/c/changes.h"
#include "export/c/data.h"
#include "export/c/helpers.h"
#include "export/listing/constants.h"
#include "export/quoting.h"

enum {
    INDENT = 4,
    TARGET_VERSION = 300,
    LONGEST_FUNCTION = 500, /* in steps: compilers are slow on longer ones */
};

/* The header declares these calls without a warning only if it is told to. */
static const struct {
    call_id id;
    const char *until;
} deprecated_calls[] = {
    {CALL_clSetCommandQueueProperty, "1_0"},
    {CALL_clCreateImage2D, "1_1"},
    {CALL_clCreateImage3D, "1_1"},
    {CALL_clEnqueueMarker, "1_1"},
    {CALL_clEnqueueBarrier, "1_1"},
    {CALL_clEnqueueWaitForEvents, "1_1"},
    {CALL_clUnloadCompiler, "1_1"},
    {CALL_clGetExtensionFunctionAddress, "1_1"},
    {CALL_clCreateCommandQueue, "1_2"},
    {CALL_clCreateSampler, "1_2"},
    {CALL_clEnqueueTask, "1_2"},
    {CALL_clSetProgramReleaseCallback, "2_2"},
};

static void await(struct listing *listing, const char *milestone, bool briefly)
{
    listing->needs |= briefly ? C_AWAIT_BRIEFLY : C_AWAIT;
    listing_line(listing, "await%s(%s);", briefly ? "_briefly" : "", milestone);
}

static void reach(struct listing *listing, const char *milestone)
{
    listing_line(listing, "reached[%s] = 1;", milestone);
}

/* ---- Before the functions */

static void append_versions(const struct listing *listing, GString *code)
{
    bool is_called[CALL_LIMIT] = {0};
    FOR_EACH (call, listing->trace->calls)
        is_called[(*call)->id] = true;

    if (listing->needs & C_FLOAT_MODE)
        g_string_append(code, "#define _GNU_SOURCE\n");
    g_string_append_printf(code, "#define CL_TARGET_OPENCL_VERSION %d\n", TARGET_VERSION);

    const char *last = "";
    for (size_t i = 0; i < G_N_ELEMENTS(deprecated_calls); i++) {
        if (is_called[deprecated_calls[i].id] && strcmp(deprecated_calls[i].until, last) != 0) {
            last = deprecated_calls[i].until;
            g_string_append_printf(code, "#define CL_USE_DEPRECATED_OPENCL_%s_APIS\n", last);
        }
    }
}

/* Not static: compilers would warn about one whose only use was a call that is left out. */
static void append_shared_variables(struct listing *listing, GString *code)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH (variable, listing->variables) {
        if (variable->is_shared && variable->name && variable->uses > 0 &&
            g_hash_table_add(seen, variable->name))
            g_string_append_printf(lines, "%s%s;\n", c_type_before_name(listing, variable),
                                   variable->name);
    }

    if (listing->needs & C_DATA_FILE)
        g_string_append(lines, "static const char *stored;\n");
    if (listing->routines.milestones > 0)
        g_string_append_printf(lines, "static atomic_bool reached[%zu];\n",
                               listing->routines.milestones);
    if (lines->len > 0)
        g_string_append_printf(code, "\n%s", lines->str);
}

/* ---- Routines */

static bool comes_in_parts(const struct routine *routine)
{
    return routine->steps.count > LONGEST_FUNCTION;
}

static void append_statements(GString *code, const struct step *steps, size_t count)
{
    bool uses_status = false;
    for (size_t i = 0; i < count; i++)
        uses_status |= steps[i].uses_status;

    if (uses_status)
        g_string_append(code, "    cl_int status;\n");
    steps_append(code, steps, count, INDENT);
}

static void append_parts(GString *code, const struct routine *routine)
{
    for (size_t start = 0; comes_in_parts(routine) && start < routine->steps.count;
         start += LONGEST_FUNCTION) {
        g_string_append_printf(code, "\nstatic void %s_part%zu(void)\n{\n", routine->name,
                               start / LONGEST_FUNCTION + 1);
        append_statements(code, routine->steps.items + start,
                          MIN(LONGEST_FUNCTION, routine->steps.count - start));
        g_string_append(code, "}\n");
    }
}

static void append_body(GString *code, const struct routine *routine)
{
    if (!comes_in_parts(routine))
        append_statements(code, routine->steps.items, routine->steps.count);

    for (size_t start = 0; comes_in_parts(routine) && start < routine->steps.count;
         start += LONGEST_FUNCTION)
        g_string_append_printf(code, "    %s_part%zu();\n", routine->name,
                               start / LONGEST_FUNCTION + 1);

    if (routine->exits)
        g_string_append(code, "    exit(0); /* without waiting, as the application did */\n");
}

static void append_callback(struct listing *listing, GString *code, const struct routine *routine)
{
    c_append_callback_head(code, routine->name, routine->callback);

    /* The callback of a link may come before the call has returned the program. */
    const struct call *registration = listing->trace->calls.items[routine->registered_at];
    const struct variable *linked = variable_of(&listing->variables, registration->result.object);
    if (registration->id == CALL_clLinkProgram && linked && linked->is_shared && linked->uses > 0 &&
        linked->object->kind == OBJECT_PROGRAM)
        g_string_append_printf(code, "    %s = subject;\n", linked->name);

    append_body(code, routine);
    g_string_append(code, "}\n");
}

/* A callback is registered before its first call, so the last routine needs none after it. */
static void append_other_routines(struct listing *listing, GString *code)
{
    for (size_t i = listing->routines.all.count - 1; i > 0; i--) {
        const struct routine *routine = &listing->routines.all.items[i];
        if (routine->callback) {
            append_parts(code, routine);
            append_callback(listing, code, routine);
        }
    }

    FOR_EACH (routine, listing->routines.all) {
        if (!routine_is_thread(&listing->routines, routine))
            continue;

        append_parts(code, routine);
        g_string_append_printf(code, "\nstatic void *%s(void *unused)\n{\n", routine->name);
        append_body(code, routine);
        g_string_append(code, "    return unused;\n}\n");
    }
}

/* ---- main */

static void write_settings(struct listing *listing)
{
    FOR_EACH (setting, listing->trace->environment) {
        g_autoptr(GBytes) name = g_bytes_new(setting->name, strlen(setting->name));
        g_autoptr(GBytes) value = g_bytes_new(setting->value, strlen(setting->value));
        listing_line(listing, "setenv(%s, %s, 0);", c_string(listing, "setting", name),
                     c_string(listing, "setting", value));
    }
}

static void write_chosen(struct listing *listing, enum object_kind kind, const char *value)
{
    const struct variable *chosen = listing_chosen(listing, kind);
    if (chosen)
        listing_line(listing, "%s%s = %s;",
                     chosen->is_shared ? "" : c_type_before_name(listing, chosen), chosen->name,
                     value);
}

static void write_choice_of_device(struct listing *listing)
{
    listing_line(listing, "cl_platform_id platforms[16];");
    listing_line(listing, "cl_device_id devices[16];");
    listing_line(listing, "cl_uint p = argc > 1 ? atoi(argv[1]) : 0, "
                          "d = argc > 2 ? atoi(argv[2]) : 0, count;");
    listing_line(listing, "CHECK(clGetPlatformIDs(16, platforms, &count));");
    listing_line(listing, "CHECK(p < count ? CL_SUCCESS : CL_INVALID_PLATFORM);");
    listing_line(listing,
                 "CHECK(clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 16, devices, &count));");
    listing_line(listing, "CHECK(d < count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND);");
    write_chosen(listing, OBJECT_PLATFORM, "platforms[p]");
    write_chosen(listing, OBJECT_DEVICE, "devices[d]");
}

static size_t write_thread_starts(struct listing *listing)
{
    size_t count = routines_count_threads(&listing->routines);
    if (count > 0)
        listing_line(listing, "pthread_t threads[%zu];", count);

    size_t started = 0;
    FOR_EACH (routine, listing->routines.all) {
        if (routine_is_thread(&listing->routines, routine))
            listing_line(listing, "pthread_create(&threads[%zu], NULL, %s, NULL);", started++,
                         routine->name);
    }
    return count;
}

/* It may add constants and needs, so it is written before them. */
static const char *opening_of_main(struct listing *listing)
{
    listing->needs |= C_CHECK;
    if (listing->fault->during_exit) {
        listing->needs |= C_LINGER;
        listing_line(listing, "atexit(linger);");
    }
    if (listing->needs & C_DATA_FILE)
        listing_line(listing, "stored = read_file(\"%s\", %u);", constants_file_name(listing),
                     listing->data->len);

    write_settings(listing);
    listing_first_float_mode(listing);
    write_choice_of_device(listing);
    if (write_thread_starts(listing) > 0)
        listing->needs |= C_THREADS;
    return listing_take_lines(listing);
}

static void append_main(struct listing *listing, GString *code, const char *opening)
{
    const struct routine *main = &listing->routines.all.items[0];
    append_parts(code, main);

    g_string_append(code, "\nint main(int argc, char **argv)\n{\n");
    lines_append(code, opening, INDENT);
    g_string_append_c(code, '\n');
    append_body(code, main);

    for (size_t i = 0; !main->exits && i < routines_count_threads(&listing->routines); i++)
        g_string_append_printf(code, "    pthread_join(threads[%zu], NULL);\n", i);
    g_string_append(code, main->exits ? "}\n" : "    puts(\"No fault.\");\n}\n");
}

static void assemble(struct listing *listing, GString *code)
{
    const char *opening = opening_of_main(listing);

    append_versions(listing, code);
    c_append_includes(code, listing->needs);
    g_string_append(code, listing->constants->str);
    append_shared_variables(listing, code);
    c_append_helpers(code, listing->needs);
    append_other_routines(listing, code);
    append_main(listing, code, opening);
}

const struct language c_language = {
    .loops = LOOP_BRACES,
    .write_call = c_write_call,
    .write_change = c_write_change,
    .allocate = c_allocate,
    .clear = c_clear,
    .set_run = c_set_run,
    .copy = c_copy,
    .store_address = c_store_address,
    .await = await,
    .reach = reach,
    .assemble = assemble,
};
