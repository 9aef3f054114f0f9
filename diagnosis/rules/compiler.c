/* The driver's compiler crashed or hangs. No source, however wrong, entitles it to that. */
#include "core/report/frames.h"
#include "diagnosis/rules/rules.h"

/* The first sign that the message or a frame has, innermost first, names the phase. */
static const struct {
    const char *signs;
    const char *phase;
} phases[] = {
    {"llvmopencl|pocl::|[Ww]orkgroup|Workitem|WorkItem", "work-group generation"},
    {"clang::(Lexer|Preprocessor)", "preprocessing"},
    {"clang::(Parser|Sema)", "parsing"},
    {"clang::CodeGen", "translation to LLVM IR"},
    {"llvm::(Linker|IRMover)|pocl_llvm_link", "linking"},
    {"SPIRV|spirv", "translation of SPIR-V"},
    {"SelectionDAG|llvm::Machine|AsmPrinter|Cannot select|pocl_llvm_codegen", "code generation"},
    {"Vectoriz", "vectorization"},
    {"llvm::.*Pass|nir_opt", "optimization"},
};

static const char *phase_in(const char *text)
{
    for (size_t i = 0; text && i < G_N_ELEMENTS(phases); i++) {
        if (g_regex_match_simple(phases[i].signs, text, G_REGEX_RAW, 0))
            return phases[i].phase;
    }
    return NULL;
}

static const char *find_phase(const struct diagnosis_context *context)
{
    const char *phase = phase_in(context->fault->message);
    FOR_EACH (frame, report_stack(context->report)->frames) {
        if (!phase && frame_owner(frame) != OWNER_APPLICATION)
            phase = phase_in(frame->function);
    }
    return phase;
}

static void cite_innermost_frame(struct diagnosis_context *context)
{
    FOR_EACH (frame, report_stack(context->report)->frames) {
        if (frame->function && frame_owner(frame) == OWNER_COMPILER) {
            add_evidence(context, "The innermost named frame of the compiler is %s.",
                         keep(context, frame_text(frame)));
            return;
        }
    }
}

static const char *subject_phrase(struct diagnosis_context *context)
{
    if (context->fault->kernel)
        return phrase(context, " on kernel %s%s", context->fault->kernel,
                      is_about_launch(context) ? " at its launch" : "");
    if (context->call)
        return phrase(context, " in %s", call_phrase(context, context->call));
    return context->fault->call ? phrase(context, " in %s", context->fault->call) : "";
}

bool rule_compiler(struct diagnosis_context *context)
{
    const struct fault *fault = context->fault;
    if (fault->place != PLACE_COMPILER)
        return false;

    cite_innermost_frame(context);
    const char *phase = find_phase(context);
    const char *during = phase ? phrase(context, ", during %s", phase) : "";

    if (fault->kind == FAULT_HANG)
        return conclude(context, SUSPECTS_DRIVER, "The driver's compiler hangs%s%s.",
                        subject_phrase(context), during);

    const char *assertion = fault->message ? strstr(fault->message, "Assertion") : NULL;
    if (!assertion)
        return conclude(context, SUSPECTS_DRIVER, "The driver's compiler crashes%s%s: %s.",
                        subject_phrase(context), during, fault_phrase(context));

    add_evidence(context, "The whole message: %s", fault->message);
    return conclude(context, SUSPECTS_DRIVER, "The driver's compiler aborts%s%s: %s%s",
                    subject_phrase(context), during, assertion,
                    g_str_has_suffix(assertion, ".") ? "" : ".");
}
