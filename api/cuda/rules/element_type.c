/* An array of one type is given for a pointer to another, as NumPy's float64 for `float *`. */
#include <math.h>

#include "api/cuda/rules/explanation.h"
#include "api/cuda/rules/own_rules.h"
#include "core/edit/calls.h"
#include "diagnosis/access/access_phrases.h"
#include "diagnosis/access/checked_access.h"
#include "diagnosis/runs/checks.h"

/* Far from a program, its heap and its mappings. */
#define UNUSED_ADDRESS (UINT64_C(3) << 44)

enum {
    FEWEST_ELEMENTS = 4,
    MOST_ELEMENTS = 4096, /* that are looked at */
    LARGEST_PLAIN_INTEGER =
        1 << 23, /* from here on, the bits of an int are those of a normal float */
};

/* Named as NumPy does. */
static const struct number_type guesses[] = {
    {"int64", 8, 1, false, true},
    {"int32", 4, 1, false, true},
    {"float32", 4, 1, true, true},
    {"float64", 8, 1, true, true},
};

struct mistyping {
    const struct launch_argument *argument;
    const struct call *upload;
    const char *data;
    size_t size;
    struct number_type declared;
    const struct number_type *actual;
};

/* ---- What the bytes look like */

struct look {
    size_t count;
    size_t odd;      /* elements that no program is likely to have */
    size_t zeros[2]; /* among the even and the odd ones; -1 counts for an odd integer */
};

static struct look look_as(const struct mistyping *mistyping, const struct number_type *type)
{
    static const double largest = 1e12;
    struct look look = {.count = MIN(mistyping->size / type->size, MOST_ELEMENTS)};
    for (size_t i = 0; i < look.count; i++) {
        double value = number_value(type, mistyping->data + i * type->size);
        bool is_plain = type->is_float
                            ? value == 0 || (fabs(value) > 1 / largest && fabs(value) < largest)
                            : fabs(value) < LARGEST_PLAIN_INTEGER;
        look.odd += !is_plain;
        look.zeros[i % 2] += value == 0 || (i % 2 && !type->is_float && value == -1);
    }
    return look;
}

/* Small integers and round floats of 64 bits have one half that says nothing. */
static bool has_idle_halves(struct look look, bool is_float)
{
    return look.zeros[!is_float] >= look.count / 2 && look.zeros[is_float] < look.count / 4;
}

static bool looks_like(const struct mistyping *mistyping, const struct number_type *guess)
{
    const struct number_type *declared = &mistyping->declared;
    struct look own = look_as(mistyping, guess);
    struct look other = look_as(mistyping, declared);
    if ((guess->size == declared->size && guess->is_float == declared->is_float) ||
        own.count < FEWEST_ELEMENTS || own.odd > 0 || own.zeros[0] + own.zeros[1] == own.count)
        return false;
    if (guess->size < sizeof(double) && has_idle_halves(own, guess->is_float))
        return false;
    if (other.odd * 5 >= other.count)
        return true;
    if (guess->is_float != declared->is_float)
        return false;
    return guess->size > declared->size ? has_idle_halves(other, guess->is_float) : guess->is_float;
}

/* The last copy from the host that starts where the argument does, or NULL. */
static const struct call *find_upload(const struct diagnosis_context *context,
                                      const struct value *pointer)
{
    for (size_t i = trace_call_index(context->trace, context->call->began); i-- > 0;) {
        const struct call *call = context->trace->calls.items[i];
        const struct value *to = call_value(call, MEANS_TO);
        if (to->object == pointer->object && to->number == pointer->number && call->status == 0)
            return call->id == CALL_cuMemcpy && call_upload(call)->bytes && !call->restores &&
                           !call->is_added
                       ? call
                       : NULL;
    }
    return NULL;
}

static bool find_mistyping(struct diagnosis_context *context,
                           const struct launch_argument *argument, struct mistyping *found)
{
    *found = (struct mistyping){argument, .upload = argument->value->kind == VALUE_POINTER
                                                        ? find_upload(context, argument->value)
                                                        : NULL};
    if (!found->upload || !type_number(bound_type(context, argument), &found->declared) ||
        found->declared.size < sizeof(int) || found->declared.width != 1)
        return false;

    /* A trace leaves out the zeros at the end. */
    const struct value *upload = call_upload(found->upload);
    found->size = MIN(upload->size, MOST_ELEMENTS * sizeof(double));
    char *data = g_malloc0(found->size + 1);
    memcpy(data, g_bytes_get_data(upload->bytes, NULL), MIN(found->size, value_byte_count(upload)));
    found->data = keep(context, data);

    for (size_t i = 0; !found->actual && i < G_N_ELEMENTS(guesses); i++)
        found->actual = looks_like(found, &guesses[i]) ? &guesses[i] : NULL;
    return found->actual != NULL;
}

static const char *values_phrase(struct diagnosis_context *context,
                                 const struct mistyping *mistyping, const struct number_type *type)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < MIN(FEWEST_ELEMENTS, mistyping->size / type->size); i++)
        g_string_append_printf(text, "%s%.4g", i ? ", " : "",
                               number_value(type, mistyping->data + i * type->size));
    return phrase(context, "%s", text->str);
}

static const char *mistyping_phrase(struct diagnosis_context *context,
                                    const struct mistyping *mistyping)
{
    const char *name = argument_name_phrase(context, mistyping->argument);
    add_evidence(context, "As %s, the data of %s starts with %s; the kernel reads %s.",
                 mistyping->actual->name, name,
                 values_phrase(context, mistyping, mistyping->actual),
                 values_phrase(context, mistyping, &mistyping->declared));
    return phrase(context, "%s points to %s, but %s filled it with what reads as an array of %s",
                  name, mistyping->declared.name, call_phrase(context, mistyping->upload),
                  mistyping->actual->name);
}

/* ---- With no fault */

/* The look of the bytes is no proof, so the launch must also count them in that type. */
static bool is_counted(const struct diagnosis_context *context, const struct mistyping *mistyping)
{
    uint64_t count = call_upload(mistyping->upload)->size / mistyping->actual->size;
    uint64_t threads = 1;
    uint64_t block = 1;
    for (int i = 0; i < context->launch.dimensions; i++) {
        threads *= context->launch.global[i];
        block *= context->launch.local[i];
    }

    FOR_EACH (argument, context->launch.arguments) {
        struct number_type type;
        if (type_number(bound_type(context, argument), &type) && !type.is_float &&
            value_byte_count(argument->value) == type.size &&
            number_value(&type, g_bytes_get_data(argument->value->bytes, NULL)) == (double)count)
            return true;
    }
    return threads == count || (threads > block && threads - count < MIN(block, count / 2));
}

bool misuse_element_type(struct diagnosis_context *context)
{
    if (!is_about_launch(context))
        return false;

    FOR_EACH (argument, context->launch.arguments) {
        struct mistyping mistyping;
        if (!find_mistyping(context, argument, &mistyping) || !is_counted(context, &mistyping) ||
            (mistyping.actual->size == mistyping.declared.size && mistyping.actual->is_float))
            continue;

        cite_call(context, "Launched by", context->call);
        const char *text = mistyping_phrase(context, &mistyping);
        return conclude(context, SHOWS_VIOLATION,
                        "In kernel %s, %s, and the launch is sized for as many of those.",
                        context->launch.name, text);
    }
    return false;
}

/* ---- As the cause of a fault */

static void store_number(const struct number_type *type, char *place, double value)
{
    float single = (float)value;
    int64_t whole = fabs(value) < (double)INT64_MAX ? (int64_t)value : 0;
    memcpy(place,
           !type->is_float              ? (void *)&whole
           : type->size == sizeof value ? (void *)&value
                                        : &single,
           type->size);
}

/* Memory that has to grow gets another address, and a replay moves the pointers to it. */
static void resize(struct trace *trace, const struct diagnosis_context *context,
                   struct call *upload, uint64_t size)
{
    struct value *to = call_edit_value(upload, MEANS_TO);
    struct object *memory = trace_object(trace, to->object);
    struct object *host = trace_object(trace, call_upload(upload)->object);
    const struct call *maker = model_object(context->model, to->object)->maker;
    to->size = call_edit_upload(upload)->size = size;
    value_replace(call_edit_value(upload, MEANS_SIZE), value_number(size));
    if (host)
        host->size = MAX(host->size, call_upload(upload)->number + size);
    if (!memory || !maker || to->number + size <= memory->size)
        return;

    memory->size = to->number + size;
    memory->address = UNUSED_ADDRESS;
    value_replace(
        call_edit_value(trace_edit_call(trace, trace_call_index(trace, maker->began)), MEANS_SIZE),
        value_number(memory->size));
}

static bool passes_converted(struct diagnosis_context *context, const struct mistyping *mistyping)
{
    const struct value *given = call_upload(mistyping->upload);
    const char *data = g_bytes_get_data(given->bytes, NULL);
    size_t from = mistyping->actual->size;
    size_t to = mistyping->declared.size;
    size_t count = (value_byte_count(given) + from - 1) / from;
    char *converted = g_malloc0(count * to);
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, data + i * from, MIN(from, value_byte_count(given) - i * from));
        store_number(&mistyping->declared, converted + i * to,
                     number_value(mistyping->actual, &bits));
    }

    g_autoptr(GBytes) bytes = g_bytes_new_take(converted, count * to);
    AUTO(trace) changed = trace_copy(context->trace);
    struct call *upload =
        trace_edit_call(changed, trace_call_index(changed, mistyping->upload->began));
    resize(changed, context, upload, MAX(given->size / from, count) * to);
    call_set_upload(upload, bytes);

    const struct replay_result *result =
        check_changed(context,
                      phrase(context, "converting the data of %s",
                             argument_name_phrase(context, mistyping->argument)),
                      changed);
    return result && result->ending == ENDING_FINISHED && result->checker_findings.count == 0;
}

/* A program that ran on `ptx` may have faulted at a small overrun, which ends no launch here. */
static const struct checker_finding *find_finding(struct diagnosis_context *context)
{
    const struct checker_finding_list *findings = context_checker_findings(context);
    return find_ending(context) ?: findings->count == 1 ? findings->items : NULL;
}

bool rule_element_type(struct diagnosis_context *context)
{
    const struct checker_finding *finding =
        context->fault->kind == FAULT_DEVICE ? find_finding(context) : NULL;
    const struct call *launch = finding ? finding_launch(context, finding) : NULL;
    if (!launch || launch != context->call)
        return false;

    FOR_EACH (argument, context->launch.arguments) {
        struct mistyping mistyping;
        struct bad_access access;
        if (!find_mistyping(context, argument, &mistyping) ||
            !passes_converted(context, &mistyping))
            continue;

        const char *text = mistyping_phrase(context, &mistyping);
        add_evidence(context, "With that data converted to %s, the fault goes away.",
                     mistyping.declared.name);
        take_finding(context, finding, &access);
        const char *opening = actor_opening(context, &access);
        return conclude(context, SHOWS_VIOLATION, "%s faults, as %s.", opening, text);
    }
    return false;
}
