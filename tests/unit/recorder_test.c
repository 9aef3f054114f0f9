/* The parts of recording that need no driver: headers, the budget, and reading a damaged journal.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "collector/handler/reader/recording.h"
#include "collector/handler/reader/records.h"
#include "core/base/files.h"
#include "core/base/scratch.h"
#include "core/journal/budget.h"
#include "core/trace/check.h"
#include "source/includes/includes.h"
#include "tests/unit/unit.h"

enum {
    CHUNK_OFFSET = 2 << 20,
    JOURNAL_SIZE = CHUNK_OFFSET + JOURNAL_CHUNK_SIZE,
    RECORDS = 60,
    JOURNALS = 300,
    POLL_SIZE = sizeof(struct journal_record) + sizeof(uint64_t),
};

/* The names of the files that the source includes, from a folder with a.h, b.h and c.h. */
static void assert_includes(const char *source, const char *definitions, const char *expected)
{
    AUTO(scratch) scratch = NULL;
    assert_ok(scratch_new(&scratch));
    static const char *const files[][2] = {
        {"a.h", "int a;\n"}, {"b.h", "#include \"a.h\"\n"}, {"c.h", "#include \"c.h\"\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(scratch->path, files[i][0], NULL);
        assert_ok(file_write(path, files[i][1], strlen(files[i][1])));
    }

    g_autofree char *options =
        g_strdup_printf("-I \"%s\" -DHERE=%s %s", scratch->path, scratch->path, definitions);
    SCOPED_PACK headers = {0};
    includes_gather(slice_of(source), slice_of(options), (struct slice){0}, &headers);

    g_autoptr(GString) names = g_string_new("");
    struct slice rest = pack_slice(&headers);
    struct slice string;
    for (int i = 0; pack_next(&rest, &string); i++) {
        if (i % 4 == 2)
            g_string_append_c(names, string.bytes[string.size - strlen("a.h")]);
    }
    assert_string_equal(names->str, expected);
}

TEST(includes_are_followed_once_each)
{
    assert_includes(" # include <b.h> // why\n#include \"none.h\"\n", "", "ba");
    assert_includes("#include \"c.h\"", "", "cc");
    assert_includes("#include \"/dev/zero\"\n#include \"\"\n#include", "", "");
}

TEST(macros_compute_the_names_of_includes)
{
    assert_includes("#include M2S(HERE/a.h)\n", "-D XM2S(x)=#x -D M2S(x)=XM2S(x)", "a");
    assert_includes("#define S(x) #x\n#define H(n) S(n.h)\n#include H(b)\n", "", "ba");
    assert_includes("#include NAME\n", "-DNAME=\\\"a.h\\\"", "a");
    assert_includes("#define LOOP LOOP LOOP\n#include LOOP\n", "", "");

    const char *choice = "#ifdef WIDE\n#define H <a.h>\n#else\n#define H <c.h>\n#endif\n#include H";
    assert_includes(choice, "-DWIDE", "a");
    assert_includes(choice, "", "cc");
}

TEST(a_budget_is_a_size_within_limits)
{
    size_t budget = 0;
    assert_true(budget_parse("32M", &budget) && budget == 32 << 20);
    assert_true(budget_parse("1g", &budget) && budget == 1 << 30);

    const char *bad[] = {NULL, "", "-5M", "3M", "65G", "32MB", "M", "99999999999999999999G"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_false(budget_parse(bad[i], &budget));
}

/* Mostly small, so that handles meet their makers and lengths fit. */
static uint64_t random_word(GRand *random)
{
    static const uint64_t edges[] = {UINT64_MAX, INT64_MAX, CHUNK_OFFSET, 1 << 20};
    if (g_rand_int_range(random, 0, 12) == 0)
        return edges[g_rand_int_range(random, 0, G_N_ELEMENTS(edges))];
    return g_rand_int_range(random, 0, 6) * sizeof(uint64_t);
}

static void add_random_record(GRand *random, struct journal_chunk *chunk)
{
    struct journal_record *record = (void *)(chunk->records + chunk->used);
    int call = g_rand_int_range(random, 0, api_call_count + 1);
    if (call == api_call_count)
        call = RECORD_OBJECT;
    int count = call == RECORD_OBJECT ? OBJECT_WORDS : api_calls[call].parameter_count;
    *record = (struct journal_record){.began = random_word(random), .call = call};
    record->ended = random_word(random);
    record->result = random_word(random);
    record->flags = g_rand_int(random);
    record->word_count = count;

    uint64_t *end = record->words;
    for (int i = 0; i < count; i++)
        *end++ = random_word(random);

    for (int subject = 0; subject <= ABOUT_KERNEL_NAMES; subject++) {
        int words = g_rand_int_range(random, 0, 5);
        struct journal_attachment attachment = {subject, g_rand_int_range(random, 0, 2),
                                                words * sizeof *end};
        memcpy(end++, &attachment, sizeof attachment);
        for (int i = 0; i < words; i++)
            *end++ = random_word(random);
    }
    record->size = (char *)end - (char *)record;
    chunk->used += record->size;
}

TEST(any_journal_gives_a_trace_that_loads)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    size_t calls = 0;

    for (int round = 0; round < JOURNALS; round++) {
        AUTO_FD descriptor = memfd_create("journal", 0);
        AUTO(journal_file) file = NULL;
        assert_int_equal(ftruncate(descriptor, JOURNAL_SIZE), 0);
        assert_ok(journal_file_open(descriptor, &file));

        struct journal_chunk *chunk = (void *)((char *)file->journal + CHUNK_OFFSET);
        struct journal_epoch *epoch = &file->journal->epochs[0];
        *(round % 2 ? &epoch->log : &epoch->checkpoint) = CHUNK_OFFSET;
        for (int i = 0; i < RECORDS; i++)
            add_random_record(random, chunk);
        chunk->next = random_word(random);
        chunk->records[g_rand_int_range(random, 0, chunk->used)] = (char)g_rand_int(random);

        AUTO(report) report = report_new();
        struct inflight_calls inflight;
        recording_read(&(struct recording_request){.file = file}, report, &inflight);
        assert_ok(trace_check(report->trace));
        calls += report->trace->calls.count;
    }
    assert_true(calls > JOURNALS * RECORDS / 4);
}

/* What is read from a log of one poll, and then of a repeat with that header and a tail of 7. */
static struct records gather_repeat(struct journal_repeat header)
{
    AUTO_FD descriptor = memfd_create("journal", 0);
    AUTO(journal_file) file = NULL;
    assert_int_equal(ftruncate(descriptor, JOURNAL_SIZE), 0);
    assert_ok(journal_file_open(descriptor, &file));
    file->journal->magic = JOURNAL_MAGIC;
    file->journal->epochs[0].log = CHUNK_OFFSET;

    struct journal_chunk *chunk = (void *)((char *)file->journal + CHUNK_OFFSET);
    *(struct journal_record *)chunk->records = (struct journal_record){
        .began = 1, .ended = 2, .call = CALL_hostPoll, .size = POLL_SIZE, .word_count = 1};

    struct journal_repeat *repeat = (void *)(chunk->records + POLL_SIZE);
    *repeat = header;
    repeat->marked_began = REPEAT_MARK | 3;
    repeat->tail[0] = 7;
    chunk->used = POLL_SIZE + sizeof *repeat + MIN(header.tail_size, 2 * sizeof(uint64_t));
    return records_gather(file, 0, false);
}

TEST(a_repeat_stands_for_a_whole_record)
{
    struct journal_repeat header = {.duration = 5, .site = 4, .tail_size = sizeof(uint64_t)};
    SCOPED(records) records = gather_repeat(header);
    assert_false(records.damaged);
    assert_int_equal(records.calls.count, 2);

    const struct journal_record *record = records.calls.items[1];
    assert_true(record->call == CALL_hostPoll && record->began == 3 && record->ended == 8);
    assert_true(record->site == 4 && record->words[0] == 7);
    assert_int_equal(records.calls.items[0]->words[0], 0);
}

TEST(a_damaged_repeat_is_refused)
{
    const struct journal_repeat damaged[] = {
        {.original = 1}, {.tail_size = 4}, {.tail_size = 16}, {.tail_size = 4096}};
    for (size_t i = 0; i < G_N_ELEMENTS(damaged); i++) {
        SCOPED(records) records = gather_repeat(damaged[i]);
        assert_true(records.damaged);
        assert_int_equal(records.calls.count, 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(includes_are_followed_once_each),
        cmocka_unit_test(macros_compute_the_names_of_includes),
        cmocka_unit_test(a_budget_is_a_size_within_limits),
        cmocka_unit_test(any_journal_gives_a_trace_that_loads),
        cmocka_unit_test(a_repeat_stands_for_a_whole_record),
        cmocka_unit_test(a_damaged_repeat_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
