#include "api/cuda/export/python/words.h"

#include "api/cuda/export/python/calls.h"

static void append_imports(GString *code, unsigned needs)
{
    g_string_append(code, "import pycuda.driver as cuda\n");
    if (needs & NEEDS_COMPILER)
        g_string_append(code, "from pycuda.compiler import SourceModule\n");
}

static void append_helpers(GString *code, unsigned needs)
{
    static const char guarded[] =
        "class BeforeGuardPage:\n"
        "    \"\"\"Memory that ends where its pages do, so that a GPU faults at an access past "
        "it.\"\"\"\n"
        "    def __init__(self, size):\n"
        "        self.driver, self.plain = ctypes.CDLL(\"libcuda.so.1\"), None\n"
        "        word, room, guard = ctypes.c_uint64, size + -size % (2 << 20), " GUARD_REACH_TEXT
        "\n"
        "        start, pages, none = word(), word(), word()\n"
        "        reserve = getattr(self.driver, \"cuMemAddressReserve\", None)\n"
        "        if not reserve or reserve(ctypes.byref(start), word(room + 2 * guard), none, "
        "none, none):\n"
        "            self.plain = cuda.mem_alloc(size)\n"
        "            self.address = int(self.plain)\n"
        "            return\n"
        "        self.range, self.address = (word(start.value + guard), word(room)), start.value + "
        "guard\n"
        "        self.address += room - size\n"
        "        kind, use = (ctypes.c_int * 8)(1, 0, 1, device), (ctypes.c_int * 3)(1, device, "
        "3)\n"
        "        self.driver.cuMemCreate(ctypes.byref(pages), word(room), kind, none)\n"
        "        self.driver.cuMemMap(*self.range, none, pages, none)\n"
        "        self.driver.cuMemSetAccess(*self.range, use, word(1))\n"
        "\n"
        "    def __int__(self):\n"
        "        return self.address\n"
        "\n"
        "    def free(self):\n"
        "        context.synchronize()\n"
        "        self.plain.free() if self.plain else self.driver.cuMemUnmap(*self.range)\n";
    if (needs & NEEDS_GUARDED_MEMORY)
        g_string_append_printf(code, "\n\n%s", guarded);
}

const struct python_words cuda_python_words = {
    .package = "PyCUDA",
    .module = "pycuda",
    .choice_of_device = "cuda.init()\n"
                        "device = int(sys.argv[1]) if sys.argv[1:] else 0\n"
                        "context = cuda.Device(device).make_context()\n"
                        "atexit.register(context.pop)",
    .always_needs = PYTHON_AT_EXIT,
    .append_imports = append_imports,
    .append_helpers = append_helpers,
    .write_call = cuda_python_write_call,
    .address = cuda_python_address,
};
