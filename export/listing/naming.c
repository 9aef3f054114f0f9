#include "export/listing/naming.h"

#include "core/trace/api_model.h"
#include "export/text/quoting.h"

enum {
    REUSABLE_NAMES = 64, /* of one stem */
};

static const char *memory_word(enum memory_form form)
{
    return form == FORM_IMAGE ? "image" : form == FORM_PIPE ? "pipe_buf" : "buf";
}

static const char *kind_word(const struct variable *variable, enum api_id api)
{
    const struct call *maker = variable->facts->maker;
    switch (variable->object->kind) {
    case OBJECT_DEVICE:
        return "sub_device";
    case OBJECT_MEM:
        return memory_word(variable->facts->form);
    case OBJECT_HOST:
        return "data";
    case OBJECT_EVENT:
        return maker && call_has(maker, EFFECT_CREATE) ? "user_event" : "event";
    default:
        return object_word(api, variable->object->kind);
    }
}

/* A label that would give one of an API's types, `jmp_buf` or `on_event` is not used. */
static bool is_usable(const char *label)
{
    static const char *const reserved[] = {"cl", "jmp", "sigjmp", "on", "ignore", NULL};
    return is_plain_name(label) && name_index(reserved, label) < 0;
}

static char *name_stem(const struct variable *variable, enum api_id api)
{
    const char *word = kind_word(variable, api);
    bool is_kernel = variable->object->kind == OBJECT_KERNEL;
    const char *label = is_kernel ? variable->object->name : variable->label;
    if (!is_usable(label))
        return g_strdup(word);
    return g_strdup_printf("%s_%s", label, word);
}

static bool can_take_over(const struct variable *heir, const struct variable *holder)
{
    /* In Python a variable keeps its object alive, and a kernel's argument does not. */
    enum object_kind kind = holder->object->kind;
    bool may_be_bound = kind == OBJECT_MEM || kind == OBJECT_SAMPLER || kind == OBJECT_SVM;
    if ((may_be_bound && !holder->facts->end) || holder->is_given_as_svm)
        return false;

    return holder->last < heir->first && !holder->crosses_routines && !heir->crosses_routines &&
           holder->routine == heir->routine && kind == heir->object->kind &&
           strcmp(holder->type.name, heir->type.name) == 0 &&
           (heir->facts->maker || heir->object->kind == OBJECT_HOST);
}

/* `holders` are the variables that last had each of the stem's names. Gives the name's index. */
static size_t claim_name(GPtrArray *holders, struct variable *variable, bool may_reuse)
{
    for (size_t i = 0; may_reuse && i < MIN(holders->len, REUSABLE_NAMES); i++) {
        if (can_take_over(variable, holders->pdata[i])) {
            holders->pdata[i] = variable;
            return i;
        }
    }
    g_ptr_array_add(holders, variable);
    return holders->len - 1;
}

static void name_variable(struct variable *variable, GHashTable *stems, const struct trace *trace)
{
    g_autofree char *stem = name_stem(variable, trace_api(trace));
    if (!g_hash_table_contains(stems, stem))
        g_hash_table_insert(stems, g_strdup(stem), g_ptr_array_new());

    size_t index = claim_name(g_hash_table_lookup(stems, stem), variable, trace_is_long(trace));
    variable->name = index ? g_strdup_printf("%s%zu", stem, index + 1) : g_strdup(stem);
}

static int compare_first_mentions(const void *a, const void *b)
{
    size_t first = (*(const struct variable *const *)a)->first;
    size_t second = (*(const struct variable *const *)b)->first;
    return (first > second) - (first < second);
}

void name_variables(struct variables *variables)
{
    g_autoptr(GPtrArray) nameless = g_ptr_array_new();
    FOR_EACH (variable, *variables) {
        if (variable->mentions > 0 && variable_is_chosen(variable))
            variable->name = g_strdup(object_kind_names[variable->object->kind]);
        else if (variable->mentions > 0)
            g_ptr_array_add(nameless, variable);
    }
    g_ptr_array_sort(nameless, compare_first_mentions);

    g_autoptr(GHashTable) stems =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (size_t i = 0; i < nameless->len; i++)
        name_variable(nameless->pdata[i], stems, variables->trace);
}
