#include "runner/aftermath/complaints.h"

#include "runner/script/format.h"

enum {
    MOST_COMPLAINTS = 4096,
    LONGEST_LINE = 1024,
};

static const struct {
    const char *part;
    enum complaint_kind kind;
} openings[] = {
    {"Invalid read of size ", COMPLAINT_INVALID_READ},
    {"Invalid write of size ", COMPLAINT_INVALID_WRITE},
    {"Invalid memory load - ", COMPLAINT_UNALIGNED},
    {"Invalid memory store - ", COMPLAINT_UNALIGNED},
    {"Unaligned address ", COMPLAINT_UNALIGNED},
    {"Index (", COMPLAINT_ARRAY_INDEX},
    {"Invalid read from ", COMPLAINT_ACCESS_MODE},
    {"Invalid write to ", COMPLAINT_ACCESS_MODE},
    {"Uninitialized ", COMPLAINT_UNINITIALIZED},
    {"Controlflow depends on uninitialized", COMPLAINT_UNINITIALIZED},
    {"Instruction depends on an uninitialized", COMPLAINT_UNINITIALIZED},
    {"Read-write data race ", COMPLAINT_DATA_RACE},
    {"Write-write data race ", COMPLAINT_DATA_RACE},
    {"Work-group divergence detected", COMPLAINT_DIVERGENCE},
    {"Work-item finished without waiting", COMPLAINT_OTHER},
    {"Invalid wait event", COMPLAINT_OTHER},
    {"Oclgrind - OpenCL runtime error", COMPLAINT_API},
    {"OCLGRIND FATAL ERROR", COMPLAINT_FATAL},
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

static void read_opening(struct complaint *complaint, const char *line)
{
    complaint->text = g_strdup(line);
    complaint->size = number_after(line, " of size ", 10);
    complaint->address = number_after(line, "address 0x", 16);

    static const char *const spaces[] = {"global", "local", "private", "constant"};
    for (size_t i = 0; !complaint->space && i < G_N_ELEMENTS(spaces); i++) {
        g_autofree char *phrase = g_strdup_printf(" %s memory address", spaces[i]);
        if (strstr(line, phrase))
            complaint->space = g_strdup(spaces[i]);
    }
}

/* A data race names two accesses; the first is kept. */
static void read_detail(struct complaint *complaint, char *line, const char *previous)
{
    if (g_str_has_prefix(line, "\tKernel: ") && !complaint->kernel)
        complaint->kernel = g_strstrip(g_strdup(line + strlen("\tKernel: ")));
    if (g_str_has_prefix(line, "\tAt line ") && !complaint->line)
        complaint->line = (int)MIN(number_after(line, "At line ", 10), G_MAXINT);
    if (g_str_has_prefix(previous, "\tAt line ") && !complaint->source_line)
        complaint->source_line = g_strstrip(g_strdup(line));

    if (!complaint->has_work_item) {
        complaint->has_work_item = read_triple(line, "Global(", complaint->work_item);
        if (!read_triple(line, "Group(", complaint->group))
            read_triple(line, "Work-group: (", complaint->group);
    }
}

static struct complaint *open_complaint(struct complaint_list *complaints, const char *line)
{
    for (size_t i = 0; complaints->count < MOST_COMPLAINTS && i < G_N_ELEMENTS(openings); i++) {
        if (g_str_has_prefix(line, openings[i].part)) {
            struct complaint *complaint = list_add(complaints);
            complaint->kind = openings[i].kind;
            read_opening(complaint, line);
            return complaint;
        }
    }
    return NULL;
}

struct complaint_list complaints_parse(const char *output)
{
    struct complaint_list complaints = {0};
    struct complaint *open = NULL;
    size_t numbered = 0;
    g_autofree char *previous = g_strdup("");

    for (const char *at = output; *at;) {
        size_t length = strcspn(at, "\n");
        char *line = g_strndup(at, MIN(length, LONGEST_LINE));
        at += length + (at[length] == '\n');

        uint64_t launch = number_after(line, LAUNCH_MARK, 10);
        for (; launch && numbered < complaints.count; numbered++)
            complaints.items[numbered].call_number = launch;

        if (line[0] == '\t' && open)
            read_detail(open, line, previous);
        else if (line[0] != '\0' && !g_str_has_prefix(previous, "OCLGRIND FATAL"))
            open = open_complaint(&complaints, line);
        g_free(previous);
        previous = line;
    }
    return complaints;
}

void complaint_list_clear(struct complaint_list *complaints)
{
    FOR_EACH (complaint, *complaints) {
        g_free(complaint->text);
        g_free(complaint->kernel);
        g_free(complaint->place);
        g_free(complaint->source_line);
        g_free(complaint->space);
    }
    g_free(complaints->items);
    *complaints = (struct complaint_list){0};
}
