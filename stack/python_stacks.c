#include "stack/python_stacks.h"

#include <stdlib.h>

#define THREAD_PATTERN "^(?:Current t|T)hread 0x([0-9a-f]+)"
#define FRAME_PATTERN "^  File \"(.*)\", line ([0-9]+|\\?+) in (.*)$"
#define ESCAPE_PATTERN "\\\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8})"

static gboolean append_character(const GMatchInfo *match, GString *text, void *unused G_GNUC_UNUSED)
{
    g_autofree char *escape = g_match_info_fetch(match, 0);
    gunichar character = strtoul(escape + strlen("\\x"), NULL, 16);
    if (character && g_unichar_validate(character))
        g_string_append_unichar(text, character);
    else
        g_string_append(text, escape);
    return FALSE;
}

/* Python writes all that is not ASCII as escapes. */
static char *fetch_unescaped(const GMatchInfo *match, int group)
{
    g_autofree char *text = g_match_info_fetch(match, group);
    if (!strchr(text, '\\'))
        return g_steal_pointer(&text);

    g_autoptr(GRegex) escape = g_regex_new(ESCAPE_PATTERN, G_REGEX_RAW, 0, NULL);
    return g_regex_replace_eval(escape, text, -1, 0, 0, append_character, NULL, NULL);
}

static void add_frame(struct stack *stack, const GMatchInfo *match)
{
    g_autofree char *line = g_match_info_fetch(match, 2);
    *list_add(&stack->python_frames) = (struct frame){
        .file = fetch_unescaped(match, 1),
        .line = atoi(line),
        .function = fetch_unescaped(match, 3),
    };
}

struct python_stacks python_stacks_parse(const char *text)
{
    struct python_stacks stacks = {0};
    if (!text || !*text)
        return stacks;

    g_autoptr(GRegex) thread_line = g_regex_new(THREAD_PATTERN, G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) frame_line = g_regex_new(FRAME_PATTERN, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    struct python_stack *current = NULL;

    for (char **line = lines; *line; line++) {
        g_autoptr(GMatchInfo) thread = NULL;
        g_autoptr(GMatchInfo) frame = NULL;
        if (g_regex_match(thread_line, *line, 0, &thread)) {
            g_autofree char *id = g_match_info_fetch(thread, 1);
            current = list_add(&stacks.list);
            current->thread = strtoull(id, NULL, 16);
        } else if (current && g_regex_match(frame_line, *line, 0, &frame)) {
            add_frame(&current->stack, frame);
        }
    }
    return stacks;
}

void python_stacks_clear(struct python_stacks *stacks)
{
    FOR_EACH (item, stacks->list)
        stack_clear(&item->stack);
    g_free(stacks->list.items);
}
