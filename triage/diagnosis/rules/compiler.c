/* The driver's compiler crashed or hangs. No source, however wrong, entitles it to that. */
#include "core/frames.h"
#include "triage/diagnosis/rules.h"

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

static const char *find_phase(const struct inquiry *inquiry)
{
    const char *phase = phase_in(inquiry->fault->message);
    FOR_EACH (frame, report_stack(inquiry->report)->frames) {
        if (!phase && frame_owner(frame) != OWNER_APPLICATION)
            phase = phase_in(frame->function);
    }
    return phase;
}

static void cite_innermost_frame(struct inquiry *inquiry)
{
    FOR_EACH (frame, report_stack(inquiry->report)->frames) {
        if (frame->function && frame_owner(frame) == OWNER_COMPILER) {
            add_evidence(inquiry, "The innermost named frame of the compiler is %s.",
                         keep(inquiry, frame_text(frame)));
            return;
        }
    }
}

static const char *subject_phrase(struct inquiry *inquiry)
{
    if (inquiry->fault->kernel)
        return phrase(inquiry, " on kernel %s%s", inquiry->fault->kernel,
                      is_about_launch(inquiry) ? " at its launch" : "");
    if (inquiry->call)
        return phrase(inquiry, " in %s", call_phrase(inquiry, inquiry->call));
    return inquiry->fault->call ? phrase(inquiry, " in %s", inquiry->fault->call) : "";
}

bool rule_compiler(struct inquiry *inquiry)
{
    const struct fault *fault = inquiry->fault;
    if (fault->place != PLACE_COMPILER)
        return false;

    cite_innermost_frame(inquiry);
    const char *phase = find_phase(inquiry);
    const char *during = phase ? phrase(inquiry, ", during %s", phase) : "";

    if (fault->kind == FAULT_HANG)
        return conclude(inquiry, VERDICT_SUSPECT_DRIVER, "The driver's compiler hangs%s%s.",
                        subject_phrase(inquiry), during);

    const char *assertion = fault->message ? strstr(fault->message, "Assertion") : NULL;
    if (!assertion)
        return conclude(inquiry, VERDICT_SUSPECT_DRIVER, "The driver's compiler crashes%s%s: %s.",
                        subject_phrase(inquiry), during, fault_phrase(inquiry));

    add_evidence(inquiry, "The whole message: %s", fault->message);
    return conclude(inquiry, VERDICT_SUSPECT_DRIVER, "The driver's compiler aborts%s%s: %s%s",
                    subject_phrase(inquiry), during, assertion,
                    g_str_has_suffix(assertion, ".") ? "" : ".");
}
