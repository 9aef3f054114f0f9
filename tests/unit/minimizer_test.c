/* The engine and the passes, with tests of the bug that need no device. */
#include "minimizer/minimizer.h"

#include "api/cuda/table/calls.h"
#include "api/opencl/table/types.h"
#include "core/edit/calls.h"
#include "core/edit/changes.h"
#include "core/model/program.h"
#include "core/trace/check.h"
#include "minimizer/passes/pass.h"
#include "minimizer/passes/slice.h"
#include "tests/unit/random_trace.h"
#include "tests/unit/unit.h"

enum {
    WORDS = 16,
    MARKED_WORD = 7,
    MARK = 0x5eed,
};

static const char gather_source[] =
    "#define SCALE 3\n"
    "typedef float real;\n"
    "typedef struct { int weight; int link; } cell;\n"
    "real twice(real x) { return x + x; }\n"
    "int follow(global const cell *cells, int at) { int next = cells[at].link; return next; }\n"
    "kernel void other(global real *out) { out[0] = twice(1); }\n"
    "kernel void gather(global real *out, global const cell *cells, int count)\n"
    "{\n"
    "    int i = get_global_id(0), unused;\n"
    "    real sum = 0;\n"
    "    for (int k = 0; k < count; k++) {\n"
    "        if (k % 2) sum += twice(k) * SCALE; else { sum -= 1; }\n"
    "    }\n"
    "    do { sum /= 2; } while (sum > 8);\n"
    "    out[follow(cells, i)] = sum;\n"
    "}\n";

static struct source_target any_device = {.trusted = true};

/* ---- A trace to reduce */

static struct call *add_call(struct trace *trace, call_id id, const char *name, uint32_t object)
{
    struct call *call = call_new(id);
    call->arguments[api_find_parameter(id, name)] = value_object(object);
    if (call_api(call)->result == RESULT_OBJECT)
        call->result = value_object(trace_add_object(trace, call_api(call)->result_kind)->id);
    trace_add_call(trace, call);
    return call;
}

static uint32_t add_buffer(struct trace *trace, uint32_t context)
{
    uint32_t words[WORDS];
    for (int i = 0; i < WORDS; i++)
        words[i] = i == MARKED_WORD ? MARK : i + 1;
    g_autoptr(GBytes) contents = g_bytes_new(words, sizeof words);

    struct object *region = trace_add_object(trace, OBJECT_HOST);
    region->size = sizeof words;
    struct value pointer = value_pointer(region->id, 0, sizeof words, contents);

    struct call *call = add_call(trace, CALL_clCreateBuffer, "context", context);
    call->arguments[clCreateBuffer_flags] = value_number(CL_MEM_COPY_HOST_PTR);
    call->arguments[clCreateBuffer_size] = value_number(sizeof words);
    call->arguments[clCreateBuffer_host_ptr] = pointer;
    return call->result.object;
}

static void set_argument(struct trace *trace, uint32_t kernel, int index, uint32_t buffer)
{
    uint64_t bytes = 5;
    struct call *call = add_call(trace, CALL_clSetKernelArg, "kernel", kernel);
    call->arguments[clSetKernelArg_index] = value_number(index);
    call->arguments[clSetKernelArg_size] = value_number(sizeof bytes);
    call->arguments[clSetKernelArg_value] = value_bytes(&bytes, sizeof bytes);
    call->arguments[clSetKernelArg_value].object = buffer;
}

static uint32_t add_kernel(struct trace *trace, uint32_t context, const char *source,
                           const char *name)
{
    struct call *call = add_call(trace, CALL_clCreateProgramWithSource, "context", context);
    uint32_t program = call->result.object;
    call->arguments[clCreateProgramWithSource_count] = value_number(1);
    value_append(&call->arguments[clCreateProgramWithSource_sources], value_string(source));

    call = add_call(trace, CALL_clBuildProgram, "program", program);
    call->arguments[clBuildProgram_device_count] = value_number(0);
    call->arguments[clBuildProgram_options] = value_string("-D N=4 -cl-mad-enable -w");

    call = add_call(trace, CALL_clCreateKernel, "program", program);
    call->arguments[clCreateKernel_name] = value_string(name);
    trace_object(trace, call->result.object)->name = g_strdup(name);
    return call->result.object;
}

/* Three launches of the kernel, on two buffers and a number. The last is the one at fault. */
static struct trace *sample_trace(const char *source, const char *name, struct clues *clues)
{
    struct trace *trace = trace_new();
    *list_add(&trace->environment) = (struct pair){g_strdup("POCL_AFFINITY"), g_strdup("1")};
    uint32_t context = trace_add_object(trace, OBJECT_CONTEXT)->id;
    uint32_t queue = trace_add_object(trace, OBJECT_QUEUE)->id;
    uint32_t kernel = add_kernel(trace, context, source, name);
    set_argument(trace, kernel, 0, add_buffer(trace, context));
    set_argument(trace, kernel, 1, add_buffer(trace, context));

    for (int i = 0; i < 3; i++) {
        set_argument(trace, kernel, 2, 0);
        struct call *launch = add_call(trace, CALL_clEnqueueNDRangeKernel, "queue", queue);
        launch->arguments[clEnqueueNDRangeKernel_kernel] = value_object(kernel);
        launch->arguments[clEnqueueNDRangeKernel_dimensions] = value_number(1);
        launch->arguments[clEnqueueNDRangeKernel_global] = value_sizes((uint64_t[]){64}, 1);
        launch->arguments[clEnqueueNDRangeKernel_local] = value_sizes((uint64_t[]){16}, 1);
        launch->arguments[clEnqueueNDRangeKernel_wait_count] = value_number(0);
        clues->call_number = launch->began;
        trace_add_finish(trace, launch);
    }
    return trace;
}

static char *source_of(const struct trace *trace)
{
    SCOPED(program_list) programs = trace_source_programs(trace);
    SCOPED(source) source = program_source(trace, programs.count ? programs.items[0] : 0);
    return g_strdup(source.text ? source.text : "");
}

/* The index of the mark among the words of the last buffer that has it, or -1. */
static int find_mark(const struct trace *trace)
{
    int found = -1;
    FOR_EACH (call, trace->calls) {
        const struct value *upload = call_upload(*call);
        for (size_t at = 0; at + sizeof(uint16_t) <= value_byte_count(upload);
             at += sizeof(uint32_t)) {
            uint16_t word;
            memcpy(&word, (const char *)g_bytes_get_data(upload->bytes, NULL) + at, sizeof word);
            found = word == MARK ? (int)(at / sizeof(uint32_t)) : found;
        }
    }
    return found;
}

/* ---- A bug that is a pattern in the source */

struct pattern_bug {
    const char *pattern;
    const char *real_pattern; /* that the stand-in does not see, or NULL */
    bool needs_mark;
    int threads;
    int stop_after; /* so many verdicts, or 0 */

    atomic_int verdicts;
    atomic_bool stop;
};

static bool matches(const char *pattern, const struct trace *trace)
{
    g_autofree char *source = source_of(trace);
    return !pattern || g_regex_match_simple(pattern, source, G_REGEX_DOTALL, 0);
}

static enum candidate_result judge(void *context, const struct trace *trace, enum check_level level,
                                   int thread_index G_GNUC_UNUSED)
{
    struct pattern_bug *bug = context;
    if (++bug->verdicts == bug->stop_after)
        bug->stop = true;

    bool is_shown = matches(bug->pattern, trace) && (!bug->needs_mark || find_mark(trace) >= 0) &&
                    (level == LEVEL_STAND_IN || matches(bug->real_pattern, trace));
    return is_shown ? CANDIDATE_SHOWN : CANDIDATE_INVALID;
}

static bool confirm(void *bug, const struct trace *trace)
{
    return judge(bug, trace, LEVEL_FRESH, 0) == CANDIDATE_SHOWN;
}

static struct minimized reduce(const char *source, const char *kernel, struct pattern_bug *bug)
{
    struct bug_test test = {bug, LEVEL_STAND_IN, .judge = judge, .confirm = confirm};
    AUTO(trace) trace = sample_trace(source, kernel, &test.clues);
    AUTO(thread_pool) pool = thread_pool_new(MAX(bug->threads, 1));
    test.target = &any_device;
    AUTO(time_budget) budget = time_budget_new(0, 0, &bug->stop);
    struct minimizer_job job = {.test = &test, .pool = pool, .budget = budget};

    struct minimized result = {0};
    assert_ok(minimize(trace, &job, &result));
    assert_ok(trace_check(result.trace));
    return result;
}

static void assert_source(const struct minimized *result, const char *expected)
{
    g_autofree char *source = source_of(result->trace);
    assert_string_equal(source, expected);
}

static const char link_pattern[] = "\\.link.*out\\[[^]]*(next|follow|link)";

TEST(everything_shrinks_and_data_follows_its_struct)
{
    SCOPED(minimized) result =
        reduce(gather_source, "gather",
               &(struct pattern_bug){.pattern = "out\\[.*\\.link|\\.link.*out\\[(next|follow)",
                                     .needs_mark = true});

    assert_true(result.finished);
    assert_source(&result, "typedef struct {\n"
                           "    int link;\n"
                           "} cell;\n"
                           "\n"
                           "kernel void gather(global float *out, global cell *cells)\n"
                           "{\n"
                           "    out[cells[0].link];\n"
                           "}\n");

    struct size size = trace_size(result.trace);
    assert_int_equal(size.of[MEASURE_CALLS], 9);
    assert_int_equal(size.of[MEASURE_SETTINGS], 0);
    assert_int_equal(size.of[MEASURE_WORK_ITEMS], 2);
    assert_int_equal(size.of[MEASURE_DATA], 2);
}

TEST(the_number_of_hands_does_not_change_the_result)
{
    SCOPED(minimized) alone =
        reduce(gather_source, "gather", &(struct pattern_bug){.pattern = link_pattern});
    SCOPED(minimized) together = reduce(
        gather_source, "gather", &(struct pattern_bug){.pattern = link_pattern, .threads = 3});

    assert_int_equal(trace_hash(together.trace), trace_hash(alone.trace));
    assert_int_equal(together.candidates, alone.candidates);
}

TEST(what_the_stand_in_loses_is_taken_back)
{
    struct pattern_bug bug = {.pattern = "gather", .real_pattern = "while"};
    SCOPED(minimized) result = reduce(gather_source, "gather", &bug);

    assert_true(result.finished);
    assert_source(&result, "kernel void gather()\n"
                           "{\n"
                           "    do\n"
                           "        ;\n"
                           "    while (0);\n"
                           "}\n");
}

TEST(a_stop_keeps_the_best_so_far)
{
    struct pattern_bug bug = {.pattern = link_pattern, .stop_after = 4, .threads = 2};
    SCOPED(minimized) result = reduce(gather_source, "gather", &bug);

    assert_false(result.finished);
    assert_true(matches(link_pattern, result.trace));
    assert_false(matches("other", result.trace));
    assert_true(matches("sum", result.trace));
}

TEST(no_variable_loses_its_value)
{
    static const char source[] = "kernel void k(global int *a) { int x; x = a[1]; a[x] = x * x; }";
    SCOPED(minimized) result = reduce(source, "k", &(struct pattern_bug){.pattern = "x \\* x"});
    assert_true(matches("x = ", result.trace));
}

TEST(two_signs_become_one)
{
    static const char source[] = "#define LOW -12\n"
                                 "kernel void k(global int *a) { a[a[1] - LOW]; }";
    struct pattern_bug bug = {.pattern = "a\\[a\\[1\\] (- LOW|- -12|\\+ 12)\\]"};
    SCOPED(minimized) result = reduce(source, "k", &bug);
    g_autofree char *text = source_of(result.trace);
    assert_contains(text, "a[a[1] + 12]");
}

TEST(a_string_keeps_only_what_matters_and_no_half_of_an_escape)
{
    static const char source[] =
        "kernel void k(global int *a) { printf(\"row \\x41\\t of %5d items\\n\", a[0]); }";
    SCOPED(minimized) result = reduce(source, "k", &(struct pattern_bug){.pattern = "x4.*5d"});
    g_autofree char *text = source_of(result.trace);
    assert_contains(text, "\"\\x41%5d\"");
}

TEST(a_vector_with_one_used_component_becomes_a_scalar)
{
    static const char source[] =
        "kernel void k(global int *a) { volatile int2 at = (int2)(a[0], a[1]); a[at.y] = at.y; }";
    SCOPED(minimized) result =
        reduce(source, "k", &(struct pattern_bug){.pattern = "volatile.*a\\[1\\].*a\\[at.*= at"});
    g_autofree char *text = source_of(result.trace);
    assert_contains(text, "volatile int at = a[1];");
}

static const char rows_source[] =
    "float weigh(global const float *table, global const int *columns, int row, float *total)\n"
    "{\n"
    "    float sum = 0;\n"
    "    for (int k = 4 * row; k < 4 * row + 4; k++) {\n"
    "        int column = columns[k] + 1;\n"
    "        if (sum < 9) sum += 2 * table[column];\n"
    "    }\n"
    "    *total += sum;\n"
    "    return sum;\n"
    "}\n"
    "float sign_of(float x) { if (x < 0) return -1; else return 1; }\n"
    "kernel void k(global float *table, global int *columns, int scale)\n"
    "{\n"
    "    float total = scale;\n"
    "    int row = get_global_id(0);\n"
    "    float weight = weigh(table, columns, row, &total);\n"
    "    table[0] = weight * sign_of(total);\n"
    "}\n";

/* The first one for the read of `table`, laid out. */
static char *first_slice(struct byte_range element)
{
    AUTO(parser) parser = NULL;
    assert_ok(parser_open(&any_device, &parser));
    struct clues clues = {.element = element};
    AUTO(parsed_trace) parsed =
        parsed_trace_new(sample_trace(rows_source, "k", &clues), NULL, parser);

    g_autoptr(GPtrArray) slices = slices_for_line(parsed, &parsed->units.items[0], 6, &clues);
    assert_true(parsed_trace_prepare(parsed, slices->pdata[0], parser));
    return source_of(slices->pdata[0]);
}

TEST(a_slice_keeps_what_an_address_is_computed_from)
{
    g_autofree char *text = first_slice((struct byte_range){0});
    assert_contains(text, "int row = get_global_id(0);");
    assert_contains(text, "weigh(table, columns, row, 0);");
    assert_contains(text, "k++");
    assert_contains(text, "    table[column];");
    assert_null(strstr(text, "sum"));
    assert_null(strstr(text, "weight"));
}

TEST(a_slice_reads_the_known_element_with_no_loop)
{
    g_autofree char *text =
        first_slice((struct byte_range){1, MARKED_WORD * sizeof(int), sizeof(int)});
    assert_contains(text, "columns[7] + 1");
    assert_null(strstr(text, "for"));
    assert_null(strstr(text, "get_global_id"));
}

TEST(source_that_does_not_parse_shrinks_by_brackets)
{
    static const char source[] = "int idle(int x) { return x @ 2; }\n"
                                 "kernel void k(global int *a) {\n"
                                 "    int y = idle(3);\n"
                                 "    if (y) { a[0] = 1; a[y + 1] = y @ (2 + idle(y)) * 4; }\n"
                                 "}";
    SCOPED(minimized) result = reduce(
        source, "k", &(struct pattern_bug){.pattern = "^kernel void k.*y @|\nkernel void k.*y @"});
    g_autofree char *text = source_of(result.trace);

    assert_contains(text, "y @");
    assert_in_range(count_tokens(text), 1, 16);
}

TEST(names_do_not_count_for_fingerprint)
{
    static const char *const sources[] = {
        "kernel void k(global int *a, global int *b) { b[0] = 2; a[b[1]] = 1; }",
        "__kernel void j(__global int *x, __global int *y) { x[y[1]] = 1; }",
        "kernel void k(global int *a, global int *b) { b[a[1]] = 1; }",
    };
    static const char nested[] = "\\[\\w\\[1\\]\\] = 1";
    SCOPED(minimized) first = reduce(sources[0], "k", &(struct pattern_bug){.pattern = nested});
    SCOPED(minimized) renamed = reduce(sources[1], "j", &(struct pattern_bug){.pattern = nested});
    SCOPED(minimized) other = reduce(sources[2], "k", &(struct pattern_bug){.pattern = nested});

    assert_string_equal(renamed.fingerprint, first.fingerprint);
    assert_string_not_equal(other.fingerprint, first.fingerprint);
}

/* ---- No pass grows its input */

static void assert_no_larger(const struct pass *pass, const struct parsed_trace *parsed,
                             const struct trace *candidate)
{
    struct size size = trace_size(candidate);
    bool may_add_tokens = pass->propose == expand_macros;
    if (size_compare(&size, &parsed->size) > 0 ||
        (!may_add_tokens && size.of[MEASURE_TOKENS] > parsed->size.of[MEASURE_TOKENS]))
        fail_msg("%s made a trace larger", pass->id);
    assert_ok(trace_check(candidate));
}

/* Checks every candidate of every pass, and gives a random one of those that parse; or NULL. */
static struct trace *check_all_passes(struct subject subject, GRand *random, size_t *counts)
{
    enum {
        MOST_PER_PASS = 200
    };
    AUTO(offers) offers = offers_new();
    subject.offers = offers;

    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func((GDestroyNotify)trace_free);
    for (size_t i = 0; i < pass_count; i++) {
        struct trace *candidate = NULL;
        for (int n = 0; n < MOST_PER_PASS && (candidate = pass_propose(&passes[i], subject)); n++) {
            g_ptr_array_add(candidates, candidate);
            assert_no_larger(&passes[i], subject.parsed, candidate);
            counts[i]++;
        }
    }

    while (candidates->len > 0) {
        AUTO(trace) chosen =
            g_ptr_array_steal_index(candidates, g_rand_int_range(random, 0, (int)candidates->len));
        if (parsed_trace_prepare(subject.parsed, chosen, subject.parser))
            return g_steal_pointer(&chosen);
    }
    return NULL;
}

static void walk_at_random(struct trace *start, const struct clues *clues, int steps, uint32_t seed,
                           struct parser *parser, size_t *counts)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    AUTO(trace) trace = start;
    for (int step = 0; trace && step < steps; step++) {
        AUTO(parsed_trace) parsed = parsed_trace_new(trace, NULL, parser);
        struct subject subject = {parsed, parsed->trace, clues, .parser = parser,
                                  .is_trusted = true};
        trace = check_all_passes(subject, random, counts);
    }
}

static const char varied_source[] =
    "kernel __attribute__((reqd_work_group_size(16, 1, 1))) void k(global int *a, int idle)\n"
    "{\n"
    "    int2 at = (int2)(a[0], a[1]);\n"
    "    printf(\"at %d\\n\", at.y + at.y + (int2)(1, a[2]).y);\n"
    "}\n";

static void add_image(struct trace *trace, uint32_t context)
{
    struct call *call = add_call(trace, CALL_clCreateImage2D, "context", context);
    call->arguments[clCreateImage2D_format] = value_sizes((uint64_t[]){CL_RGBA, CL_FLOAT}, 2);
    call->arguments[clCreateImage2D_width] = value_number(WORDS);
    call->arguments[clCreateImage2D_height] = value_number(WORDS);
}

static void add_module(struct trace *trace, uint32_t context)
{
    static const char assemble[] =
        "echo 'OpCapability Addresses OpCapability Kernel OpMemoryModel Physical32 OpenCL "
        "OpEntryPoint Kernel %k \"k\" OpName %k \"k\" %void = OpTypeVoid %int = OpTypeInt 32 0 "
        "%at = OpTypePointer CrossWorkgroup %int %type = OpTypeFunction %void %at "
        "%one = OpConstant %int 1 %k = OpFunction %void None %type %a = OpFunctionParameter %at "
        "%start = OpLabel OpStore %a %one OpReturn OpFunctionEnd' "
        "| spirv-as --target-env spv1.0 - -o - | base64";
    g_autofree char *encoded = NULL;
    assert_true(g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", (char *)assemble, NULL}, NULL, 0,
                             NULL, NULL, &encoded, NULL, NULL, NULL));

    size_t size = 0;
    g_autofree void *module = g_base64_decode(encoded, &size);
    struct call *call = add_call(trace, CALL_clCreateProgramWithIL, "context", context);
    call->arguments[clCreateProgramWithIL_il] = value_bytes(module, size);
    call->arguments[clCreateProgramWithIL_size] = value_number(size);
}

static struct trace *cuda_trace(struct clues *clues)
{
    static const char source[] =
        "namespace n { struct s { __device__ int one() { return 1; } }; }\n"
        "extern \"C\" __global__ void k(int *a, int b)\n"
        "{ a[2 * 3 + threadIdx.x] = n::s().one() + b; }\n";
    struct trace *trace = trace_new();
    struct call *call = add_call(trace, CALL_cuModuleLoadData, "count", 0);
    call->arguments[cuModuleLoadData_count] = value_number(1);
    value_append(&call->arguments[cuModuleLoadData_source], value_string(source));

    call = add_call(trace, CALL_cuModuleGetFunction, "module", call->result.object);
    call->arguments[cuModuleGetFunction_name] = value_string("k");
    uint32_t kernel = call->result.object;
    trace_object(trace, kernel)->name = g_strdup("k");
    add_call(trace, CALL_cuMemAlloc, "size", 0)->arguments[cuMemAlloc_size] = value_number(WORDS);

    call = add_call(trace, CALL_cuLaunchKernel, "function", kernel);
    call->arguments[cuLaunchKernel_grid] = value_sizes((uint64_t[]){2, 1, 1}, 3);
    call->arguments[cuLaunchKernel_block] = value_sizes((uint64_t[]){WORDS, 1, 1}, 3);
    value_append(&call->arguments[cuLaunchKernel_arguments], value_bytes(&(uint64_t){MARK}, 8));
    value_append(&call->arguments[cuLaunchKernel_arguments], value_bytes(&(int){MARK}, 4));
    call->arguments[cuLaunchKernel_shared] = value_number(0);
    call->arguments[cuLaunchKernel_packed] = value_number(0);
    call->arguments[cuLaunchKernel_cooperative] = value_number(0);

    *clues = (struct clues){.call_number = call->began, .has_work_item = true, .work_item = {5}};
    return trace;
}

TEST(no_pass_grows_its_input)
{
    AUTO(parser) parser = NULL;
    assert_ok(parser_open(&any_device, &parser));
    g_autofree size_t *counts = g_new0(size_t, pass_count);

    for (uint32_t seed = 1; seed <= 4; seed++) {
        struct clues clues = {0};
        struct trace *trace = sample_trace(gather_source, "gather", &clues);
        walk_at_random(trace, &clues, 20, seed, parser, counts);
    }
    struct clues none = {0};
    walk_at_random(sample_trace("void k(int a) { if (a) { a = a @ 2; } }", "k", &none), &none, 5, 1,
                   parser, counts);

    struct trace *queues = sample_trace("", "k", &none);
    for (int i = 0; i < 2; i++)
        add_call(queues, CALL_clCreateCommandQueue, "context", 1)
            ->arguments[clCreateCommandQueue_flags] = value_number(CL_QUEUE_PROFILING_ENABLE);
    walk_at_random(queues, &none, 1, 1, parser, counts);

    for (uint32_t seed = 1; seed <= 30; seed++) {
        AUTO(report) report = random_report(seed, 60);
        struct clues clues = {.call_number = report->fault.call_number};
        walk_at_random(trace_copy(report->trace), &clues, 2, seed, parser, counts);
    }

    struct clues known = {.is_bad_access = true};
    struct trace *varied = sample_trace(varied_source, "k", &known);
    known.element = (struct byte_range){add_buffer(varied, 1), 4, 4};
    add_image(varied, 1);
    add_module(varied, 1);
    walk_at_random(varied, &known, 2, 1, parser, counts);

    walk_at_random(cuda_trace(&known), &known, 2, 1, parser, counts);

    for (size_t i = 0; i < pass_count; i++) {
        if (counts[i] == 0)
            fail_msg("%s proposed nothing", passes[i].id);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_shrinks_and_data_follows_its_struct),
        cmocka_unit_test(the_number_of_hands_does_not_change_the_result),
        cmocka_unit_test(what_the_stand_in_loses_is_taken_back),
        cmocka_unit_test(a_stop_keeps_the_best_so_far),
        cmocka_unit_test(no_variable_loses_its_value),
        cmocka_unit_test(two_signs_become_one),
        cmocka_unit_test(a_string_keeps_only_what_matters_and_no_half_of_an_escape),
        cmocka_unit_test(a_vector_with_one_used_component_becomes_a_scalar),
        cmocka_unit_test(a_slice_keeps_what_an_address_is_computed_from),
        cmocka_unit_test(a_slice_reads_the_known_element_with_no_loop),
        cmocka_unit_test(source_that_does_not_parse_shrinks_by_brackets),
        cmocka_unit_test(names_do_not_count_for_fingerprint),
        cmocka_unit_test(no_pass_grows_its_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
