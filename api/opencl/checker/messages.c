#include "api/opencl/checker/messages.h"

#include "runner/script/format.h"

enum {
    MOST_FINDINGS = 4096,
    LONGEST_LINE = 1024,
    OFFSET_BITS = 48,      /* of an address; the others number its buffer or variable */
    RETRY_LOOP_LINES = 12, /* from the plain read of a value to the atomic operation on it */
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

/* A message while it is being read. A race has two sides, and any other message one. */
struct message {
    struct checker_finding *finding; /* NULL between messages */
    int side;
    char *instructions[2]; /* in LLVM's notation */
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
    finding->writes = g_str_has_prefix(line, "Invalid write");
    if (finding->kind == FINDING_ARRAY_INDEX) {
        finding->index = g_ascii_strtoll(line + strlen("Index ("), NULL, 10);
        finding->length = number_after(line, "size (", 10);
    }

    static const char *const spaces[] = {"global", "local", "private", "constant"};
    for (size_t i = 0; !finding->space && i < G_N_ELEMENTS(spaces); i++) {
        g_autofree char *phrase = g_strdup_printf(" %s memory address", spaces[i]);
        if (strstr(line, phrase))
            finding->space = g_strdup(spaces[i]);
    }
}

static int line_number(const char *line)
{
    return (int)MIN(number_after(line, "At line ", 10), G_MAXINT);
}

static void read_rival(struct actor *rival, const char *line)
{
    uint64_t id[3];
    if (read_triple(line, "Second entity: Global(", id))
        *rival = (struct actor){.has_work_item = true, .x = id[0], .y = id[1], .z = id[2]};
    if (g_str_has_prefix(line, "\tAt line "))
        rival->line = line_number(line);
}

static void read_detail(struct message *message, char *line, const char *previous)
{
    struct checker_finding *finding = message->finding;
    bool is_source = g_str_has_prefix(previous, "\tAt line ");
    if (g_str_has_prefix(line, "\tSecond entity: "))
        message->side = 1;
    if (g_str_has_prefix(line, "\t  ") && !is_source && !message->instructions[message->side])
        message->instructions[message->side] = g_strstrip(g_strdup(line));
    if (message->side == 1) {
        read_rival(&finding->rival, line);
        return;
    }

    if (g_str_has_prefix(line, "\tKernel: ") && !finding->kernel)
        finding->kernel = g_strstrip(g_strdup(line + strlen("\tKernel: ")));
    if (g_str_has_prefix(line, "\tAt line ") && !finding->line)
        finding->line = line_number(line);
    if (is_source && !finding->source_line)
        finding->source_line = g_strstrip(g_strdup(line));

    if (!finding->has_work_item) {
        finding->has_work_item = read_triple(line, "Global(", finding->work_item);
        if (!read_triple(line, "Group(", finding->group))
            read_triple(line, "Work-group: (", finding->group);
    }
}

/* ---- What the instructions add */

static bool is_store(const char *instruction)
{
    return g_str_has_prefix(instruction, "store ") || strstr(instruction, "vstore");
}

static bool is_load(const char *instruction)
{
    return strstr(instruction, " = load ") || strstr(instruction, "vload");
}

static bool is_atomic(const char *instruction)
{
    return strstr(instruction, " call ") && strstr(instruction, "atom");
}

/* Of the pointer that a load or store goes through, which is its last. */
static const char *space_of(const char *instruction)
{
    static const char *const spaces[] = {"private", "global", "constant", "local"};
    const char *star = strrchr(instruction, '*');
    bool is_numbered = star && star - instruction > 2 && star[-1] == ')';
    unsigned number = is_numbered ? (unsigned)(star[-2] - '0') : 0;
    return number < G_N_ELEMENTS(spaces) ? spaces[number] : NULL;
}

/* OpenCL C 1.2 has no atomic load, so programs read plainly what they then try to exchange. */
static bool prepares_atomic(const char *read, int read_line, const char *atomic, int atomic_line)
{
    return is_load(read) && is_atomic(atomic) && read_line <= atomic_line &&
           atomic_line - read_line <= RETRY_LOOP_LINES;
}

/* Above 0 where it writes that kind of memory, below where it reads it, and 0 for both. */
static int direction_of(const char *instruction, const char *space)
{
    const char *copy = strstr(instruction, "@llvm.mem");
    if (!copy)
        return is_store(instruction) - is_load(instruction);

    /* As in llvm.memcpy.p1i8.p3i8, with the target first. */
    const char *own = g_strcmp0(space, "local") == 0 ? ".p3" : ".p1";
    const char *target = strstr(copy, ".p") ?: copy;
    return g_str_has_prefix(target, own) - (strstr(target + 1, own) != NULL);
}

static void judge_race(struct checker_finding *finding, const char *first, const char *second)
{
    bool both_write = g_str_has_prefix(finding->text, "Write-write");
    finding->writes =
        both_write || direction_of(first, finding->space) > direction_of(second, finding->space);
    if (g_strcmp0(finding->space, "local") == 0)
        finding->variable = (uint32_t)(finding->address >> OFFSET_BITS);

    finding->rival.writes = both_write || !finding->writes;
    finding->is_false_alarm = prepares_atomic(first, finding->line, second, finding->rival.line) ||
                              prepares_atomic(second, finding->rival.line, first, finding->line);
}

/* A copied struct has padding, and a vector of three a fourth lane, which nobody need set. */
static bool stores_only_values(const char *instruction)
{
    return (is_store(instruction) || is_atomic(instruction)) && !strstr(instruction, "%extractVec");
}

static void judge_uninitialized(struct checker_finding *finding, const char *instruction)
{
    if (g_str_has_prefix(finding->text, "Controlflow"))
        finding->use = strstr(instruction, "call ") ? USE_ARGUMENT : USE_BRANCH;
    else if (!g_str_has_prefix(finding->text, "Uninitialized value written"))
        finding->use = USE_ADDRESS;
    else if (g_strcmp0(finding->space, "global") == 0 && stores_only_values(instruction))
        finding->use = USE_RESULT;
    finding->is_false_alarm = finding->use == USE_NONE;
}

static void close_message(struct message *message)
{
    struct checker_finding *finding = message->finding;
    g_autofree char *first = message->instructions[0] ?: g_strdup("");
    g_autofree char *second = message->instructions[1] ?: g_strdup("");
    *message = (struct message){0};
    if (!finding)
        return;

    if (finding->kind == FINDING_DATA_RACE)
        judge_race(finding, first, second);
    if (finding->kind == FINDING_UNINITIALIZED)
        judge_uninitialized(finding, first);
    if (finding->kind == FINDING_UNALIGNED || finding->kind == FINDING_ARRAY_INDEX)
        finding->writes = !is_load(first);

    /* Its test of mapped regions is off by their offset, and by one at each end. */
    if (finding->kind == FINDING_ACCESS_MODE)
        finding->is_false_alarm = strstr(finding->text, "mapped") != NULL;

    /* An array of one element ends a struct whose real length is up to its buffer. */
    if (finding->kind == FINDING_ARRAY_INDEX) {
        finding->space = g_strdup(space_of(first));
        finding->is_false_alarm = finding->length <= 1;
    }
}

/* ---- The whole output */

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

struct checker_finding_list messages_parse(const char *output)
{
    struct checker_finding_list findings = {.was_watched = true};
    struct message message = {0};
    size_t numbered = 0;
    g_autofree char *previous = g_strdup("");

    for (const char *at = output; *at;) {
        size_t length = strcspn(at, "\n");
        char *line = g_strndup(at, MIN(length, LONGEST_LINE));
        at += length + (at[length] == '\n');

        uint64_t launch = number_after(line, LAUNCH_MARK, 10);
        for (; launch && numbered < findings.count; numbered++)
            findings.items[numbered].call_number = launch;

        if (line[0] == '\t' && message.finding) {
            read_detail(&message, line, previous);
        } else if (line[0] != '\0' && !g_str_has_prefix(previous, "OCLGRIND FATAL")) {
            close_message(&message);
            message.finding = open_finding(&findings, line);
            findings.is_cut_off |= g_str_has_suffix(line, "suppressing further errors");
        }
        g_free(previous);
        previous = line;
    }
    close_message(&message);
    return findings;
}
