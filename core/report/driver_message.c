#include "core/report/driver_message.h"

#include "core/base/paths.h"

#define AMD "AMD Accelerated Parallel Processing"
#define INTEL "Intel(R) OpenCL Graphics"

#define INTEL_ABORT "Abort was called at "
#define ROCM_QUEUE "aborting with "
#define ROCM_HARDWARE "HW Exception"
#define PANIC "panicked at "
#define MESA_PANIC "Rusticl " PANIC

#define RUST_SEQUEL "note:runwith|stackbacktrace:|thread'|fatalruntimeerror:"
#define RUST_PLACE "(?<file>[^:'`\"]{1,500}?\\.rs):(?<line>\\d{1,9})(?::\\d{1,4})?"

enum {
    LONGEST_PANIC = 300
};

/* A match in the text without its white space. */
struct found {
    const GMatchInfo *match;
    const char *text;
    const GArray *places; /* in `text`, of each character that the pattern saw */
};

static char *solid_part(const struct found *found, const char *name)
{
    g_autofree char *part = g_match_info_fetch_named(found->match, name);
    return part && *part ? g_steal_pointer(&part) : NULL;
}

/* As it was printed, or "". */
static char *printed_part(const struct found *found, const char *name)
{
    int start = -1;
    int end = -1;
    if (!g_match_info_fetch_named_pos(found->match, name, &start, &end) || end <= start)
        return g_strdup("");

    size_t first = g_array_index(found->places, size_t, start);
    size_t last = g_array_index(found->places, size_t, end - 1);
    return g_utf8_make_valid(found->text + first, (gssize)(last + 1 - first));
}

/* ---- Messages */

static char *whole_message(const struct found *found)
{
    char *message = printed_part(found, "message");
    return g_strdelimit(message, "\r\n", ' ');
}

/* The folders are those of one build, and would part the reports of one bug. */
static char *place_in(const struct found *found)
{
    g_autofree char *path = solid_part(found, "file");
    g_autofree char *line = solid_part(found, "line");
    g_autofree char *place = g_strdup_printf("%s:%s", path_last_name(path), line);
    return g_utf8_make_valid(place, -1);
}

static char *intel_abort(const struct found *found)
{
    g_autofree char *place = place_in(found);
    return g_strconcat(INTEL_ABORT, place, NULL);
}

/* Where Rust's own lines do not follow the words, only their line's end shows theirs. */
static char *panic(const struct found *found)
{
    g_autofree char *place = place_in(found);
    g_autofree char *path = solid_part(found, "file");
    g_autofree char *end = solid_part(found, "end");
    g_autofree char *words = printed_part(found, "words");
    if (!end)
        words[strcspn(words, "\r\n")] = '\0';

    g_autofree char *start = g_utf8_substring(g_strdelimit(words, "\r\n", ' '), 0,
                                              MIN(g_utf8_strlen(words, -1), LONGEST_PANIC));
    bool is_mesas = strstr(path, "rusticl/") != NULL;
    return g_strdup_printf("%s%s: %s", is_mesas ? MESA_PANIC : PANIC, place, start);
}

/*
 * The first that matches counts: Intel's runtime follows a page fault with its usual abort. Of
 * several panics only the first is tried, as a program and its driver may differ in their form.
 */
static const struct form {
    const char *pattern;
    const char *platform;
    bool is_kernels_fault;
    char *(*message)(const struct found *found);
} forms[] = {
    {"(?<message>MemoryaccessfaultbyGPU(?:node-\\d{1,4})?(?:\\([^()]{0,64}\\))?onaddress"
     "(?<address>\\(nil\\)|0x[0-9a-f]{1,16})(?:\\([^()]{0,64}\\))?"
     "(?:\\.Reason:(?=(?<access>Write|Execute)?)[^.]{1,200})?\\.?)",
     AMD, true, whole_message},
    {"(?<message>abortingwitherror:HSA_STATUS_ERROR_(?:MEMORY_APERTURE_VIOLATION|MEMORY_FAULT|"
     "ILLEGAL_INSTRUCTION|EXCEPTION)(?::[^.]{1,200}\\.)?)",
     AMD, true, whole_message},
    {"(?<message>(?:Segmentationfault|Unexpectedpagefault)fromGPUat(?<address>0x[0-9a-f]{1,16})"
     "(?:,ctx_id:[^.]{1,120}?access:\\d\\((?<access>\\w{1,16})\\)(?:,banned:\\d,aborting\\.)?)?)",
     INTEL, true, whole_message},
    {"(?<message>abortingwith(?:error:HSA_STATUS_ERROR_[A-Z_]{1,64}(?::[^.]{1,200}\\.)?|"
     "status:0x[0-9a-f]{1,4}))",
     AMD, false, whole_message},
    {"(?<message>HWExceptionbyGPU(?:node-\\d{1,4})?(?:\\([^()]{0,64}\\))?"
     "(?:reason:(?:GPUHang|ECC))?)",
     AMD, false, whole_message},
    {"Abortwascalledat(?<line>\\d{1,9})lineinfile:(?<file>[^:]{1,500}?\\.(?:cpp|inl|hpp|h))", INTEL,
     false, intel_abort},
    {"panickedat(*COMMIT)" RUST_PLACE ":(?<words>.*?)(?:(?<end>" RUST_SEQUEL ")|$)", NULL, false,
     panic},
    {"panickedat'(?<words>.{0,1000}?)(?<end>',)" RUST_PLACE, NULL, false, panic},
};

/* ---- Facts */

static enum fault_access access_named(const char *name)
{
    if (g_strcmp0(name, "Read") == 0)
        return ACCESS_READ;
    if (g_strcmp0(name, "Write") == 0 || g_strcmp0(name, "Atomic") == 0)
        return ACCESS_WRITE;
    return g_strcmp0(name, "Execute") == 0 ? ACCESS_EXECUTE : ACCESS_UNKNOWN;
}

static void set_kernels_fault(struct fault *fault, const struct found *found)
{
    g_autofree char *address = solid_part(found, "address");
    g_autofree char *access = solid_part(found, "access");
    fault->kind = FAULT_DEVICE;
    fault->has_address = address != NULL;
    fault->address = address ? g_ascii_strtoull(address, NULL, 16) : 0;
    fault->access = access_named(access);
}

/* Distributions build a driver in a folder that names its version. */
static void set_driver(struct device_info *device, const char *platform, const char *solid)
{
    if (!platform || (device->platform && strcmp(device->platform, platform) != 0))
        return;
    if (!device->platform)
        device->platform = g_strdup(platform);

    g_autoptr(GRegex) folder =
        g_regex_new("(?:compute-runtime|intel-opencl|mesa)-(\\d+(?:\\.\\d+)+)[^/]{0,40}/",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!device->driver_version && g_regex_match(folder, solid, 0, &match))
        device->driver_version = g_match_info_fetch(match, 1);
}

static char *solid_text(const char *text, GArray *places)
{
    GString *solid = g_string_new(NULL);
    for (size_t at = 0; text[at]; at++) {
        if (!g_ascii_isspace(text[at])) {
            g_string_append_c(solid, text[at]);
            g_array_append_val(places, at);
        }
    }
    return g_string_free(solid, FALSE);
}

static GRegex *pattern_of_form(const struct form *form)
{
    static GRegex *patterns[G_N_ELEMENTS(forms)];
    GRegex **pattern = &patterns[form - forms];
    if (g_once_init_enter(pattern))
        g_once_init_leave(pattern, g_regex_new(form->pattern, G_REGEX_RAW, 0, NULL));
    return *pattern;
}

bool driver_message_read(const char *text, struct fault *fault, struct device_info *device)
{
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(size_t));
    g_autofree char *solid = solid_text(text ?: "", places);
    for (const struct form *form = forms; form < forms + G_N_ELEMENTS(forms); form++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (!g_regex_match(pattern_of_form(form), solid, 0, &match))
            continue;

        struct found found = {match, text, places};
        char *message = form->message(&found);
        if (form->is_kernels_fault)
            set_kernels_fault(fault, &found);
        if (device)
            set_driver(device, g_str_has_prefix(message, MESA_PANIC) ? "rusticl" : form->platform,
                       solid);
        g_free(fault->message);
        fault->message = message;
        return true;
    }
    return false;
}

bool driver_message_is_abort(const char *message)
{
    static const char *const starts[] = {INTEL_ABORT, ROCM_QUEUE, ROCM_HARDWARE, MESA_PANIC};
    for (size_t i = 0; message && i < G_N_ELEMENTS(starts); i++) {
        if (g_str_has_prefix(message, starts[i]))
            return true;
    }
    return false;
}
