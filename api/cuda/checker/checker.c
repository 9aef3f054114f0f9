/* `ptx` checks every access, and tells of a bad one in the words of NVIDIA's compute-sanitizer. */
#include "api/cuda/checker/checker.h"

#include <inttypes.h>

#include "api/cuda/binary/module_code.h"
#include "api/cuda/compile/nvrtc.h"
#include "api/cuda/model/names.h"
#include "api/cuda/table/check_settings.h"
#include "api/cuda/table/device_description.h"
#include "core/base/paths.h"
#include "core/model/model.h"
#include "runner/result/checker_findings.h"
#include "runner/script/format.h"
#include "runner/script/options.h"

#define LINE "\\n=+ +"

static const char pattern[] =
    "^=+ (?<text>(?:(?:Invalid|(?<race>Race) on a) __(?<space>\\w+)__ (?<access>\\w+) of size "
    "(?<size>\\d+) bytes)|[A-Z].*)" LINE
    "at (?<function>.*?)(?:\\+0x[0-9a-f]+)?(?: in (?<file>.+):(?<line>\\d+))?" LINE
    "by thread \\((?<thread>[\\d,]+)\\) in block \\((?<block>[\\d,]+)\\)"
    " of size \\((?<sides>[\\d,]+)\\)"
    "(?:" LINE "with a (?<rival_access>\\w+) by thread \\((?<rival>[\\d,]+)\\) at line "
    "(?<rival_line>\\d+))?"
    "(?:" LINE "Access to 0x(?<address>[0-9a-f]+) is (?<state>.*))?"
    "(?:" LINE "and is (?:.* the allocation that the pointer came from|inside a freed allocation)"
    " at (?:0x)?(?<origin>[0-9a-f]+) of size (?<extent>\\d+) bytes|" LINE "and is .*)?"
    "(?:" LINE "That is the (?<dynamic>dynamic )?variable (?<variable>\\S+))?"
    "(?<details>(?:" LINE "(?:The pointer|At line|It) .*)*)"
    "(?<goes_on>" LINE "The launch goes on)?";

static uint64_t number_named(const GMatchInfo *match, const char *name, unsigned base)
{
    g_autofree char *digits = g_match_info_fetch_named(match, name);
    return digits ? g_ascii_strtoull(digits, NULL, base) : 0;
}

static char *text_named(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    return text && *text ? g_steal_pointer(&text) : NULL;
}

static char *kernel_named(const GMatchInfo *match)
{
    g_autofree char *function = g_match_info_fetch_named(match, "function");
    return cuda_plain_name(function);
}

static void read_triple(const GMatchInfo *match, const char *name, uint64_t *numbers)
{
    g_autofree char *text = g_match_info_fetch_named(match, name);
    g_auto(GStrv) parts = g_strsplit(text, ",", 3);
    for (int i = 0; parts[i]; i++)
        numbers[i] = g_ascii_strtoull(parts[i], NULL, 10);
}

static bool has_named(const GMatchInfo *match, const char *name)
{
    g_autofree char *text = text_named(match, name);
    return text != NULL;
}

static bool starts_with(const GMatchInfo *match, const char *name, const char *start)
{
    g_autofree char *text = text_named(match, name);
    return text && g_str_has_prefix(text, start);
}

static enum checker_finding_kind kind_of(const GMatchInfo *match)
{
    if (has_named(match, "race"))
        return FINDING_DATA_RACE;
    if (starts_with(match, "text", "Barrier"))
        return FINDING_DIVERGENCE;
    if (starts_with(match, "text", "Device-side assertion"))
        return FINDING_ASSERTION;
    if (!has_named(match, "access"))
        return FINDING_OTHER;
    if (starts_with(match, "state", "misaligned"))
        return FINDING_UNALIGNED;
    return starts_with(match, "access", "read") ? FINDING_INVALID_READ : FINDING_INVALID_WRITE;
}

/* A finding names the kinds of memory alike for all APIs. */
static char *space_of(const GMatchInfo *match)
{
    if (starts_with(match, "space", "shared"))
        return g_strdup("local");
    return starts_with(match, "space", "local") ? g_strdup("private") : text_named(match, "space");
}

static void read_global_id(const GMatchInfo *match, const char *name, uint64_t *id)
{
    uint64_t block[3] = {0};
    uint64_t sides[3] = {0};
    read_triple(match, name, id);
    read_triple(match, "block", block);
    read_triple(match, "sides", sides);
    for (size_t i = 0; i < G_N_ELEMENTS(sides); i++)
        id[i] += block[i] * sides[i];
}

static struct actor rival_of(const GMatchInfo *match)
{
    uint64_t id[3] = {0};
    read_global_id(match, "rival", id);
    return (struct actor){(int)number_named(match, "rival_line", 10), true, id[0], id[1], id[2],
                          starts_with(match, "rival_access", "write")};
}

static void read_memory(const GMatchInfo *match, struct checker_finding *finding)
{
    uint64_t origin = number_named(match, "origin", 16);
    finding->space = space_of(match);
    finding->size = number_named(match, "size", 10);
    finding->address = number_named(match, "address", 16);
    finding->writes = finding->space && !starts_with(match, "access", "read");
    finding->named = (struct named_memory){
        .name = text_named(match, "variable"),
        .is_measured = has_named(match, "extent"),
        .size = number_named(match, "extent", 10),
        .is_dynamic = has_named(match, "dynamic"),
    };
    finding->variable = finding->named.name ? g_str_hash(finding->named.name) : 0;

    bool is_shared = g_strcmp0(finding->space, "local") == 0;
    if (finding->named.is_measured)
        finding->offset =
            is_shared ? (int32_t)(finding->address - origin) : (int64_t)(finding->address - origin);
    if (!is_shared && g_strcmp0(finding->space, "private") != 0)
        finding->origin = origin;
}

/* The worker marks each launch once it has ended. 0 where none follows. */
static uint64_t launch_marked_after(const GMatchInfo *match)
{
    int end = 0;
    g_match_info_fetch_pos(match, 0, NULL, &end);
    const char *mark = strstr(g_match_info_get_string(match) + end, LAUNCH_MARK);
    return mark ? g_ascii_strtoull(mark + strlen(LAUNCH_MARK), NULL, 10) : 0;
}

static struct checker_finding read_finding(const GMatchInfo *match)
{
    struct checker_finding finding = {
        .kind = kind_of(match),
        .text = text_named(match, "text"),
        .kernel = kernel_named(match),
        .line = (int)number_named(match, "line", 10),
        .file = text_named(match, "file"),
        .call_number = launch_marked_after(match),
        .has_work_item = true,
        .details = text_named(match, "details"),
        .is_in_mapped_page = starts_with(match, "state", "out of bounds, in a page"),
        .ends_launch = !has_named(match, "goes_on"),
    };
    if (finding.file && strcmp(path_last_name(finding.file), NVRTC_SOURCE_NAME) == 0)
        g_clear_pointer(&finding.file, g_free);

    read_memory(match, &finding);
    read_global_id(match, "thread", finding.work_item);
    read_triple(match, "block", finding.group);
    if (finding.kind == FINDING_DATA_RACE)
        finding.rival = rival_of(match);
    return finding;
}

static struct checker_finding_list parse(const char *output)
{
    struct checker_finding_list findings = {.was_watched = true};
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, output, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        *list_add(&findings) = read_finding(match);
    return findings;
}

static bool has_code(const struct model *model, const struct call *launch)
{
    uint32_t module = model_object(model, call_value(launch, MEANS_KERNEL)->object)->parent;
    const struct call *load = model_object(model, module)->maker;
    return load && (call_value(load, MEANS_SOURCES)->list.count > 0 || module_has_ptx(load));
}

/* It is among the drivers. */
static void find(G_GNUC_UNUSED struct device_list *drivers)
{
}

static void add_settings(const struct replay_options *options, struct string_list *settings)
{
    const struct launch_part *part = &options->part;
    if (options->forgives)
        string_list_add(settings, PTX_FORGIVES "=1");
    if (options->checks_races)
        string_list_add(settings, PTX_CHECKS_ORDER "=1");
    if (part->width)
        string_list_add(settings,
                        PTX_PART "=%" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64
                                 " %" PRIu64,
                        part->x, part->y, part->z, part->width, part->height, part->depth);
}

const struct api_checker cuda_checker = {
    .platform = PTX_PLATFORM,
    .faults_like_a_device = true,
    .harmless_settings = (const char *const[]){PTX_FORGIVES "=1", PTX_IS_QUIET "=1", NULL},
    .has_code = has_code,
    .find = find,
    .add_settings = add_settings,
    .parse = parse,
};
