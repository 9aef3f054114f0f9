/* What the C library says as a program dies. */
#include "import/records.h"

enum {
    PLACE_LENGTH = 1500 /* of the program, file and function before an assertion */
};

/* A line of gdb's own, in brackets, may come right before. */
static struct span last_word(struct span text)
{
    size_t start = text.length;
    while (start > 0 && !strchr("])", text.text[start - 1]) &&
           (start == text.length || text.gaps[start] <= GAP_CUT))
        start--;
    return span_from(text, start);
}

/* The message is put back into English, so that it is the same in every locale. */
static bool read_assertion(struct crashes *crashes, const struct match *record)
{
    g_autofree char *condition = span_prose(record->groups[1]);

    struct match match;
    struct span before = span_last(record->before, PLACE_LENGTH);
    if (!span_find(before, "^(.*[^:]):(\\d+):(.*)$", &match)) {
        crashes_begin_abort(crashes, record, g_strdup_printf("Assertion `%s' failed.", condition));
        return true;
    }

    struct span program = span_part(match.groups[1], 0, 0);
    struct span file = match.groups[1];
    const char *colon = memrchr(file.text, ':', file.length);
    if (colon) {
        program = last_word(span_part(file, 0, colon - file.text));
        file = span_from(file, colon + 1 - file.text);
    }

    g_autofree char *name = span_solid(program);
    g_autofree char *path = span_path(colon ? file : last_word(file));
    g_autofree char *function = span_name(match.groups[3]);
    char *message =
        g_strdup_printf("%s: %s:%d: %s: Assertion `%s' failed.", name ? name : "?", path,
                        span_decimal(match.groups[2]), function ? function : "?", condition);
    struct crash *crash = crashes_begin_abort(crashes, record, message);
    circumstances_set(&crash->circumstances.application.name, g_steal_pointer(&name));
    return true;
}

static bool read_message(struct crashes *crashes, const struct match *record)
{
    crashes_begin_abort(crashes, record, span_prose(record->groups[0]));
    return true;
}

/* After a quotation mark, the allocator's words are an argument in a frame. */
const struct rule libc_message_rules[] = {
    {":(?:Assertion|Zusicherung|l'assertion|Ladeclaración|asserzione|Assertiva|Controletest|"
     "Проверочноеутверждение|Warunekzapewnienia|Försäkran)(?:[`'\"]|»|«)(?!%s)(.{1,500}?)(?:['\"]|"
     "»|«)"
     "(?:failed|nichterfüllt|aéchoué|nosecumple|nonriuscita|falhou|faalt|невыполнено|niezostał|"
     "falsk)",
     read_assertion, NULL},
    {"Assertionfailed:\\(.{1,500}?\\),function[^,]{1,200},file[^,]{1,500},line\\d{1,9}\\.",
     read_message, NULL},
    {"(?<!\")(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\\(\\):"
     "(?:invalid(?:pointer|(?:next|old|chunk)?size)|corrupted(?:topsize|unsortedchunks)|"
     "doublefreedetectedintcache2|unaligned(?:tcache|fastbin)chunkdetected|memorycorruption|"
     "(?:unsorted|smallbin)doublelinkedlistcorrupted)(?:\\((?:fast|normal|unsorted)\\))?",
     read_message, NULL},
    {"(?<!\")(?:doublefreeorcorruption\\((?:out|top|fasttop|!prev)\\)|corrupteddouble-linkedlist|"
     "corruptedsizevs\\.prev_size(?:whileconsolidating)?|"
     "\\*\\*\\*(?:stacksmashing|bufferoverflow)detected\\*\\*\\*:terminated)",
     read_message, NULL},
    {0},
};
