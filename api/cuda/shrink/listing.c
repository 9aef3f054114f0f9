#include "api/cuda/shrink/listing.h"

enum {
    INDENT = 4,
    DEEPEST_INDENT = 8,
};

static bool is_name_character(char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$' || character == '%';
}

static size_t name_length(const char *text)
{
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    return length;
}

/* ---- Reading */

static const char *end_of_string(const char *quote)
{
    const char *end = quote + 1 + strcspn(quote + 1, "\"\n");
    return end + (*end == '"');
}

static char *without_comments(const char *ptx)
{
    GString *text = g_string_new(NULL);
    for (const char *at = ptx, *end; *at; at = end) {
        bool is_comment = at[0] == '/' && (at[1] == '/' || at[1] == '*');
        if (!is_comment)
            end = *at == '"' ? end_of_string(at) : at + 1;
        else if (at[1] == '/')
            end = strchrnul(at, '\n');
        else
            end = (end = strstr(at + 2, "*/")) ? end + 2 : strchr(at, '\0');
        g_string_append_len(text, is_comment ? " " : at, is_comment ? 1 : end - at);
    }
    return g_string_free(text, FALSE);
}

static char *with_single_blanks(const char *start, const char *end)
{
    GString *text = g_string_new(NULL);
    for (const char *at = start; at < end; at++) {
        if (!g_ascii_isspace(*at))
            g_string_append_c(text, *at);
        else if (at + 1 < end && !g_ascii_isspace(at[1]) && !strchr(",;", at[1]))
            g_string_append_c(text, ' ');
    }
    return g_string_free(text, FALSE);
}

static bool starts_with_directive(const char *text, const char *name)
{
    return g_str_has_prefix(text, name) && g_ascii_isspace(text[strlen(name)]);
}

static const char *past(const char *text, char mark)
{
    const char *found = strchrnul(text, mark);
    return found + (*found != '\0');
}

/* NULL where no debug information starts here. */
static const char *end_of_debug_information(const char *at)
{
    if (starts_with_directive(at, ".file") || starts_with_directive(at, ".loc"))
        return strchrnul(at, '\n');
    return starts_with_directive(at, ".section") ? past(at, '}') : NULL;
}

static const char *read_outside(const char *at, enum ptx_line_kind *kind)
{
    *kind = LINE_SETTING;
    if (starts_with_directive(at, ".version") || starts_with_directive(at, ".target") ||
        starts_with_directive(at, ".address_size"))
        return strchrnul(at, '\n');

    const char *mark = at + strcspn(at, ";={");
    *kind = *mark == '{' ? LINE_HEAD : LINE_VARIABLE;
    return *mark == '{' ? mark : past(mark, ';');
}

static const char *read_inside(const char *at, enum ptx_line_kind *kind)
{
    const char *colon = at + name_length(at);
    colon += strspn(colon, " \t");
    if (colon > at && colon[0] == ':' && colon[1] != ':') {
        *kind = LINE_LABEL;
        return colon + 1;
    }

    *kind = *at == '.' ? LINE_DECLARATION : LINE_INSTRUCTION;
    return past(at, ';');
}

static const char *read_line(const char *at, int *depth, struct ptx_line *line)
{
    const char *end = at + 1;
    if (*at == '}' && *depth > 0) {
        *line = (struct ptx_line){LINE_CLOSING, .depth = --*depth};
    } else if (*at == '{') {
        *line = (struct ptx_line){LINE_OPENING, .depth = (*depth)++};
    } else {
        line->depth = *depth;
        end = (*depth ? read_inside : read_outside)(at, &line->kind);
    }

    line->text = with_single_blanks(at, end);
    char *debug = line->kind == LINE_SETTING ? strstr(line->text, ", debug") : NULL;
    if (debug)
        *debug = '\0';
    return end;
}

struct ptx_listing ptx_listing_read(const char *ptx)
{
    g_autofree char *text = without_comments(ptx);
    struct ptx_listing listing = {0};
    int depth = 0;
    for (const char *at = text; *at;) {
        if (g_ascii_isspace(*at) || *at == ';')
            at++;
        else
            at = end_of_debug_information(at) ?: read_line(at, &depth, list_add(&listing));
    }
    return listing;
}

void ptx_listing_clear(struct ptx_listing *listing)
{
    FOR_EACH (line, *listing)
        g_free(line->text);
    g_free(TAKE(*listing).items);
}

/* Each parameter gets a line, as their names hold the function's and may be long. */
static void append_head(GString *text, const char *head)
{
    g_autoptr(GString) lines = g_string_new(head);
    g_string_replace(lines, "( .param", "(\n    .param", 0);
    g_string_replace(lines, ", .param", ",\n    .param", 0);
    g_string_append_printf(text, "\n%s\n", lines->str);
}

char *ptx_listing_text(const struct ptx_listing *listing)
{
    GString *text = g_string_new(NULL);
    FOR_EACH (line, *listing) {
        int indent = line->kind == LINE_LABEL ? 0 : INDENT * MIN(line->depth, DEEPEST_INDENT);
        if (!line->is_gone && line->kind == LINE_HEAD)
            append_head(text, line->text);
        else if (!line->is_gone)
            g_string_append_printf(text, "%*s%s\n", indent, "", line->text);
    }
    return g_string_free(text, FALSE);
}

size_t ptx_block_end(const struct ptx_listing *listing, size_t opening)
{
    size_t end = opening + 1;
    while (end < listing->count && listing->items[end].depth > listing->items[opening].depth)
        end++;
    return MIN(end + 1, listing->count);
}

/* ---- Names */

struct string_list ptx_names_in(const char *text)
{
    struct string_list names = {0};
    for (const char *at = text; *at;) {
        size_t length = name_length(at);
        bool is_suffix = at > text && (at[-1] == '.' || at[-1] == ':');
        if (length > 0 && !is_suffix && !g_ascii_isdigit(*at))
            *list_add(&names) = g_strndup(at, length);
        at += MAX(length, 1);
    }
    return names;
}

char *ptx_line_name(const struct ptx_line *line)
{
    /* A function's results stand in brackets before its name. */
    const char *function = strstr(line->text, ".func");
    const char *rest = function ? function + strlen(".func") : line->text;
    if (function && rest[strspn(rest, " ")] == '(')
        rest = past(rest, ')');

    SCOPED(string_list) names = ptx_names_in(rest);
    return names.count > 0 ? g_strdup(names.items[0]) : NULL;
}

/* ---- Instructions */

static const char *end_of_operand(const char *operand)
{
    if (*operand == '{' || *operand == '(')
        return past(operand, *operand == '{' ? '}' : ')');
    return operand + strcspn(operand, ",;");
}

/* What a call is passed counts as set by the store that passes it. */
static bool sets_first_operand(const struct ptx_instruction *instruction, const char *operand)
{
    if (ptx_instruction_is(instruction, "call"))
        return *operand == '(';
    if (ptx_instruction_is(instruction, "st.param bar.red barrier.red"))
        return true;
    return *operand != '[' &&
           !ptx_instruction_is(instruction, "bra brx bar barrier nanosleep stackrestore");
}

struct ptx_instruction ptx_instruction_of(const struct ptx_line *line)
{
    const char *at = line->text;
    struct ptx_instruction instruction = {g_strndup(at, *at == '@' ? strcspn(at, " ") : 0),
                                          .opcode = NULL};
    at += strlen(instruction.guard);
    at += strspn(at, " ");

    instruction.opcode = g_strndup(at, strcspn(at, " ;{[%("));
    at += strlen(instruction.opcode);
    at += strspn(at, " ");

    const char *end = sets_first_operand(&instruction, at) ? end_of_operand(at) : at;
    instruction.result = g_strndup(at, end - at);
    end += strspn(end, ", ");
    instruction.inputs = g_strndup(end, strcspn(end, ";"));
    return instruction;
}

void ptx_instruction_clear(struct ptx_instruction *instruction)
{
    g_free(instruction->guard);
    g_free(instruction->opcode);
    g_free(instruction->result);
    g_free(instruction->inputs);
}

bool ptx_instruction_is(const struct ptx_instruction *instruction, const char *opcodes)
{
    for (const char *at = opcodes; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, " ");
        if (strncmp(instruction->opcode, at, length) == 0 &&
            strchr(".:", instruction->opcode[length]))
            return true;
        at += length;
    }
    return false;
}
