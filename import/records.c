#include "import/records.h"

/* Where two take the same record, the stricter comes first. */
static const struct rule *const formats[] = {
    systemd_rules, gdb_rules,      lldb_rules,   sanitizer_rules,    eu_stack_rules,
    llvm_rules,    valgrind_rules, python_rules, libc_message_rules, runtime_rules,
};

/* A rule with its next match. Each goes through the text once, so the time is linear. */
struct cursor {
    const struct rule *rule;
    struct match match;
    const char *start; /* of the match; the end of the text where there is none */
};

struct cursors {
    struct cursor *items;
    size_t count;
};

struct span record_from(const struct match *record, int group)
{
    struct span text = record->groups[group];
    text.length = record->after.text + record->after.length - text.text;
    return text;
}

/* Moves on the cursors that lie before `rest`, and gives the place of the first record in it. */
static const char *next_record(struct cursors *cursors, struct span rest)
{
    const char *end = rest.text + rest.length;
    const char *first = end;
    FOR_EACH (cursor, *cursors) {
        if (!cursor->start || cursor->start < rest.text) {
            bool found = span_find(rest, cursor->rule->pattern, &cursor->match);
            cursor->start = found ? cursor->match.groups[0].text : end;
        }
        first = MIN(first, cursor->start);
    }
    return first;
}

/* Reads the record at `start`, and gives the text after its pattern. */
static struct span read_record(struct cursors *cursors, struct span rest, const char *start,
                               struct crashes *crashes)
{
    struct cursors here = {0};
    struct span after = rest;
    FOR_EACH (cursor, *cursors) {
        if (cursor->start != start)
            continue;
        *list_add(&here) = *cursor;
        if (cursor->match.after.text > after.text)
            after = cursor->match.after;
    }

    const char *end = next_record(cursors, after);
    FOR_EACH (cursor, here) {
        struct match *record = &cursor->match;
        record->before = span_part(rest, 0, start - rest.text);
        record->after.length = end - record->after.text;
        if (cursor->rule->read && cursor->rule->read(crashes, record))
            break;
    }

    g_free(here.items);
    return after;
}

void records_read(struct span text, size_t limit, struct crashes *crashes)
{
    struct cursors cursors = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        for (const struct rule *rule = formats[i]; rule->pattern; rule++)
            list_add(&cursors)->rule = rule;
    }

    struct span unclaimed = text;
    while (crashes->gathered.count <= limit) {
        const char *start = next_record(&cursors, text);
        if (start == text.text + text.length)
            break;
        text = read_record(&cursors, text, start, crashes);
        if (crashes_note_text(crashes, span_part(unclaimed, 0, start - unclaimed.text)))
            unclaimed = text;
    }

    crashes_finish(crashes);
    g_free(cursors.items);
}
