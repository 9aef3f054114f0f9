#include "cli/output.h"
#include "cli/verb.h"
#include "triage/intake/pruning.h"

static char *keep_size;
static gboolean include_old;

static const GOptionEntry options[] = {
    OPTION_TEXT("keep-size", 0, &keep_size, "SIZE", "the limit, for this once"),
    OPTION_FLAG("include-old", 0, &include_old, "also what a version without pruning stored"),
    OPTIONS_END,
};

static char *size_text(uint64_t size)
{
    return g_format_size_full(size, G_FORMAT_SIZE_IEC_UNITS);
}

static void print_pruning(const struct pruning *pruning)
{
    g_autofree char *before = size_text(pruning->size_before);
    g_autofree char *size = size_text(pruning->size);
    g_autofree char *limit = pruning->limit ? size_text(pruning->limit) : g_strdup("none");
    print_line("Size                  %s, from %s", size, before);
    print_line("Limit                 %s", limit);
    print_line("Reports without data  %d", pruning->stripped);
    print_line("Reports removed       %d", pruning->removed);
    if (!pruning->limit || pruning->size <= pruning->limit)
        return;

    if (pruning->inherited > 0)
        print_notice(
            "it is still over its limit; --include-old prunes the repeated crashes that an "
            "earlier version stored (%d)",
            pruning->inherited);
    else
        print_notice(
            "it is still over its limit, with what is never pruned; `crashtool rm` removes "
            "any report");
}

static struct error *run_prune(struct invocation *invocation)
{
    struct pruning pruning;
    TRY(invocation_open_db(invocation));
    TRY(home_prune(invocation->db, keep_size, include_old, &pruning));

    if (invocation->json)
        print_json(shape_to_json(&pruning_shape, &pruning, EVERY_FIELD));
    else
        print_pruning(&pruning);
    return NULL;
}

const struct verb verb_prune = {
    .name = "prune",
    .summary = "keep the home within its size; this also happens by itself",
    .details = "The limit is " KEEP_SIZE_VARIABLE ", by default " USUAL_KEEP_SIZE "; 0 is none. "
               "The oldest repeated crashes lose their data, and then their reports. Buckets, "
               "counts, notes, reproducers and each bucket's last replayable report stay.",
    .example = "crashtool prune --keep-size 500M",
    .options = options,
    .has_json = true,
    .run = run_prune,
};
