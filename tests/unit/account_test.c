/* The source that a mail shows in place of a program. */
#include "api/opencl/table/calls.h"
#include "export/prose/trace_account.h"
#include "tests/unit/scene.h"

static void lay_out(GString *text, const struct block *block)
{
    FOR_EACH (item, block->items)
        g_string_append(text, *item);
}

static char *source_shown(const struct scene *scene, const struct call *at_fault)
{
    SCOPED(document) document = document_new(scene->report);
    account_for_source(&document, scene->trace, &(struct fault){.call_number = at_fault->began});
    return document_lay_out(&document, lay_out, SIZE_MAX);
}

TEST(a_fault_in_a_build_shows_its_program)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct value program = scene_program(&scene, "kernel void work(void) {}");

    g_autofree char *text = source_shown(&scene, ADD(scene, clBuildProgram, program, N(0)));
    assert_contains(text, "kernel void work(void) {}");
}

TEST(a_linked_kernel_shows_its_unit)
{
    SCOPED(scene) scene = scene_new(NULL);
    struct value units = value_list_of(scene_program(&scene, "void help(void) {}"));
    value_append(&units, scene_program(&scene, "kernel void work(void) {}"));
    struct value linked =
        ADD(scene, clLinkProgram, scene.context, N(0), NONE, NONE, N(2), units)->result;
    scene.kernel = ADD(scene, clCreateKernel, linked, value_string("work"))->result;

    g_autofree char *text = source_shown(&scene, scene_launch(&scene, 1, 1));
    assert_contains(text, "kernel void work(void) {}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_in_a_build_shows_its_program),
        cmocka_unit_test(a_linked_kernel_shows_its_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
