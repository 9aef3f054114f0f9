#include "api/opencl/export/python/words.h"

#include "api/opencl/export/python/calls.h"
#include "export/python/data.h"

static void append_imports(GString *code, unsigned needs)
{
    g_string_append(code, "import pyopencl as cl\n");
    if (needs & PYTHON_IMAGES)
        g_string_append(code, "\ncreate_image = getattr(cl, \"create_image\", cl.Image)"
                              "  # older PyOpenCL has only the latter\n");
}

const struct python_words opencl_python_words = {
    .package = "PyOpenCL",
    .choice_of_device = "platform = cl.get_platforms()[int(sys.argv[1]) if sys.argv[1:] else 0]\n"
                        "device = platform.get_devices()[int(sys.argv[2]) if sys.argv[2:] else 0]",
    .append_imports = append_imports,
    .write_call = python_write_call,
};
