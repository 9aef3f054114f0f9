#include "api/cuda/ptx/runtime/system_calls.h"

#include <stdio.h>

#include "api/cuda/ptx/runtime/allocations.h"
#include "api/cuda/ptx/runtime/explanation.h"
#include "api/cuda/ptx/runtime/faults.h"
#include "api/cuda/ptx/runtime/scheduler.h"
#include "api/cuda/ptx/runtime/settings.h"
#include "api/cuda/ptx/runtime/telling.h"
#include "api/cuda/table/check_settings.h"
#include "api/cuda/table/driver_types.h"

enum {
    LONGEST_TEXT = 4096
};

static uint64_t heap_in_use;

struct request {
    struct thread_of_block *thread;
    void **parameters; /* the result's comes first */
    unsigned site;
};

static uint64_t word_at(const struct request *request, int index)
{
    return *(const uint64_t *)request->parameters[index];
}

static char *text_at(const struct request *request, uint64_t address)
{
    GString *text = g_string_new(address ? NULL : "(null)");
    for (const char *next; address && text->len < LONGEST_TEXT &&
                           (next = faults_find(request->thread, address + text->len, 1)) && *next;)
        g_string_append_c(text, *next);
    return g_string_free(text, FALSE);
}

/* ---- printf */

/* Each lies at its own alignment. */
static uint64_t next_argument(const struct request *request, uint64_t *at, unsigned size)
{
    uint64_t value = 0;
    *at = (*at + size - 1) / size * size;
    memcpy(&value, faults_reach(request->thread, *at, size, NULL, request->site), size);
    *at += size;
    return value;
}

/* `form` is a conversion without its length and its letter. */
static void append_conversion(GString *out, const struct request *request, const char *form,
                              const char *length, char letter, uint64_t *at)
{
    bool is_float = strchr("aAeEfFgG", letter) != NULL;
    bool is_long = is_float || letter == 's' || letter == 'p' || strpbrk(length, "lzjt");
    uint64_t value = next_argument(request, at, is_long ? sizeof(uint64_t) : sizeof(uint32_t));
    g_autofree char *whole = g_strdup_printf("%s%s%c", form,
                                             is_float || strchr("scp", letter) ? ""
                                             : is_long                         ? "l"
                                                                               : length,
                                             letter);
    g_autofree char *text = letter == 's' ? text_at(request, value) : NULL;
    double number;
    memcpy(&number, &value, sizeof number);

    if (is_float)
        g_string_append_printf(out, whole, number);
    else if (text)
        g_string_append_printf(out, whole, text);
    else
        g_string_append_printf(out, whole, value);
}

static void print(const struct request *request)
{
    g_autoptr(GRegex) conversion = g_regex_new(
        "%%|(%[-+ #0]{0,5}\\d{0,3}(?:\\.\\d{0,3})?)(hh?|ll?|[zjt]|)([diouxXcpsaAeEfFgG])",
        G_REGEX_RAW, 0, NULL);
    g_autofree char *format = text_at(request, word_at(request, 1));
    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    uint64_t at = word_at(request, 2);
    int done = 0;
    int count = 0;

    for (g_regex_match(conversion, format, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0;
        g_auto(GStrv) parts = g_match_info_fetch_all(match);
        g_match_info_fetch_pos(match, 0, &start, NULL);
        g_string_append_len(out, format + done, start - done);
        done = start + (int)strlen(parts[0]);
        count += parts[1] != NULL;
        if (parts[1])
            append_conversion(out, request, parts[1], parts[2], parts[3][0], &at);
        else
            g_string_append_c(out, '%');
    }
    printf("%s%s", out->str, format + done);
    *(int *)request->parameters[0] = count;
}

/* ---- The others */

static void tell_assertion(const struct request *request)
{
    struct thread_of_block *thread = request->thread;
    const uint32_t *block = thread->block->id;
    g_autofree char *condition = text_at(request, word_at(request, 0));
    g_autofree char *file = text_at(request, word_at(request, 1));
    g_autofree char *function = text_at(request, word_at(request, 3));
    fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
            file, *(const uint32_t *)request->parameters[2], function, block[0], block[1], block[2],
            thread->id[0], thread->id[1], thread->id[2], condition);

    g_autofree char *explanation = explain_branch(thread);
    tell_fault(thread, request->site, "Device-side assertion", explanation);
}

static void fail_assertion(const struct request *request)
{
    if (!settings_include_thread(request->thread))
        scheduler_end_thread(running(request->thread));

    tell_assertion(request);
    scheduler_end_launch(running(request->thread), CODE_CUDA_ERROR_ASSERT);
}

static void allocate(const struct request *request)
{
    uint64_t size = word_at(request, 1);
    uint64_t heap_size = launch_of(request->thread)->heap_size;
    bool fits = size <= heap_size - MIN(heap_in_use, heap_size);
    const struct allocation *allocation =
        fits ? allocation_new(0, size, ALLOCATED_BY_KERNEL) : NULL;
    heap_in_use += allocation ? size : 0;
    running(request->thread)->refused_size = allocation ? 0 : size;
    *(uint64_t *)request->parameters[0] = allocation ? allocation->region.start : 0;
    allocations_bounds(&request->thread->block->lowest, &request->thread->block->highest);
}

static void release(const struct request *request)
{
    struct allocation *allocation = allocation_at(word_at(request, 0));
    if (allocation && allocation->region.start == word_at(request, 0) &&
        allocation->kind == ALLOCATED_BY_KERNEL) {
        heap_in_use -= allocation->size;
        return allocation_free(allocation);
    }
    if (word_at(request, 0) == 0)
        return;

    tell_fault(request->thread, request->site, STOP_BAD_FREE, NULL);
    scheduler_end_launch(running(request->thread), CODE_CUDA_ERROR_ILLEGAL_ADDRESS);
}

void system_call(struct thread_of_block *thread, void **parameters, unsigned site)
{
    static const struct {
        const char *name;
        size_t parameter_count;
        void (*perform)(const struct request *request);
    } calls[] = {{"vprintf", 3, print},
                 {"__assertfail", 5, fail_assertion},
                 {"malloc", 2, allocate},
                 {"free", 1, release}};

    const struct running_launch *launch = launch_of(thread);
    const char *name = launch->translation->sites.items[site].callee;
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        if (strcmp(calls[i].name, name) == 0 &&
            ptx_find_function(launch->module, name)->parameters.count == calls[i].parameter_count)
            return calls[i].perform(&(struct request){thread, parameters, site});
    }
    fault_lack(thread, "function", name);
}
