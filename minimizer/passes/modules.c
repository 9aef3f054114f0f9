/* Smaller modules. The API's own tools list them, and assemble and validate the edited listing. */
#include "core/base/files.h"
#include "core/base/scratch.h"
#include "core/edit/calls.h"
#include "core/edit/shrinking.h"
#include "minimizer/passes/pass.h"
#include "process/sandbox.h"

enum {
    LARGEST_FILE = 64 << 20
};

struct listed_module {
    const struct subject *subject;
    const struct api_module_edits *edits;
    GBytes *module;
    GBytes *listing;
    enum module_cut cut;
    const uint64_t *names; /* of those cuts, or NULL */
};

static void listed_module_clear(struct listed_module *listed)
{
    g_bytes_unref(listed->listing);
}

static struct error *run_tool(const struct listed_module *listed, enum module_tool tool,
                              GBytes *input, GBytes **output)
{
    if (!listed->edits->command) {
        g_autofree char *text = g_strndup(g_bytes_get_data(input, NULL), g_bytes_get_size(input));
        size_t length = strlen(text);
        *output = g_bytes_new_take(g_steal_pointer(&text), length);
        return NULL;
    }

    AUTO(scratch) scratch = NULL;
    TRY(scratch_new(&scratch));
    g_autofree char *from = g_build_filename(scratch->path, "input", NULL);
    g_autofree char *to = g_build_filename(scratch->path, "output", NULL);
    TRY(file_write(from, g_bytes_get_data(input, NULL), g_bytes_get_size(input)));

    SCOPED(sandbox_job) job = {.folder = scratch->path, .trusted = listed->subject->is_trusted};
    g_autofree char *command = listed->edits->command(tool, listed->module);
    g_autofree char *line = g_strconcat(command, " input -o output", NULL);
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    for (char **word = words; *word; word++)
        string_list_add(&job.command, "%s", *word);

    SCOPED(sandbox_result) result = {0};
    TRY(sandbox_run(&job, &result));
    if (result.status != 0 || result.signal != 0 || result.timed_out)
        return error_new(ERROR_INVALID, "%s: %s", words[0], result.output);
    return file_read(to, LARGEST_FILE, output);
}

/* It has no listing where the tools are absent, or refuse the module. */
static struct listed_module list_module(const struct subject *subject)
{
    struct listed_module listed = {subject, call_shrinking(subject->call)->modules,
                                   .module = call_module(subject->call)};
    error_free(run_tool(&listed, TOOL_LIST, listed.module, &listed.listing));
    return listed;
}

static const char *text_of(const struct listed_module *listed)
{
    return g_bytes_get_data(listed->listing, NULL);
}

/* Compilers make modules that drivers take and the validator does not. Those may stay so. */
static struct error *tidy(const struct listed_module *listed, GBytes *assembled, GBytes **module)
{
    AUTO(error) error = run_tool(listed, TOOL_TIDY, assembled, module);
    if (!error)
        return NULL;

    g_autoptr(GBytes) tidied = NULL;
    AUTO(error) earlier_error = run_tool(listed, TOOL_TIDY, listed->module, &tidied);
    return earlier_error ? run_tool(listed, TOOL_TIDY_INVALID, assembled, module)
                         : g_steal_pointer(&error);
}

/* Takes over the text. NULL where it is no valid module, or no smaller. */
static struct trace *with_listing(const struct listed_module *listed, char *text)
{
    g_autoptr(GBytes) listing = g_bytes_new_take(text, strlen(text));
    g_autoptr(GBytes) assembled = NULL;
    g_autoptr(GBytes) module = NULL;
    AUTO(error) error =
        run_tool(listed, TOOL_ASSEMBLE, listing, &assembled) ?: tidy(listed, assembled, &module);
    if (error || listed->edits->count_instructions(module) >=
                     listed->edits->count_instructions(listed->module))
        return NULL;

    struct call *maker = NULL;
    struct trace *candidate = copy_for_call(listed->subject, &maker);
    size_t size = g_bytes_get_size(module);
    int position = api_find_meaning(maker->id, MEANS_BINARY);
    value_replace(&maker->arguments[position], value_bytes(g_bytes_get_data(module, NULL), size));
    int length = call_api(maker)->parameters[position].length;
    if (length != API_NONE)
        maker->arguments[length].number = size;
    return candidate;
}

struct trace *trim_module(const struct subject *subject)
{
    if (!IS_NEW(subject, subject->call->began))
        return NULL;

    SCOPED(string_list) kernels = {0};
    FOR_EACH (object, subject->trace->objects) {
        if (object->kind == OBJECT_KERNEL && object->name)
            string_list_add(&kernels, "%s", object->name);
    }
    FOR_EACH (call, subject->trace->calls) {
        if (call_value(*call, MEANS_NAME)->bytes)
            *list_add(&kernels) = value_text(call_value(*call, MEANS_NAME));
    }

    SCOPED(listed_module) listed = list_module(subject);
    return listed.listing ? with_listing(&listed, listed.edits->trim(text_of(&listed), &kernels))
                          : NULL;
}

static struct trace *with_cuts(const struct halving *halving, size_t begin, size_t end)
{
    const struct listed_module *listed = halving->things;
    if (listed->cut == CUT_BRANCH && end - begin > 1)
        return NULL;

    /* Cuts are numbered anew in each module. */
    const struct subject *subject = halving->subject;
    uint64_t key = listed->names ? KEY(listed->names[begin], listed->names[end - 1], end - begin)
                                 : KEY(g_bytes_hash(listed->module), begin, end);
    if (!IS_NEW(subject, subject->call->began, listed->cut, key))
        return NULL;
    return with_listing(listed, listed->edits->with_cuts(text_of(listed), listed->cut, begin, end));
}

struct trace *cut_module(const struct subject *subject)
{
    SCOPED(listed_module) listed = list_module(subject);
    for (listed.cut = 0; listed.listing && listed.cut < MODULE_CUTS; listed.cut++) {
        size_t count = listed.edits->count_cuts(text_of(&listed), listed.cut);
        g_autofree uint64_t *names =
            listed.edits->name_cuts ? listed.edits->name_cuts(text_of(&listed), listed.cut) : NULL;
        listed.names = names;
        PROPOSE(propose_halves(&(struct halving){subject, &listed, with_cuts, NULL}, count));
    }
    return NULL;
}
