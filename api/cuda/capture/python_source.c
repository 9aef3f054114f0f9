#include "api/cuda/capture/python_source.h"

#include <dlfcn.h>
#include <string.h>

#include "collector/recorder/attachments/python_code.h"

/* Taking the interpreter's lock is safe only where the caller holds no lock of a library's own. */
static const char *const clients[] = {"pycuda",        "cupy",   "cuda_utils",
                                      "cuda/bindings", "libffi", "_ctypes"};

/* Only -I leads to headers that are kept. The toolkit's are megabytes, and come with any NVRTC. */
static const char script[] =
    "import os, shlex, sys\n"
    "def spare_toolkit(option):\n"
    "    marks = ['cuda_fp16.h', 'cuda/std', 'thrust', 'cub']\n"
    "    if option.startswith('-I') and any(os.path.exists(f'{option[2:]}/{x}') for x in marks):\n"
    "        return '--include-path=' + option[2:]\n"
    "    return option\n"
    "def origin(path, function, names):\n"
    "    if path.endswith('pycuda/compiler.py') and function == '__init__' and 'source' in names:\n"
    "        folders = [*names['include_dirs'], os.path.join(os.path.dirname(path), 'cuda')]\n"
    "        options = [*(names['options'] or []), *('-I' + folder for folder in folders)]\n"
    "        form = '%s' if names['no_extern_c'] else 'extern \"C\" {\\n#line 1\\n%s\\n}\\n'\n"
    "        return form % names['source'], options, ''\n"
    "    if path.endswith('cupy/cuda/compiler.py') and "
    "function.startswith('_compile_with_cache'):\n"
    "        return names['source'], map(spare_toolkit, names['options']), ''\n"
    "    if path.endswith('cuda/codegen.py') and function == 'get_cufunc':\n"
    "        return '', [], names['self'].get_asm_str()\n"
    "    if path.endswith('triton/compiler/compiler.py') and function == '_init_handles':\n"
    "        return '', [], names['self'].asm['ptx']\n"
    "frame, found = sys._getframe(1), None\n"
    "while frame and not found:\n"
    "    path = frame.f_code.co_filename\n"
    "    if path.endswith(('compiler.py', 'codegen.py')):\n"
    "        found = origin(path, frame.f_code.co_name, frame.f_locals)\n"
    "    frame = frame.f_back\n"
    "source, options, ptx = found\n"
    "ptx = ptx.decode() if isinstance(ptx, bytes) else ptx\n"
    "result = '\\0'.join([source, shlex.join(options), ptx.rstrip('\\0'), '']).encode()\n";

static bool is_client(const void *caller)
{
    Dl_info library;
    if (!dladdr(caller, &library))
        return false;

    for (size_t i = 0; i < sizeof clients / sizeof *clients; i++) {
        if (strstr(library.dli_fname, clients[i]))
            return true;
    }
    return false;
}

void python_source_find(const void *caller, struct pack *found)
{
    if (is_client(caller))
        python_code_run(script, found);
}
