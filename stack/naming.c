#include "stack/naming.h"

#include "core/report/frame_build.h"
#include "stack/scopes.h"

/* A report may be a stranger's, and these bound the work that it can cause. */
enum {
    MOST_BUILDS = 64,
    MOST_FRAMES = 1 << 14,
};

struct walk {
    const struct report *report;
    size_t frames;
};

/* The build of a frame that has no line and is worth a look; else NULL. */
static const char *unnamed_build(struct walk *walk, const struct stack *stack,
                                 const struct frame *frame)
{
    bool holds_inlined = frame > stack->frames.items && frame[-1].inlined;
    if (frame->file || frame->inlined || holds_inlined || !frame->offset ||
        walk->frames++ >= MOST_FRAMES)
        return NULL;

    const char *build_id = frame_build_id(walk->report, frame);
    return build_id_is_valid(build_id) ? build_id : NULL;
}

static void add_builds(struct walk *walk, const struct stack *stack, struct string_list *builds)
{
    FOR_EACH (frame, stack->frames) {
        const char *build_id = unnamed_build(walk, stack, frame);
        if (build_id && builds->count < MOST_BUILDS && !string_list_has(builds, build_id))
            string_list_add(builds, "%s", build_id);
    }
}

struct string_list report_unnamed_builds(const struct report *report)
{
    struct walk walk = {.report = report};
    struct string_list builds = {0};
    FOR_EACH (thread, report->threads)
        add_builds(&walk, thread, &builds);
    FOR_EACH (site, report->trace->sites)
        add_builds(&walk, site, &builds);
    return builds;
}

/* ---- Naming */

struct naming {
    struct walk walk;
    const char *build_id;
    struct debug_file *file;
    bool has_changed;
};

/*
 * Whether its first address is that of an instruction, and no return address. A stack without a
 * thread is a call's site, and without a signal the first thread was saved inside a call.
 */
static bool was_interrupted(const struct report *report, const struct stack *thread)
{
    if (report->origin == ORIGIN_PASTED)
        return true;
    if (!thread->thread_id)
        return false;

    bool is_first = thread == report->threads.items || !thread[-1].thread_id;
    return !is_first || report->fault.signal || report->fault.kind == FAULT_HANG;
}

static bool is_signal_return(const struct frame *frame)
{
    return g_strcmp0(frame->function, SIGNAL_RETURN_FRAME) == 0 ||
           g_strcmp0(frame->function, "__restore_rt") == 0;
}

/* A name that the frame came with stays, as a function may have several. */
static void add_named(struct naming *naming, const struct frame *frame, bool is_exact,
                      struct stack *named)
{
    size_t first = named->frames.count;
    debug_file_add_frames(naming->file, frame->offset - !is_exact, named);
    for (size_t i = first; i < named->frames.count; i++) {
        named->frames.items[i].module = g_strdup(frame->module);
        named->frames.items[i].address = frame->address;
        named->frames.items[i].offset = frame->offset;
    }

    struct frame *outer = &named->frames.items[named->frames.count - 1];
    naming->has_changed |= outer->file || (outer->function && !frame->function);
    if (frame->function) {
        g_free(outer->function);
        outer->function = g_strdup(frame->function);
    }
    FOR_EACH (argument, frame->arguments)
        *list_add(&outer->arguments) = pair_copy(argument);
}

static void name_stack(struct naming *naming, struct stack *stack, bool starts_exact)
{
    SCOPED(stack) named = {0};
    FOR_EACH (frame, stack->frames) {
        bool is_exact = frame == stack->frames.items ? starts_exact : is_signal_return(frame - 1);
        if (g_strcmp0(unnamed_build(&naming->walk, stack, frame), naming->build_id) == 0)
            add_named(naming, frame, is_exact, &named);
        else
            *list_add(&named.frames) = frame_copy(frame);
    }

    typeof(stack->frames) unnamed = stack->frames;
    stack->frames = named.frames;
    named.frames = unnamed;
}

bool report_name_build(struct report *report, const char *build_id, struct debug_file *file)
{
    struct naming naming = {.walk.report = report, .build_id = build_id, .file = file};
    FOR_EACH (thread, report->threads)
        name_stack(&naming, thread, was_interrupted(report, thread));
    FOR_EACH (site, report->trace->sites)
        name_stack(&naming, site, false);
    return naming.has_changed;
}
