#include "minimizer/measure/size.h"

#include "core/base/hash.h"
#include "core/base/tokens.h"
#include "core/edit/calls.h"
#include "core/edit/shrinking.h"
#include "core/model/program.h"
#include "core/trace/options.h"

static uint64_t count_non_zero(const struct value *value)
{
    size_t size = 0;
    const uint8_t *bytes = value->bytes ? g_bytes_get_data(value->bytes, &size) : NULL;

    uint64_t count = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof word <= size; at += sizeof word) {
        static const uint64_t low_bits = 0x7f7f7f7f7f7f7f7f;
        static const uint64_t each_byte = 0x0101010101010101;
        memcpy(&word, bytes + at, sizeof word);

        /* Sets the top bit of each byte that is not zero, then adds those bits up. */
        uint64_t marks = (((word & low_bits) + low_bits) | word) & ~low_bits;
        count += ((marks >> 7) * each_byte) >> 56;
    }
    for (; at < size; at++)
        count += bytes[at] != 0;
    return count;
}

/* It stops growing where a product could wrap round. */
static uint64_t volume(const struct value *sizes)
{
    uint64_t product = sizes->list.count > 0;
    FOR_EACH (size, sizes->list)
        product = MIN(product * MIN(size->number, UINT32_MAX), UINT32_MAX);
    return product;
}

static void add_memory(struct size *size, uint64_t bytes)
{
    size->of[MEASURE_MEMORY] += MIN(bytes, UINT64_MAX - size->of[MEASURE_MEMORY]);
}

static void measure_call(const struct call *call, struct size *size)
{
    size->of[MEASURE_CALLS] += 1 + call->repeats;
    size->of[MEASURE_COMPLEXITY] += call->thread != 0;
    size->of[MEASURE_COMPLEXITY] += call_kernel_list(call) != NULL;
    size->of[MEASURE_COMPLEXITY] += api_find_role(call->id, ROLE_WRITE_POINTER) != API_NONE;

    if (call_has(call, EFFECT_ENQUEUE)) {
        size->of[MEASURE_COMPLEXITY] += call_value(call, MEANS_WAIT_LIST)->list.count;
        size->of[MEASURE_COMPLEXITY] += call_value(call, MEANS_NEW_EVENT)->kind != VALUE_NULL;
    }
    if (call_has(call, EFFECT_LAUNCH)) {
        size->of[MEASURE_WORK_ITEMS] += volume(call_value(call, MEANS_RANGE));
        size->of[MEASURE_WORK_ITEMS] +=
            volume(call_value(call, MEANS_GROUP_COUNT)) * volume(call_value(call, MEANS_GROUP));
        size->of[MEASURE_WORK_ITEMS] += volume(call_value(call, MEANS_GROUP));
    }
    if (call_has(call, EFFECT_BUILD)) {
        SCOPED(string_list) options = options_of_call(call);
        size->of[MEASURE_SETTINGS] += options.count;
    }
    if (call_makes_memory(call)) {
        add_memory(size, call_value(call, MEANS_SIZE)->number);
        size->of[MEASURE_COMPLEXITY] += call_uses_host_memory(call);
    }

    GBytes *module = call_module(call);
    if (module)
        size->of[MEASURE_TOKENS] += call_shrinking(call)->modules->count_instructions(module);

    uint64_t sides[MAX_DIMENSIONS];
    if (call_shrinking(call)->get_image_sides(call, sides))
        add_memory(size, sides[0] * sides[1] * sides[2] * call_shrinking(call)->pixel_size(call));

    size->of[MEASURE_SETTINGS] += call_count_queue_settings(call);
    size->of[MEASURE_DATA] += count_non_zero(call_upload(call));
    size->of[MEASURE_SCALARS] += count_non_zero(call_scalar(call));
    FOR_EACH (argument, call_value(call, MEANS_ARGUMENTS)->list)
        size->of[MEASURE_SCALARS] += argument->object ? sizeof(void *) : count_non_zero(argument);
}

static void measure_source(const char *text, struct size *size)
{
    SCOPED(token_list) tokens = tokenize(text);
    size->of[MEASURE_TOKENS] += tokens.count;
    for (size_t i = 0; i + 1 < tokens.count; i++) {
        if (tokens.items[i].kind == TOKEN_LITERAL)
            size->of[MEASURE_STRINGS] += tokens.items[i].length;
        if (tokens.items[i].starts_directive && !token_is(&tokens.items[i + 1], "pragma"))
            size->of[MEASURE_DIRECTIVES]++;
    }
}

struct size trace_size(const struct trace *trace)
{
    struct size size = {0};
    size.of[MEASURE_SETTINGS] = trace->environment.count;
    FOR_EACH (call, trace->calls)
        measure_call(*call, &size);

    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        SCOPED(source) source = program_source(trace, *program);
        measure_source(source.text ? source.text : "", &size);
    }
    return size;
}

int size_compare(const struct size *a, const struct size *b)
{
    for (int i = 0; i < MEASURES; i++) {
        if (a->of[i] != b->of[i])
            return a->of[i] < b->of[i] ? -1 : 1;
    }
    return 0;
}

static uint64_t hash_value(const struct value *value)
{
    uint64_t hash = KEY(value->kind, value->object, value->number, value->size);
    if (value->bytes) {
        const void *data = g_bytes_get_data(value->bytes, NULL);
        hash = hash_mix(hash, hash_bytes(data, value_byte_count(value)));
    }
    FOR_EACH (item, value->list)
        hash = hash_mix(hash, hash_value(item));
    return hash;
}

uint64_t trace_hash(const struct trace *trace)
{
    uint64_t hash = 0;
    FOR_EACH (entry, trace->calls) {
        const struct call *call = *entry;
        hash = KEY(hash, call->id, call->repeats, call->thread, call->callback);
        for (int i = 0; i < call_api(call)->parameter_count; i++)
            hash = hash_mix(hash, hash_value(&call->arguments[i]));
        hash = hash_mix(hash, hash_value(&call->result));
    }
    FOR_EACH (setting, trace->environment)
        hash = KEY(hash, hash_text(setting->name), hash_text(setting->value));
    return hash;
}
