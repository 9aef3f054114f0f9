/* A launch packs its arguments into one buffer, as PyCUDA does, and that does not fit the kernel.
 */
#include "api/cuda/parameters/entry.h"
#include "api/cuda/parameters/fields.h"
#include "api/cuda/rules/own_rules.h"
#include "core/trace/call_text.h"

enum {
    MOST_NUMBERS = 14, /* whose widths are tried both ways */
    NARROW = 4,
    WIDE = 8,
};

struct parameter {
    const char *name; /* with its type, where the source shows them */
    uint64_t size;
    bool is_pointer;
    bool is_number;
};

struct misfit {
    struct diagnosis_context *context;
    LIST_OF(struct parameter) parameters;
    GBytes *given;
    uint64_t size; /* of all parameters */
};

static void misfit_clear(struct misfit *misfit)
{
    g_free(misfit->parameters.items);
}

static uint64_t after(uint64_t offset, uint64_t size)
{
    uint64_t alignment = MIN(size & -size, WIDE) ?: 1;
    return (offset + alignment - 1) / alignment * alignment + size;
}

static struct parameter declared_parameter(struct diagnosis_context *context,
                                           const struct declaration *declaration, size_t index)
{
    struct parameter parameter = {phrase(context, "argument %zu", index),
                                  .size = declaration->sizes.items[index]};
    FOR_EACH (field, declaration->fields) {
        const struct source_type *type = &field->parameter.type;
        if (field->index != index || field->size != parameter.size)
            continue;

        parameter.name = *field->parameter.name
                             ? phrase(context, "`%s` (%s)", field->parameter.name, type->written)
                             : phrase(context, "argument %zu (%s)", index, type->written);
        parameter.is_pointer = type->is_pointer;
        parameter.is_number = !type->is_pointer && (field->size == NARROW || field->size == WIDE);
    }
    return parameter;
}

static bool read_parameters(struct misfit *misfit)
{
    struct diagnosis_context *context = misfit->context;
    SCOPED(kernel_entry) entry = kernel_entry_of(context->model, &context->launch);
    SCOPED(declaration) declaration = {0};
    bool is_declared = cuda_find_declaration(context->model, &context->launch, &declaration);

    for (size_t i = 0; i < (entry.has_ptx ? entry.parameters.count : declaration.sizes.count);
         i++) {
        struct parameter parameter = {phrase(context, "argument %zu", i), .size = 0};
        if (i < declaration.sizes.count)
            parameter = declared_parameter(context, &declaration, i);
        if (entry.has_ptx && parameter.size != entry.parameters.items[i].size)
            parameter = (struct parameter){parameter.name, entry.parameters.items[i].size, false,
                                           entry.parameters.items[i].size == NARROW};
        if (parameter.size == 0)
            return false;

        *list_add(&misfit->parameters) = parameter;
        misfit->size = entry.has_ptx ? entry.parameters.items[i].offset + parameter.size
                                     : after(misfit->size, parameter.size);
    }
    return entry.has_ptx || is_declared;
}

/* ---- Which were given in another width */

/* As an integer or as a float. The halves of a wide number, or two narrow ones as one, are not. */
static bool is_likely_number(const void *bytes, uint64_t size)
{
    static const double largest = 1e12;
    struct number_type integer = {"int", size, 1, false, true};
    struct number_type real = {"float", size, 1, true, true};
    double magnitude = ABS(number_value(&real, bytes));
    return ABS(number_value(&integer, bytes)) <= INT32_MAX / (size == NARROW ? 2 : 1) ||
           (magnitude > 1 / largest && magnitude < largest);
}

static bool is_likely(const struct misfit *misfit, const struct parameter *parameter,
                      uint64_t offset, uint64_t size)
{
    const void *bytes = g_bytes_get_region(misfit->given, 1, offset, size);
    uint64_t address = 0;
    if (!bytes || !parameter->is_pointer)
        return bytes && (!parameter->is_number || is_likely_number(bytes, size));

    memcpy(&address, bytes, sizeof address);
    return !address ||
           memory_at_address(misfit->context->model, address, misfit->context->call->began);
}

/* Whether the bytes fit, with the other width for each number whose bit is set in `changed`. */
static bool fits_with(const struct misfit *misfit, unsigned changed, struct string_list *names)
{
    uint64_t end = 0;
    FOR_EACH (parameter, misfit->parameters) {
        bool is_changed = parameter->is_number && changed & 1;
        uint64_t size = is_changed ? NARROW + WIDE - parameter->size : parameter->size;
        changed >>= parameter->is_number;
        end = after(end, size);
        if (!is_likely(misfit, parameter, end - size, size))
            return false;
        if (is_changed)
            string_list_add(names, "%" PRIu64 " bytes for %s", size, parameter->name);
    }
    return changed == 0 && end == g_bytes_get_size(misfit->given);
}

/* Padding may hide a number's width, so several guesses may fit; the one with most changes is told.
 */
static const char *guess_phrase(const struct misfit *misfit)
{
    int numbers = 0;
    FOR_EACH (parameter, misfit->parameters)
        numbers += parameter->is_number;

    SCOPED(string_list) best = {0};
    for (unsigned changed = 1; numbers <= MOST_NUMBERS && changed < 1U << numbers; changed++) {
        SCOPED(string_list) names = {0};
        if (fits_with(misfit, changed, &names) && names.count > best.count) {
            string_list_clear(&best);
            best = TAKE(names);
        }
    }
    if (best.count == 0)
        return "";

    bool is_wider = g_bytes_get_size(misfit->given) > misfit->size;
    return phrase(
        misfit->context, "; they read as if it gave %s%s",
        keep(misfit->context, string_list_in_prose(&best)),
        is_wider ? ", as NumPy makes of Python's int and float; use numpy.int32 or numpy.float32"
                 : "");
}

bool misuse_argument_sizes(struct diagnosis_context *context)
{
    const struct call *call = context->call;
    if (!is_about_launch(context) || !call->arguments[cuLaunchKernel_packed].number)
        return false;

    SCOPED(misfit) misfit = {context,
                             .given = value_item(call_value(call, MEANS_ARGUMENTS), 0)->bytes};
    uint64_t given = misfit.given ? g_bytes_get_size(misfit.given) : 0;
    if (!misfit.given || !read_parameters(&misfit) ||
        (given >= misfit.size && given <= after(misfit.size, WIDE) - WIDE))
        return false;

    SCOPED(string_list) sizes = {0};
    FOR_EACH (parameter, misfit.parameters)
        string_list_add(&sizes, "%" PRIu64 " for %s", parameter->size, parameter->name);
    cite_call(context, "The call:", call);
    if (sizes.count > 0)
        add_evidence(context, "In bytes, the kernel takes %s.",
                     keep(context, string_list_in_prose(&sizes)));
    if (call->status != 0)
        add_evidence(context, "The driver answers that with %s.",
                     keep(context, status_text(call->status)));

    return conclude(context, SHOWS_VIOLATION,
                    "%s gives %s of arguments, but the kernel's %zu parameters take %" PRIu64 "%s.",
                    capitalized(context, command_phrase(context, call)),
                    size_phrase(context, given), misfit.parameters.count, misfit.size,
                    guess_phrase(&misfit));
}

bool rule_argument_sizes(struct diagnosis_context *context)
{
    return (fault_is_failed_call(context->fault) || is_kernel_fault(context)) &&
           misuse_argument_sizes(context);
}
