#include "export/c/language.h"

#include "export/c/calls.h"
#include "export/c/changes.h"
#include "export/c/data.h"
#include "export/c/helpers.h"
#include "export/c/results.h"
#include "export/listing/constants.h"
#include "export/text/quoting.h"

enum {
    INDENT = 4,
    LONGEST_FUNCTION = 500, /* in steps: compilers are slow on longer ones */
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

static void append_statements(const struct listing *listing, GString *code,
                              const struct step *steps, size_t count)
{
    bool uses_status = false;
    for (size_t i = 0; i < count; i++)
        uses_status |= steps[i].uses_status;

    if (uses_status)
        g_string_append_printf(code, "    %s status;\n", listing->api->c->status_type);
    steps_append(code, steps, count, INDENT);
}

static void append_parts(const struct listing *listing, GString *code,
                         const struct routine *routine)
{
    for (size_t start = 0; comes_in_parts(routine) && start < routine->steps.count;
         start += LONGEST_FUNCTION) {
        g_string_append_printf(code, "\nstatic void %s_part%zu(void)\n{\n", routine->name,
                               start / LONGEST_FUNCTION + 1);
        append_statements(listing, code, routine->steps.items + start,
                          MIN(LONGEST_FUNCTION, routine->steps.count - start));
        g_string_append(code, "}\n");
    }
}

static void append_body(const struct listing *listing, GString *code, const struct routine *routine)
{
    if (!comes_in_parts(routine))
        append_statements(listing, code, routine->steps.items, routine->steps.count);

    for (size_t start = 0; comes_in_parts(routine) && start < routine->steps.count;
         start += LONGEST_FUNCTION)
        g_string_append_printf(code, "    %s_part%zu();\n", routine->name,
                               start / LONGEST_FUNCTION + 1);

    if (routine->exits)
        g_string_append(code, "    exit(0); /* without waiting, as the application did */\n");
}

static void append_callback(struct listing *listing, GString *code, const struct routine *routine)
{
    c_append_callback_head(listing, code, routine->name, routine->callback);

    /* The callback of a link may come before the call has returned the program. */
    const struct call *registration = listing->trace->calls.items[routine->registered_at];
    const struct variable *linked = variable_of(&listing->variables, registration->result.object);
    if (call_has(registration, EFFECT_BUILD) && linked && linked->is_shared && linked->uses > 0 &&
        linked->object->kind == OBJECT_PROGRAM)
        g_string_append_printf(code, "    %s = subject;\n", linked->name);

    append_body(listing, code, routine);
    g_string_append(code, "}\n");
}

/* A callback is registered before its first call, so the last routine needs none after it. */
static void append_other_routines(struct listing *listing, GString *code)
{
    for (size_t i = listing->routines.all.count - 1; i > 0; i--) {
        const struct routine *routine = &listing->routines.all.items[i];
        if (routine->callback) {
            append_parts(listing, code, routine);
            append_callback(listing, code, routine);
        }
    }

    FOR_EACH (routine, listing->routines.all) {
        if (!routine_is_thread(&listing->routines, routine))
            continue;

        append_parts(listing, code, routine);
        g_string_append_printf(code, "\nstatic void *%s(void *unused)\n{\n", routine->name);
        append_body(listing, code, routine);
        g_string_append(code, "    return unused;\n}\n");
    }
}

/* ---- main */

static void write_settings(struct listing *listing)
{
    FOR_EACH (setting, listing->trace->environment)
        listing_line(listing, "setenv(%s, %s, 0);", c_setting(listing, setting->name),
                     c_setting(listing, setting->value));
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
    listing_line(listing, "%s", listing->api->c->choice_of_device);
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
    append_parts(listing, code, main);

    g_string_append(code, "\nint main(int argc, char **argv)\n{\n");
    lines_append(code, opening, INDENT);
    g_string_append_c(code, '\n');
    append_body(listing, code, main);

    for (size_t i = 0; !main->exits && i < routines_count_threads(&listing->routines); i++)
        g_string_append_printf(code, "    pthread_join(threads[%zu], NULL);\n", i);
    g_string_append(code, main->exits ? "}\n" : "    puts(\"No fault.\");\n}\n");
}

static void assemble(struct listing *listing, GString *code)
{
    const char *opening = opening_of_main(listing);

    if (listing->needs & C_FLOAT_MODE)
        g_string_append(code, "#define _GNU_SOURCE\n");
    listing->api->c->append_definitions(code, listing->trace);
    c_append_includes(listing, code);
    g_string_append(code, listing->constants->str);
    append_shared_variables(listing, code);
    c_append_helpers(listing, code);
    append_other_routines(listing, code);
    append_main(listing, code, opening);
}

const struct language c_language = {
    .name = "c",
    .command = "./repro",
    .comment = {"/*\n", " *", " */\n"},
    .loops = LOOP_BRACES,
    .write_call = c_write_call,
    .write_change = c_write_change,
    .literal = c_literal,
    .table_item = c_table_item,
    .set_records = c_set_records,
    .allocate = c_allocate,
    .clear = c_clear,
    .set_run = c_set_run,
    .copy = c_copy,
    .store_address = c_store_address,
    .check_results = c_check_results,
    .await = await,
    .reach = reach,
    .assemble = assemble,
};
