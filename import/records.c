#include "import/records.h"

#include "import/api_import.h"

/* Where two take the same record, the stricter comes first. */
static const struct rule *const formats[] = {
    systemd_rules,      gdb_rules,     lldb_rules,      sanitizer_rules,
    eu_stack_rules,     llvm_rules,    valgrind_rules,  python_rules,
    libc_message_rules, runtime_rules, backtrace_rules, java_rules,
    kernel_log_rules,   macos_rules,   rust_rules,      shell_rules,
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

static bool find_match(const struct rule *rule, struct span rest, struct match *match)
{
    for (match->after = rest; span_find(match->after, rule->pattern, match);) {
        if (!rule->applies || rule->applies(match))
            return true;
    }
    return false;
}

/* Moves on the cursors that lie before `rest`, and gives the place of the first record in it. */
static const char *next_record(struct cursors *cursors, struct span rest)
{
    const char *end = rest.text + rest.length;
    const char *first = end;
    FOR_EACH (cursor, *cursors) {
        if (!cursor->start || cursor->start < rest.text) {
            bool found = find_match(cursor->rule, rest, &cursor->match);
            cursor->start = found ? cursor->match.groups[0].text : end;
        }
        first = MIN(first, cursor->start);
    }
    return first;
}

/*
 * Reads the record at `start`, and gives the text after its pattern. A pattern that no reader took
 * may have the first letters of the next record, so `unread` then moves only to its start.
 */
static struct span read_record(struct cursors *cursors, struct span *unread, const char *start,
                               struct crashes *crashes)
{
    struct cursors here = {0};
    struct span after = *unread;
    FOR_EACH (cursor, *cursors) {
        if (cursor->start != start)
            continue;
        *list_add(&here) = *cursor;
        if (cursor->match.after.text > after.text)
            after = cursor->match.after;
    }

    const char *end = next_record(cursors, after);
    struct span before = span_part(*unread, 0, start - unread->text);
    crashes_note_gap(crashes, before);
    *unread = span_from(*unread, before.length);
    FOR_EACH (cursor, here) {
        struct match *record = &cursor->match;
        record->before = before;
        record->after.length = end - record->after.text;
        if (!cursor->rule->read || cursor->rule->read(crashes, record)) {
            *unread = after;
            break;
        }
    }

    g_free(here.items);
    return after;
}

static void add_cursors(struct cursors *cursors, const struct rule *rules)
{
    for (const struct rule *rule = rules; rule->pattern; rule++)
        list_add(cursors)->rule = rule;
}

void records_read(struct span text, size_t limit, struct crashes *crashes)
{
    struct cursors cursors = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        add_cursors(&cursors, formats[i]);
    for (int api = 0; api < API_ID_COUNT; api++) {
        for (const struct rule *const *rules = api_imports[api]->formats; *rules; rules++)
            add_cursors(&cursors, *rules);
    }

    struct span unclaimed = text;
    struct span unread = text;
    while (crashes->gathered.count <= limit) {
        const char *start = next_record(&cursors, text);
        if (start == text.text + text.length)
            break;
        text = read_record(&cursors, &unread, start, crashes);
        if (crashes_note_text(crashes, span_part(unclaimed, 0, start - unclaimed.text)))
            unclaimed = text;
    }

    g_free(cursors.items);
}
