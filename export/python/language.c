#include "export/python/language.h"

#include "core/trace/float_mode.h"
#include "export/listing/constants.h"
#include "export/python/data.h"
#include "export/python/results.h"
#include "export/python/words.h"

enum {
    INDENT = 4
};

static const struct {
    const char *name;
    unsigned needed_by;
} modules[] = {
    {"atexit", PYTHON_AT_EXIT},
    {"contextlib", PYTHON_SUPPRESS},
    {"ctypes", PYTHON_CTYPES | PYTHON_GUARD_PAGE | PYTHON_FLOAT_MODE | PYTHON_FORK},
    {"mmap", PYTHON_GUARD_PAGE | PYTHON_PAGE_OFFSET},
    {"os", PYTHON_ABORT | PYTHON_SETTINGS | PYTHON_FORK},
    {"pathlib", PYTHON_DATA_FILE | PYTHON_PATHS},
    {"sys", PYTHON_ALWAYS},
    {"threading", PYTHON_THREADS},
};

static const struct {
    enum python_need need;
    const char *text;
} helpers[] = {
    {PYTHON_RECORD, "def struct(dtype, /, **fields):\n"
                    "    \"\"\"An array of one struct, whose other fields are zero.\"\"\"\n"
                    "    value = np.zeros(1, dtype)\n"
                    "    for name, numbers in fields.items():\n"
                    "        value[name] = np.array(numbers, dtype[name].base)\n"
                    "    return value\n"},
    {PYTHON_PAGE_OFFSET,
     "def at_page_offset(count, dtype, offset):\n"
     "    \"\"\"Zeros that start this far into a page, as the application's memory did.\"\"\"\n"
     "    pages = mmap.mmap(-1, offset + count * np.dtype(dtype).itemsize)\n"
     "    return np.frombuffer(pages, dtype, count, offset)\n"},
    {PYTHON_GUARD_PAGE,
     "def before_guard_page(count, dtype):\n"
     "    \"\"\"Zeros between inaccessible pages, so that an access outside them faults.\"\"\"\n"
     "    size, guard = count * np.dtype(dtype).itemsize, " GUARD_REACH_TEXT "\n"
     "    start = guard + -size % mmap.PAGESIZE\n"
     "    array = np.frombuffer(mmap.mmap(-1, start + size + guard), dtype, count, start)\n"
     "    for offset in -start, size:\n"
     "        ctypes.CDLL(None).mprotect(ctypes.c_void_p(array.ctypes.data + offset), guard, 0)\n"
     "    return array\n"},
    {PYTHON_FLOAT_MODE, "def set_float_mode(mxcsr):\n"
                        "    \"\"\"Floating-point traps, rounding and denormals as the application "
                        "had them (x86-64).\"\"\"\n"
                        "    libm, state = ctypes.CDLL(\"libm.so.6\"), (ctypes.c_uint32 * 8)()\n"
                        "    libm.fegetenv(state)\n"
                        "    state[7] = mxcsr\n"
                        "    libm.fesetenv(state)\n"},
    {PYTHON_FORK,
     "def go_on_in_child():\n"
     "    \"\"\"Forks, as the application did. The parent ends as its child does.\"\"\"\n"
     "    child = os.fork()\n"
     "    if child == 0:\n"
     "        ctypes.CDLL(None).prctl(1, 9)  # PR_SET_PDEATHSIG, SIGKILL\n"
     "        return\n"
     "    ending = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])\n"
     "    if ending < 0 and ending != -9:\n"
     "        os.kill(os.getpid(), -ending)\n"
     "    os._exit(ending != 0)\n"},
};

static void write_call(struct listing *listing, const struct call *call)
{
    listing->api->python->write_call(listing, call);
}

static void await(struct listing *listing, const char *milestone, bool briefly G_GNUC_UNUSED)
{
    listing_line(listing, "reached[%s].wait()", milestone);
}

static void reach(struct listing *listing, const char *milestone)
{
    listing_line(listing, "reached[%s].set()", milestone);
}

static const char *literal(struct listing *listing, const char *text)
{
    g_autoptr(GBytes) bytes = g_bytes_new(text, strlen(text));
    listing->needs |= PYTHON_SETTINGS;
    return python_string(listing, "setting", bytes);
}

static void write_change(struct listing *listing, const struct host_change *change)
{
    if (change->kind == CHANGE_FLOAT_MODE) {
        listing->needs |= PYTHON_FLOAT_MODE;
        listing_line(listing, "set_float_mode(%#x)",
                     float_register_value(&float_register_x86, change->float_mode));
    } else if (change->kind == CHANGE_FORK) {
        listing->needs |= PYTHON_FORK;
        listing_line(listing, "go_on_in_child()");
    } else if (change->value) {
        listing_line(listing, "os.environ[%s] = %s", literal(listing, change->name),
                     literal(listing, change->value));
    } else {
        listing_line(listing, "os.environ.pop(%s, None)", literal(listing, change->name));
    }
}

/* It may add constants and needs, so it is written before them. */
static const char *opening(struct listing *listing)
{
    listing->needs |= PYTHON_ALWAYS | listing->api->python->always_needs;
    FOR_EACH (setting, listing->trace->environment)
        listing_line(listing, "os.environ.setdefault(%s, %s)", literal(listing, setting->name),
                     literal(listing, setting->value));
    listing_first_float_mode(listing);

    listing_line(listing, "%s", listing->api->python->choice_of_device);
    if (listing->needs & PYTHON_DATA_FILE)
        listing_line(listing, "stored = pathlib.Path(__file__).with_name(\"%s\").read_bytes()",
                     constants_file_name(listing));
    if (listing->needs & PYTHON_PENDING)
        listing_line(listing, "pending = []  # %s waits for a transfer whose event is dropped",
                     listing->api->python->package);
    if (listing->routines.milestones > 0)
        listing_line(listing, "reached = [threading.Event() for _ in range(%zu)]",
                     listing->routines.milestones);

    for (size_t i = 1; i < listing->routines.all.count; i++) {
        const char *name = listing->routines.all.items[i].name;
        listing->needs |= PYTHON_THREADS;
        listing_line(listing, "running_%s = threading.Thread(target=%s, daemon=True)", name, name);
        listing_line(listing, "running_%s.start()", name);
    }
    return listing_take_lines(listing);
}

static void append_imports(GString *code, unsigned needs)
{
    for (size_t i = 0; i < G_N_ELEMENTS(modules); i++) {
        if (needs & modules[i].needed_by)
            g_string_append_printf(code, "import %s\n", modules[i].name);
    }
    g_string_append(code, "\nimport numpy as np\n");
}

/* Its variables are global so that its objects outlive it. */
static void append_thread(GString *code, const struct routine *routine)
{
    g_string_append_printf(code, "\n\ndef %s():\n", routine->name);

    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(routine->assigned), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next)
        g_string_append_printf(code, "    global %s\n", (const char *)name->data);

    steps_append(code, routine->steps.items, routine->steps.count, INDENT);
    if (routine->steps.count == 0)
        g_string_append(code, "    pass\n");
}

static void append_functions(const struct listing *listing, GString *code)
{
    size_t length_before = code->len;
    for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++) {
        if (listing->needs & helpers[i].need)
            g_string_append_printf(code, "\n\n%s", helpers[i].text);
    }
    if (listing->api->python->append_helpers)
        listing->api->python->append_helpers(code, listing->needs);
    for (size_t i = 1; i < listing->routines.all.count; i++)
        append_thread(code, &listing->routines.all.items[i]);

    g_string_append(code, code->len > length_before ? "\n\n" : "\n");
}

static void assemble(struct listing *listing, GString *code)
{
    const char *first_lines = opening(listing);
    const struct steps *steps = &listing->routines.all.items[0].steps;

    append_imports(code, listing->needs);
    listing->api->python->append_imports(code, listing->needs);
    g_string_append(code, listing->constants->str);
    append_functions(listing, code);

    lines_append(code, first_lines, 0);
    steps_append(code, steps->items, steps->count, 0);
    for (size_t i = 1; i < listing->routines.all.count; i++)
        g_string_append_printf(code, "running_%s.join()\n", listing->routines.all.items[i].name);
    g_string_append(code, "print(\"No fault.\")\n");
}

const struct language python_language = {
    .name = "python",
    .command = "python3 repro.py",
    .comment = {"", "#", ""},
    .loops = LOOP_INDENTATION,
    .write_call = write_call,
    .write_change = write_change,
    .literal = python_literal,
    .table_item = python_table_item,
    .set_records = python_set_records,
    .allocate = python_allocate,
    .clear = python_clear,
    .set_run = python_set_run,
    .copy = python_copy,
    .store_address = python_store_address,
    .check_results = python_check_results,
    .await = await,
    .reach = reach,
    .assemble = assemble,
};
