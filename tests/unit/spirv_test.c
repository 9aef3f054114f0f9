/* Reading and rewriting SPIR-V, which may be a stranger's. */
#include "api/opencl/spirv/facts.h"
#include "api/opencl/spirv/range_ids.h"
#include "api/opencl/spirv/traps.h"
#include "tests/unit/unit.h"

#define WORDS(count, opcode) ((count) << SPIRV_COUNT_SHIFT | (opcode))

enum {
    LONG = 1,
    VECTOR,
    INPUT,
    GROUP_ID,
    GLOBAL,
    FILE_NAME,
    KERNEL,
    DATA,
    ID,
    VALUE,
    BOUND
};

/* kernel void k(global long *p), which at line 7 of "a.c" loads its group's id and then *p. */
/* clang-format off */
static const uint32_t words[] = {
    0x07230203, 0x10000, 0, BOUND, 0,
    WORDS(5, OP_ENTRY_POINT), 6, KERNEL, 'k', GROUP_ID,
    WORDS(3, OP_STRING), FILE_NAME, 'a' | '.' << 8 | 'c' << 16,
    WORDS(3, OP_NAME), DATA, 'p',
    WORDS(4, OP_DECORATE), GROUP_ID, DECORATION_BUILT_IN, BUILT_IN_GROUP_ID,
    WORDS(4, OP_TYPE_INT), LONG, 64, 0,
    WORDS(4, OP_TYPE_VECTOR), VECTOR, LONG, 3,
    WORDS(4, OP_TYPE_POINTER), INPUT, 1, VECTOR,
    WORDS(4, OP_TYPE_POINTER), GLOBAL, 5, LONG,
    WORDS(4, OP_VARIABLE), INPUT, GROUP_ID, 1,
    WORDS(5, OP_FUNCTION), 0, KERNEL, 0, 0,
    WORDS(3, OP_FUNCTION_PARAMETER), GLOBAL, DATA,
    WORDS(4, OP_LINE), FILE_NAME, 7, 1,
    WORDS(4, OP_LOAD), VECTOR, ID, GROUP_ID,
    WORDS(4, OP_LOAD), LONG, VALUE, DATA,
};
/* clang-format on */

static const struct launch launch = {.dimensions = 1, .global = {64}, .local = {8}};

TEST(a_module_gives_its_parameters_and_files)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(words, sizeof words);
    SCOPED(source_facts) facts = {0};
    assert_true(spirv_read_facts(bytes, &facts));
    const struct source_parameter *parameter = function_parameter(facts_function(&facts, "k"), 0);
    assert_string_equal(parameter->name, "p");
    assert_string_equal(parameter->type.written, "global long *");

    SCOPED(string_list) files = spirv_source_files(bytes);
    assert_int_equal(files.count, 1);
    assert_string_equal(files.items[0], "a.c");
}

/* Whether a module that is read at all is read after each rewriting too. */
static void assert_rewrites_whole(GBytes *bytes)
{
    SCOPED(source_facts) facts = {0};
    spirv_read_facts(bytes, &facts);
    SCOPED(string_list) files = spirv_source_files(bytes);
    struct module_place place = {0};
    spirv_read_trap(bytes, UINT64_C(1) << 45, &place);
    g_free(place.file);

    GBytes *rewritten[] = {spirv_with_range_ids(bytes, &launch), spirv_with_traps(bytes, 1)};
    for (size_t i = 0; i < G_N_ELEMENTS(rewritten); i++) {
        g_autoptr(GBytes) changed = rewritten[i];
        SCOPED(spirv) module = spirv_read(changed);
        assert_int_equal(module.instructions.count > 0, changed != NULL);
    }
}

TEST(a_damaged_module_is_rewritten_whole_or_not_at_all)
{
    for (size_t size = 0; size <= sizeof words; size++) {
        g_autoptr(GBytes) cut = g_bytes_new(words, size);
        assert_rewrites_whole(cut);
    }

    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        for (uint32_t other = 0; other <= BOUND + 2; other++) {
            uint32_t *copy = g_memdup2(words, sizeof words);
            copy[i] = other <= BOUND       ? other
                      : other == BOUND + 1 ? UINT32_MAX
                                           : copy[i] + WORDS(1, 0);
            g_autoptr(GBytes) damaged = g_bytes_new_take(copy, sizeof words);
            assert_rewrites_whole(damaged);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_module_gives_its_parameters_and_files),
        cmocka_unit_test(a_damaged_module_is_rewritten_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
