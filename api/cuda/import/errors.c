/*
 * The errors that bindings raise and programs print:
 *
 *     RuntimeError: CUDA error: an illegal memory access was encountered
 *     pycuda._driver.LogicError: cuLaunchKernel failed: too many resources requested for launch
 */
#include "api/cuda/import/errors.h"

#include "api/cuda/import/faults.h"
#include "api/cuda/table/driver_types.h"
#include "core/trace/api_model.h"
#include "import/traceback.h"

/* These descriptions are no other library's. */
#define ERROR_START                                                                                \
    CUDA_ERROR_SIGN "|anillegal(?=memoryaccesswas|instructionwas)|device-side(?=asserttriggered)|" \
                    "unspecified(?=launchfailure)"

enum {
    LONGEST_LINE = 400,
    CALL_NEARNESS = 200,
};

/* The runtime's names stand here where they are not the driver's in other letters. */
static const struct known_error {
    int status;
    const char *runtime_name;
    const char *description;
} known_errors[] = {
    {CODE_CUDA_ERROR_INVALID_VALUE, NULL, "invalid argument"},
    {CODE_CUDA_ERROR_INVALID_VALUE, "InvalidConfiguration", "invalid configuration argument"},
    {CODE_CUDA_ERROR_OUT_OF_MEMORY, "MemoryAllocation", "out of memory"},
    {CODE_CUDA_ERROR_NOT_INITIALIZED, "InitializationError", "initialization error"},
    {CODE_CUDA_ERROR_DEINITIALIZED, "CudartUnloading", "driver shutting down"},
    {CODE_CUDA_ERROR_DEVICE_UNAVAILABLE, "DevicesUnavailable",
     "CUDA-capable device(s) is/are busy"},
    {CODE_CUDA_ERROR_NO_DEVICE, NULL, "no CUDA-capable device is detected"},
    {CODE_CUDA_ERROR_INVALID_DEVICE, NULL, "invalid device ordinal"},
    {CODE_CUDA_ERROR_INVALID_IMAGE, "InvalidKernelImage", "device kernel image is invalid"},
    {CODE_CUDA_ERROR_INVALID_CONTEXT, "DeviceUninitialized", "invalid device context"},
    {CODE_CUDA_ERROR_NO_BINARY_FOR_GPU, "NoKernelImageForDevice", "no kernel image is available"},
    {CODE_CUDA_ERROR_ECC_UNCORRECTABLE, NULL, "uncorrectable ECC error"},
    {CODE_CUDA_ERROR_INVALID_PTX, NULL, "a PTX JIT compilation failed"},
    {CODE_CUDA_ERROR_UNSUPPORTED_PTX_VERSION, NULL,
     "the provided PTX was compiled with an unsupported"},
    {CODE_CUDA_ERROR_INVALID_HANDLE, "InvalidResourceHandle", "invalid resource handle"},
    {CODE_CUDA_ERROR_NOT_FOUND, "SymbolNotFound", "named symbol not found"},
    {CODE_CUDA_ERROR_ILLEGAL_ADDRESS, NULL, "an illegal memory access was encountered"},
    {CODE_CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, NULL, "too many resources requested for launch"},
    {CODE_CUDA_ERROR_LAUNCH_TIMEOUT, NULL, "the launch timed out and was terminated"},
    {CODE_CUDA_ERROR_CONTEXT_IS_DESTROYED, NULL, "context is destroyed"},
    {CODE_CUDA_ERROR_ASSERT, NULL, "device-side assert triggered"},
    {CODE_CUDA_ERROR_HARDWARE_STACK_ERROR, NULL, "hardware stack error"},
    {CODE_CUDA_ERROR_ILLEGAL_INSTRUCTION, NULL, "an illegal instruction was encountered"},
    {CODE_CUDA_ERROR_MISALIGNED_ADDRESS, NULL, "misaligned address"},
    {CODE_CUDA_ERROR_INVALID_ADDRESS_SPACE, NULL, "operation not supported on global/shared"},
    {CODE_CUDA_ERROR_INVALID_PC, NULL, "invalid program counter"},
    {CODE_CUDA_ERROR_LAUNCH_FAILED, "LaunchFailure", "unspecified launch failure"},
    {CODE_CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, NULL, "too many blocks in cooperative launch"},
    {CODE_CUDA_ERROR_NOT_SUPPORTED, NULL, "operation not supported"},
    {CODE_CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, NULL,
     "operation not permitted when stream is capturing"},
    {CODE_CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, NULL,
     "operation failed due to a previous error during"},
    {CODE_CUDA_ERROR_UNKNOWN, NULL, "unknown error"},
};

/* ---- Codes */

/* Whatever their case, and what parts them. */
static bool starts_with_words(struct span text, const char *words)
{
    for (; words && *words; words++) {
        if (g_ascii_tolower(span_at(text, 0)) == g_ascii_tolower(*words))
            text = span_from(text, 1);
        else if (!strchr(" _", *words))
            return false;
    }
    return words != NULL;
}

static int status_named_at(struct span text)
{
    static const struct {
        int status;
        const char *name;
    } statuses[] = {
#define STATUS(name, number) {number, #name},
#include "api/cuda/table/statuses.def"
    };

    int longest = 0;
    size_t length = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(statuses); i++) {
        if (strlen(statuses[i].name) > length && starts_with_words(text, statuses[i].name)) {
            longest = statuses[i].status;
            length = strlen(statuses[i].name);
        }
    }
    return longest;
}

int cuda_status_at(struct span text)
{
    struct span name = text;
    bool is_runtimes = span_take(&name, "cudaError");
    for (size_t i = 0; i < G_N_ELEMENTS(known_errors); i++) {
        if (starts_with_words(text, known_errors[i].description) ||
            (is_runtimes && starts_with_words(name, known_errors[i].runtime_name)))
            return known_errors[i].status;
    }
    return status_named_at(text);
}

bool cuda_status_is_fault(int status)
{
    return status == CODE_CUDA_ERROR_ILLEGAL_ADDRESS || status == CODE_CUDA_ERROR_LAUNCH_TIMEOUT ||
           status == CODE_CUDA_ERROR_ASSERT ||
           (status >= CODE_CUDA_ERROR_HARDWARE_STACK_ERROR &&
            status <= CODE_CUDA_ERROR_LAUNCH_FAILED);
}

static const char *description_of(int status)
{
    for (size_t i = 0; i < G_N_ELEMENTS(known_errors); i++) {
        if (known_errors[i].status == status)
            return known_errors[i].description;
    }
    return NULL;
}

/* A sign is the start of a name, or comes just before a description. */
static int status_of(const struct match *sign)
{
    struct span after = sign->after;
    if (!span_take(&after, "\""))
        span_take(&after, "'");
    return cuda_status_at(record_from(sign, 0)) ?: cuda_status_at(after);
}

/* The last function of the driver or the runtime that the text names. */
static char *call_in(struct span text)
{
    struct span call = {0};
    struct match match = {.after = text};
    while (span_find(match.after, "cu(?:da)?(?!Error|Success|GetLastError|PeekAtLast)[A-Z][a-z]",
                     &match)) {
        struct span rest = record_from(&match, 0);
        struct match name;
        if (span_find(field_take_word(&rest), "^\\w+?(?=_v\\d|\\W|$)", &name))
            call = name.groups[0];
    }
    return span_solid(call);
}

bool cuda_find_error(struct span before, G_GNUC_UNUSED struct span after, struct fault *fault)
{
    int status = 0;
    for (struct match sign = {.after = before}; span_find(sign.after, CUDA_ERROR_SIGN, &sign);)
        status = status_of(&sign) ?: status;
    if (!status)
        return false;

    fault->status = status;
    fault->call = call_in(before);
    return true;
}

/* ---- Records */

/* The line that the record stands in, as far as no other record has it. */
static struct span line_around(const struct match *record)
{
    struct span line = span_last(record->before, CALL_NEARNESS);
    size_t start = line.length;
    while (start > 0 && line.gaps[start] != GAP_LINE)
        start--;

    line = span_from(line, start);
    line.length += record_from(record, 0).length;
    line = span_part(line, 0, LONGEST_LINE);
    return span_take_line(&line);
}

/* Every later call fails too, so only the first error tells anything. */
static void read_fault(struct crashes *crashes, const struct match *record, int status)
{
    struct crash *crash = &crashes->current;
    if (crash->fault.kind != FAULT_DEVICE || crash->is_over)
        cuda_begin_crash(crashes, record, FAULT_DEVICE);
    crash->circumstances.device.api = API_CUDA;
    traceback_take(&crash->traceback, &crashes->traceback, record);
    if (crash->fault.status)
        return;

    g_autofree char *call = call_in(line_around(record));
    crash->fault.status = status;
    circumstances_set(&crash->fault.message, g_strdup(description_of(status)));
    if (call || crash->traceback.frames.count)
        crash_note(crash, "%s told of the fault, but the kernel may have been launched earlier.",
                   call ?: "The call in Python's traceback");
}

static bool read_error(struct crashes *crashes, const struct match *record)
{
    int status = status_of(record);
    if (!status)
        return false;
    if (cuda_status_is_fault(status)) {
        read_fault(crashes, record, status);
        return true;
    }
    if (crashes->current.fault.kind == FAULT_DEVICE ||
        !traceback_leads_to(&crashes->traceback, record))
        return false;

    struct crash *crash = cuda_begin_crash(crashes, record, FAULT_FAILED_CALL);
    g_autofree char *line = span_prose(line_around(record));
    crash->fault.status = status;
    crash->fault.call = call_in(line_around(record));
    crash_note(crash, "The exception says: %s", line);
    return true;
}

/*
 * A sign that leads up to another leaves the record to that. A debugger shows codes and their
 * descriptions as the values of arguments, too.
 */
static bool is_error(const struct match *match)
{
    struct span before = span_last(match->before, CALL_NEARNESS);
    struct span after = span_part(match->after, 0, CALL_NEARNESS);
    return status_of(match) && !span_find(after, "^[\"']?(?:" ERROR_START ")", NULL) &&
           !span_find(before, "\\w=(?:0x[0-9a-f]+\"[^\"]*)?$", NULL);
}

/* PyTorch's C++ exception: "frame #0: c10::Error::Error(…) + 0x57 (0x7f3b2a41a35f in
 * /lib/libc10.so)" */
static bool read_torch_frame(struct crashes *crashes, const struct match *record)
{
    struct crash *crash = &crashes->current;
    struct match match;
    int number = span_decimal(record->groups[1]);
    crash->is_complete |= number == 0 && crash_has_frames(crash);
    if (!crash->is_api_error || crash->is_complete ||
        !span_find(record_from(record, 2),
                   "^(.{1,2000}?)\\+0x([0-9a-f]{1,16})\\(0x([0-9a-f]{1,16})in([^()]{1,1000})\\)",
                   &match))
        return false;

    struct frame frame = {.module = span_path(match.groups[4]),
                          .address = span_hex(match.groups[3])};
    if (span_starts(match.groups[1], "<unknown"))
        frame.offset = span_hex(match.groups[2]);
    else
        field_set_declared_function(&frame, match.groups[1]);
    crashes_add_frame(crashes, UNNUMBERED, &frame);
    return true;
}

const struct rule cuda_error_rules[] = {
    {ERROR_START, read_error, is_error},
    {"frame#(\\d{1,3}):(?!0x)(.{1,2000}?\\(0x[0-9a-f]{1,16}in)", read_torch_frame, NULL},
    {0},
};
