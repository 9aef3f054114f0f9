/* The half of frames.h that tells whose code a frame is. */
#include "core/report/frames.h"

#include <fnmatch.h>

#include "core/base/paths.h"
#include "core/trace/table.h"

static const struct frame_patterns common_patterns[OWNER_NOBODY] = {
    [OWNER_PLUMBING] = {PATTERNS("libcrashtool*", "crashtool-worker*"), NULL, NULL},
    [OWNER_COMPILER] = {PATTERNS("libLLVM*", "libclang*"), PATTERNS("llvm::*", "clang::*"), NULL},
    [OWNER_SYSTEM] = {PATTERNS("libc.so*", "libc-2*", "libm.so*", "libpthread*", "libdl*.so.2",
                               "librt.so*", "ld-linux*", "libstdc++*", "libc++*", "libgcc_s*",
                               "libtbb*", "libffi*", "libasan*", "linux-vdso*", "\\[vdso*",
                               "vgpreload_*", "libsystem_*", "libSystem*", "dyld", "libdyld*",
                               "libdispatch*", "libobjc*", "libjvm*", "libjli*", "libopen-pal*"),
                      PATTERNS("_start", "__libc_*", "__GI_*", "__pthread_*", "__interceptor_*",
                               "__assert_fail*", "start_thread", "clone", "clone3", "__clone*",
                               "raise", "abort", "<signal handler called>", "__str*_*", "__mem*_*",
                               "__stp*_*", "__futex_*", "___pthread_*", "_dl_*", "_int_free*",
                               "_int_malloc", "malloc_printerr", "__sanitizer::*", "__asan*",
                               "CFRetain", "CFRelease", "std::process::abort", "__rustc::*",
                               "core::ops::function::*", "std::panic*", "core::panic*",
                               "std::sys*::*", "std::rt::*", "*rust_begin_unwind", "rust_panic*",
                               "core::*::*_failed", "google::LogMessage*"),
                      PATTERNS("*/libsanitizer/*", "vg_replace_*", "*../sysdeps/*", "./nptl/*",
                               "./malloc/*", "./stdlib/*", "./assert/*", "./libio/*", "/rustc/*",
                               "library/std/src/*", "library/core/src/*", "library/alloc/src/*",
                               "library/panic_*")},
    [OWNER_INTERPRETER] = {PATTERNS("python", "python[23]*", "libpython*"),
                           PATTERNS("_Py*", "Py[A-Z]*_*", "Py_*"),
                           PATTERNS("../Python/*", "../Objects/*", "../Modules/*", "<frozen *",
                                    "<generated*", "<pyopencl *", "*/pytools/*", "*/_pytest/*",
                                    "*/pluggy/*")},
};

static bool matches(const char *const *patterns, const char *text)
{
    for (; patterns && text && *patterns; patterns++) {
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    }
    return false;
}

static bool has_module(const struct frame *frame)
{
    return frame->module && *frame->module &&
           !matches(PATTERNS("\\[anon*", "/memfd:*", "/dev/zero*"), frame->module);
}

static bool frame_matches(const struct frame_patterns *patterns, const struct frame *frame)
{
    return matches(patterns->modules, path_last_name(frame->module)) ||
           matches(patterns->functions, frame->function) || matches(patterns->files, frame->file);
}

const struct api_report *frame_api(const struct frame *frame, enum frame_owner owner)
{
    for (int api = 0; api < API_ID_COUNT; api++) {
        if (frame_matches(&api_reports[api]->patterns[owner], frame))
            return api_reports[api];
    }
    return NULL;
}

char *frame_kernel(const struct frame *frame)
{
    char *name = NULL;
    for (int api = 0; !name && api < API_ID_COUNT; api++)
        name = api_reports[api]->frame_kernel(frame);
    return name;
}

const char *frame_call(const struct frame *frame)
{
    for (int api = 0; frame->function && api < API_ID_COUNT; api++) {
        int id = api_find_call(api_reports[api]->call_name(frame->function));
        if (id != API_NONE && !(api_calls[id].effects & EFFECT_HOST))
            return api_calls[id].name;
    }
    return NULL;
}

enum frame_owner frame_owner(const struct frame *frame)
{
    /* The first that matches wins. */
    static const enum frame_owner owners[] = {OWNER_KERNEL,     OWNER_PLUMBING, OWNER_COMPILER,
                                              OWNER_DRIVER,     OWNER_SYSTEM,   OWNER_BINDING,
                                              OWNER_INTERPRETER};

    g_autofree char *kernel = frame_kernel(frame);
    if (kernel)
        return OWNER_KERNEL;

    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++) {
        if (frame_matches(&common_patterns[owners[i]], frame) || frame_api(frame, owners[i]))
            return owners[i];
    }

    if (api_find_call(frame->function) != API_NONE)
        return OWNER_DRIVER;
    return has_module(frame) || frame->function ? OWNER_APPLICATION : OWNER_NOBODY;
}

const struct frame *stack_user_frame(const struct stack *stack)
{
    FOR_EACH (frame, stack->python_frames) {
        if (frame_owner(frame) == OWNER_APPLICATION)
            return frame;
    }
    FOR_EACH (frame, stack->frames) {
        if (frame_owner(frame) == OWNER_APPLICATION)
            return frame;
    }
    return NULL;
}

static bool is_installed(const struct frame *frame)
{
    const char *const *folders =
        PATTERNS("/usr/lib*", "/lib/*", "/lib64/*", "/usr/include/*", "/usr/local/lib*",
                 "/usr/local/include/*", "/opt/*/lib*/*", "*/envs/*/lib/*", "*/site-packages/*",
                 "*/dist-packages/*");
    return matches(folders, frame->module) || matches(folders, frame->file);
}

static const struct frame *first_own_frame(const struct frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (frame_owner(&frames[i]) == OWNER_APPLICATION && !is_installed(&frames[i]))
            return &frames[i];
    }
    return NULL;
}

const struct frame *stack_own_frame(const struct stack *stack)
{
    const struct frame *own =
        stack->python_frames.count > 0
            ? first_own_frame(stack->python_frames.items, stack->python_frames.count)
            : first_own_frame(stack->frames.items, stack->frames.count);
    return own ?: stack_user_frame(stack);
}

bool stack_works_on_kernel(const struct stack *stack)
{
    FOR_EACH (frame, stack->frames) {
        enum frame_owner owner = frame_owner(frame);
        bool is_generated = owner == OWNER_NOBODY && frame == stack->frames.items;
        if (is_generated || owner == OWNER_KERNEL || owner == OWNER_COMPILER)
            return true;
    }
    return false;
}
