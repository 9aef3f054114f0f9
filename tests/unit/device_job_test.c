#include "core/base/scratch.h"
#include "runner/devices/device_job.h"
#include "tests/unit/unit.h"

static int print_nvidias_nodes(void)
{
    const struct device device = {
        .name = "gpu",
        .library = "libnvidia-opencl.so.1",
        .info = {.platform = "NVIDIA CUDA", .type = "gpu"},
    };
    AUTO(scratch) scratch = NULL;
    AUTO(error) no_folder = scratch_new(&scratch);
    SCOPED(sandbox_job) job = {.folder = no_folder ? NULL : scratch->path};
    AUTO(error) error = no_folder ? NULL : device_prepare_job(&device, NULL, &job);
    FOR_EACH (node, job.device_nodes)
        g_print("%s ", *node);
    return no_folder || error;
}

/* This program runs again, where /dev is that of a machine whose GPU is split. */
TEST(a_part_of_a_gpu_gets_its_nodes_but_not_those_that_configure_it)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    char *script =
        "cd /dev; mkdir nvidia-caps; touch nvidia0 nvidiactl nvidia-modeset kfd; "
        "for n in 1 2 12 147; do touch nvidia-caps/nvidia-cap$n; done; exec \"$0\" nodes";
    char *command[] = {"bwrap", "--dev-bind", "/",    "/",  "--dev", "/dev",
                       "sh",    "-c",         script, self, NULL};
    g_autofree char *nodes = NULL;
    assert_true(g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &nodes, NULL,
                             NULL, NULL));
    assert_string_equal(nodes, "/dev/nvidiactl /dev/nvidia0 /dev/nvidia-caps/nvidia-cap12 "
                               "/dev/nvidia-caps/nvidia-cap147 ");
}

int main(int count, G_GNUC_UNUSED char **arguments)
{
    if (count > 1)
        return print_nvidias_nodes();

    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_of_a_gpu_gets_its_nodes_but_not_those_that_configure_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
