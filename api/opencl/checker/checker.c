/* Oclgrind, and what it prints. */
#include "api/opencl/checker/checker.h"

#include <glob.h>

#include "core/base/paths.h"
#include "runner/devices/device.h"
#include "runner/result/checker_findings.h"
#include "runner/script/format.h"

#define CHECKER_LIBRARY "liboclgrind-rt-icd.so"
#define CHECKER_PLACES "/usr/{,local/}{lib,lib64,lib/*-linux-gnu}/{,oclgrind/}" CHECKER_LIBRARY

enum {
    MOST_FINDINGS = 4096,
    LONGEST_LINE = 1024,
};

static const struct {
    const char *part;
    enum checker_finding_kind kind;
} openings[] = {
    {"Invalid read of size ", FINDING_INVALID_READ},
    {"Invalid write of size ", FINDING_INVALID_WRITE},
    {"Invalid memory load - ", FINDING_UNALIGNED},
    {"Invalid memory store - ", FINDING_UNALIGNED},
    {"Unaligned address ", FINDING_UNALIGNED},
    {"Index (", FINDING_ARRAY_INDEX},
    {"Invalid read from ", FINDING_ACCESS_MODE},
    {"Invalid write to ", FINDING_ACCESS_MODE},
    {"Uninitialized ", FINDING_UNINITIALIZED},
    {"Controlflow depends on uninitialized", FINDING_UNINITIALIZED},
    {"Instruction depends on an uninitialized", FINDING_UNINITIALIZED},
    {"Read-write data race ", FINDING_DATA_RACE},
    {"Write-write data race ", FINDING_DATA_RACE},
    {"Work-group divergence detected", FINDING_DIVERGENCE},
    {"Work-item finished without waiting", FINDING_OTHER},
    {"Invalid wait event", FINDING_OTHER},
    {"Oclgrind - OpenCL runtime error", FINDING_API},
    {"OCLGRIND FATAL ERROR", FINDING_FATAL},
};

/* The number that follows `label` in the line, or 0. */
static uint64_t number_after(const char *line, const char *label, int base)
{
    const char *found = strstr(line, label);
    return found ? g_ascii_strtoull(found + strlen(label), NULL, base) : 0;
}

static bool read_triple(const char *line, const char *label, uint64_t triple[3])
{
    char *at = strstr(line, label);
    if (!at)
        return false;

    at += strlen(label);
    for (int i = 0; i < 3; i++)
        triple[i] = g_ascii_strtoull(at + (*at == ','), &at, 10);
    return true;
}

static void read_opening(struct checker_finding *finding, const char *line)
{
    finding->text = g_strdup(line);
    finding->size = number_after(line, " of size ", 10);
    finding->address = number_after(line, "address 0x", 16);

    static const char *const spaces[] = {"global", "local", "private", "constant"};
    for (size_t i = 0; !finding->space && i < G_N_ELEMENTS(spaces); i++) {
        g_autofree char *phrase = g_strdup_printf(" %s memory address", spaces[i]);
        if (strstr(line, phrase))
            finding->space = g_strdup(spaces[i]);
    }
}

/* A data race names two accesses; the first is kept. */
static void read_detail(struct checker_finding *finding, char *line, const char *previous)
{
    if (g_str_has_prefix(line, "\tKernel: ") && !finding->kernel)
        finding->kernel = g_strstrip(g_strdup(line + strlen("\tKernel: ")));
    if (g_str_has_prefix(line, "\tAt line ") && !finding->line)
        finding->line = (int)MIN(number_after(line, "At line ", 10), G_MAXINT);
    if (g_str_has_prefix(previous, "\tAt line ") && !finding->source_line)
        finding->source_line = g_strstrip(g_strdup(line));

    if (!finding->has_work_item) {
        finding->has_work_item = read_triple(line, "Global(", finding->work_item);
        if (!read_triple(line, "Group(", finding->group))
            read_triple(line, "Work-group: (", finding->group);
    }
}

static struct checker_finding *open_finding(struct checker_finding_list *findings, const char *line)
{
    for (size_t i = 0; findings->count < MOST_FINDINGS && i < G_N_ELEMENTS(openings); i++) {
        if (g_str_has_prefix(line, openings[i].part)) {
            struct checker_finding *finding = list_add(findings);
            finding->kind = openings[i].kind;
            read_opening(finding, line);
            return finding;
        }
    }
    return NULL;
}

static struct checker_finding_list parse(const char *output)
{
    struct checker_finding_list findings = {0};
    struct checker_finding *open = NULL;
    size_t numbered = 0;
    g_autofree char *previous = g_strdup("");

    for (const char *at = output; *at;) {
        size_t length = strcspn(at, "\n");
        char *line = g_strndup(at, MIN(length, LONGEST_LINE));
        at += length + (at[length] == '\n');

        uint64_t launch = number_after(line, LAUNCH_MARK, 10);
        for (; launch && numbered < findings.count; numbered++)
            findings.items[numbered].call_number = launch;

        if (line[0] == '\t' && open)
            read_detail(open, line, previous);
        else if (line[0] != '\0' && !g_str_has_prefix(previous, "OCLGRIND FATAL"))
            open = open_finding(&findings, line);
        g_free(previous);
        previous = line;
    }
    return findings;
}

/* Its packages install no .icd file, lest every program should find it. */
static void add_checker(struct device_list *drivers)
{
    FOR_EACH (driver, drivers->devices) {
        if (strcmp(path_last_name(driver->library), CHECKER_LIBRARY) == 0)
            return;
    }

    glob_t found;
    if (glob(CHECKER_PLACES, GLOB_BRACE, NULL, &found) == 0)
        device_list_add_driver(drivers, API_OPENCL, "oclgrind", found.gl_pathv[0]);
    globfree(&found);
}

const struct api_checker opencl_checker = {
    .platform = "Oclgrind",
    .find = add_checker,
    .races_setting = "OCLGRIND_DATA_RACES=1",
    .uninitialized_setting = "OCLGRIND_UNINITIALIZED=1",
    .parse = parse,
    /* It numbers buffers in an address's top 16 bits. */
    .buffer_reach = (int64_t)1 << 47,
};
