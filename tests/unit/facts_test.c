/* The facts of sources, from libclang and from tokens. */
#include "api/opencl/table/calls.h"
#include "core/base/scratch.h"
#include "core/trace/builder.h"
#include "diagnosis/loops/deciding_values.h"
#include "runner/source_target.h"
#include "source/clang/parser.h"
#include "source/clang/reader.h"
#include "source/text/typed_values.h"
#include "tests/unit/unit.h"

struct built {
    struct trace *trace;
    struct model *model;
    uint32_t program;
    uint32_t kernel;
    struct source_target target;
    struct source_reader *reader;
};

static void built_clear(struct built *built)
{
    source_reader_free(built->reader);
    source_target_clear(&built->target);
    model_free(built->model);
    trace_free(built->trace);
}

/* The source has a kernel `k`. */
static void build(struct built *built, const char *source, const char *options, bool compiles)
{
    const struct value none = {0};
    struct trace *trace = built->trace = trace_new();
    struct value program = TRACE_APPEND(trace, clCreateProgramWithSource, none, value_number(1),
                                        value_list_of(value_string(source)))
                               ->result;
    TRACE_APPEND(trace, clBuildProgram, program, none, none, value_string(options));

    built->program = program.object;
    built->kernel = TRACE_APPEND(trace, clCreateKernel, program, value_string("k"))->result.object;
    struct object *kernel = trace_object(trace, built->kernel);
    kernel->name = kernel->name ?: g_strdup("k");

    built->model = model_new(trace);
    built->target.trusted = true;
    built->reader = compiles ? compiling_reader_new(built->model, &built->target)
                             : source_reader_new(built->model);
}

static const struct source_type *type_at(struct built *built, size_t index)
{
    const struct source_parameter *parameter =
        function_parameter(kernel_function(built->reader, built->kernel, NULL), index);
    assert_non_null(parameter);
    return &parameter->type;
}

static const char variants[] = "typedef struct { char tag; REAL value; } cell;\n"
                               "#ifdef OTHER\n"
                               "kernel void k(int only) {}\n"
                               "#else\n"
                               "kernel void k(global const cell *cells,\n"
                               "#if TILE > 4\n"
                               "              local REAL tile[],\n"
                               "#endif\n"
                               "              write_only image2d_t out, REAL scale) {}\n"
                               "#endif\n";

TEST(parameters_are_seen_through_conditionals_and_options)
{
    SCOPED(built) built = {0};
    build(&built, variants, "-D REAL=float4 -DTILE=8", true);
    assert_int_equal(kernel_function(built.reader, built.kernel, NULL)->line, 5);

    const struct source_type *cells = type_at(&built, 0);
    assert_true(cells->is_pointer && cells->is_const && cells->space == SPACE_GLOBAL);
    assert_int_equal(cells->size, 32);
    assert_int_equal(cells->alignment, 16);
    assert_int_equal(cells->fields.items[1].offset, 16);

    assert_true(type_at(&built, 1)->is_pointer);
    assert_int_equal(type_at(&built, 1)->space, SPACE_LOCAL);
    assert_true(type_at(&built, 2)->kind == TYPE_IMAGE && type_at(&built, 2)->is_write_only);
    assert_string_equal(type_at(&built, 3)->number, "float4");
    assert_string_equal(type_at(&built, 3)->written, "REAL");
}

TEST(calls_and_arrays_are_seen_through_macros)
{
    SCOPED(built) built = {0};
    build(&built,
          "#define SYNC barrier(CLK_LOCAL_MEM_FENCE)\n"
          "constant int table[3] = {1, 2, 3};\n"
          "void unused(void) { get_group_id(0); }\n"
          "void step(int n) { int big[N]; SYNC; printf(\"%d\" \"%s\", n + 1, \"a\"); }\n"
          "__attribute__((reqd_work_group_size(N * 2, 1, 1)))\n"
          "kernel void k(global int *a) { local float tile[N][2]; step(1); }\n",
          "-DN=8", true);
    const struct source_facts *facts = program_facts(built.reader, built.program);
    assert_int_equal(kernel_uses(built.reader, built.kernel),
                     USES_BARRIER | USES_LOCAL_MEMORY | USES_FIXED_GROUP);
    assert_string_equal(type_at(&built, 0)->written, "global int *");

    uint64_t group[3];
    assert_true(kernel_required_group(built.reader, built.kernel, group));
    assert_int_equal(group[0], 16);

    const struct source_function *kernel = facts_function(facts, "k");
    const struct source_function *step = facts_callee(facts, kernel->calls.items);
    assert_int_equal(kernel->arrays.items[0].size, 64);
    assert_int_equal(step->arrays.items[0].space, SPACE_PRIVATE);
    assert_int_equal(facts->arrays.items[0].space, SPACE_CONSTANT);

    const struct source_call *print = &step->calls.items[1];
    assert_int_equal(print->line, 4);
    assert_string_equal(print->arguments.items[0].string, "\"%d%s\"");
    assert_string_equal(print->arguments.items[1].text, "n + 1");
    assert_null(print->arguments.items[1].string);

    assert_string_equal(facts->expansions.items[0].name, "N");
    assert_string_equal(facts->expansions.items[1].name, "SYNC");
    assert_int_equal(facts->expansions.items[1].definition_line, 1);
}

TEST(signatures_are_compared_by_what_they_pass)
{
    SCOPED(built) built = {0};
    build(&built,
          "typedef float real; float a(real x); float b(float y); float c(float2 x);\n"
          "float __attribute__((overloadable)) d(int x) { return 1; }\n",
          NULL, true);
    const struct source_function *all = program_facts(built.reader, built.program)->functions.items;
    assert_false(signatures_differ(&all[0], &all[1]));
    assert_true(signatures_differ(&all[0], &all[2]));
    assert_true(all[3].is_overloaded && !all[0].is_overloaded);

    g_autofree char *text = signature_text(&all[0]);
    assert_string_equal(text, "float a(real x)");
}

static const char by_extension[] = "#define WIDE defined(cl_khr_fp64)\n"
                                   "#if WIDE\ntypedef double real;\n"
                                   "#else\ntypedef float real;\n#endif\n"
                                   "kernel void k(real x) {}\n";

TEST(a_description_decides_the_macros_of_a_device)
{
    SCOPED(built) wide = {.target.description = &(struct device_info){.extensions = "cl_khr_fp64"}};
    SCOPED(built) narrow = {.target.description = &(struct device_info){.extensions = "cl_other"}};
    build(&wide, by_extension, NULL, true);
    build(&narrow, by_extension, NULL, true);
    assert_string_equal(type_at(&wide, 0)->number, "double");
    assert_string_equal(type_at(&narrow, 0)->number, "float");
}

TEST(only_what_a_conditional_depends_on_is_asked)
{
    SCOPED(source_target) target = {0};
    SCOPED(unit) unit = unit_make(1,
                                  "#ifndef LOG\n#define LOG printf(__OPENCL_VERSION__)\n#endif\n"
                                  "#define NEW (__OPENCL_C_VERSION__ >= 200)\n"
                                  "#if NEW && CL_VERSION_1_2 && __LINE__\n#endif\n",
                                  "-cl-std=CL2.0 -DCL_VERSION_1_2");
    SCOPED(macro_list) macros = device_macros(&target, &unit);
    g_autofree char *directives = macro_directives(&macros);
    assert_string_equal(directives,
                        "#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ 200\n");
}

TEST(a_driver_is_asked_for_its_own_macros)
{
    AUTO(scratch) home = NULL;
    assert_ok(scratch_new(&home));
    g_setenv("CRASHTOOL_HOME", home->path, TRUE);
    g_setenv("XDG_CACHE_HOME", home->path, TRUE);

    SCOPED(device) device = {0};
    assert_ok(device_choose("pocl", NULL, &device));

    SCOPED(built) built = {.target = source_target_for(&device, NULL, true)};
    build(&built,
          "#if POCL_DEVICE_ADDRESS_BITS == 64 && defined(M_PI_F) && !defined(__NV_CL_C_VERSION)\n"
          "kernel void k(long x) { x = M_PI_F; }\n"
          "#else\nkernel void k(int x) {}\n#endif\n",
          NULL, true);
    assert_string_equal(type_at(&built, 0)->number, "long");
}

TEST(tokens_stand_in_for_a_source_that_does_not_compile)
{
    SCOPED(built) built = {0};
    build(&built,
          "#define GLOBAL __global\ntypedef REAL real;\n"
          "void add(int);\nvoid f() { add(vendor_word); }\n"
          "kernel void k(GLOBAL const real *restrict in, local int tile[4],\n"
          "              unsigned long n __attribute__((aligned(8)))) __attribute__((x)) { f(); }",
          "-D REAL=double3", true);
    const struct source_facts *facts = program_facts(built.reader, built.program);
    assert_false(facts->is_compiled);
    assert_int_equal(facts_callee(facts, facts_function(facts, "k")->calls.items)->line, 4);

    assert_string_equal(type_at(&built, 0)->written, "GLOBAL const real *restrict");
    assert_int_equal(type_at(&built, 0)->space, SPACE_GLOBAL);
    assert_int_equal(type_at(&built, 0)->size, 32);
    assert_string_equal(type_at(&built, 1)->written, "local int *");
    assert_string_equal(type_at(&built, 2)->number, "ulong");
}

TEST(tokens_do_not_guess_what_is_hidden)
{
    const char *const hidden[] = {"void k(int a\n#if cl_khr_fp64\n, int b\n#endif\n) {}",
                                  "void k(int a, MORE_ARGUMENTS) {}"};
    for (size_t i = 0; i < G_N_ELEMENTS(hidden); i++) {
        SCOPED(built) built = {0};
        build(&built, hidden[i], NULL, false);
        assert_false(kernel_function(built.reader, built.kernel, NULL)->has_parameters);
    }

    SCOPED(built) built = {0};
    build(&built,
          "#if __X__\ntypedef int T;\n#else\ntypedef long T;\n#endif\n"
          "#define A B B\n#define B A A\nvoid k(T t, A a) {}",
          NULL, false);
    assert_int_equal(type_at(&built, 0)->kind, TYPE_UNKNOWN);
    assert_int_equal(type_at(&built, 1)->kind, TYPE_UNKNOWN);
}

TEST(tokens_follow_conditionals_that_the_options_decide)
{
    SCOPED(built) built = {0};
    build(&built,
          "#ifndef BITS\n#define BITS 16\n#endif\n"
          "#if BITS == 16\ntypedef half real;\n#elif BITS / 2 == 16 && !defined(WIDE)\n"
          "typedef float real;\n#else\ntypedef double real;\n#endif\n"
          "#if cl_khr_fp64 && 0\n#define MORE\n#else\n#define MORE , uint more\n#endif\n"
          "void NAME(real a\n#ifdef UNSET\n, int b\n#endif\nMORE) {}",
          "-DBITS=(1<<5) -D NAME=k", false);
    assert_string_equal(type_at(&built, 0)->number, "float");
    assert_string_equal(type_at(&built, 1)->number, "uint");
}

TEST(tokens_lay_out_structs_as_the_compiler_does)
{
    static const char *const types[] = {
        "typedef struct { char a; float3 b; short c[2][N], d; } t;",
        "struct in { char a; double b; }; typedef struct { uchar a; struct in b[2]; int c; } t;",
        "typedef struct __attribute__((packed)) { char a; long b; short c; } t;",
        "typedef struct { char a; int b __attribute__((aligned(16))); char c; } t;",
        ("typedef enum { A } e; typedef struct tag { char a; e b; unsigned c; } "
         "__attribute__((aligned(32))) t;"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        g_autofree char *source = g_strconcat(types[i], "kernel void k(global t *p) {}", NULL);
        SCOPED(built) built = {0};
        build(&built, source, "-DN=3", true);

        /* The members come from tokens, and only where they give the compiler's size. */
        const struct source_type *type = type_at(&built, 0);
        assert_true(program_facts(built.reader, built.program)->is_compiled);
        FOR_EACH (field, type->fields) {
            struct scalar scalar;
            assert_true(type_scalar_at(type, field->offset, &scalar));
            assert_int_equal(scalar.offset, field->offset);
            assert_true(g_str_has_prefix(scalar.name + 1, field->name));
        }
    }
}

/* The values that decide the first loop, with "*" after each that it assigns, and "?" if not all.
 */
static char *deciding_text(const char *body)
{
    g_autofree char *source =
        g_strconcat("typedef struct { float t; int n; } ray; void step(int *p);\n"
                    "void k(global int *a, volatile global int *v, int n, int i, int sum, ray r) {",
                    body, "}", NULL);
    SCOPED(built) built = {0};
    build(&built, source, NULL, true);
    AUTO(parser) parser = NULL;
    assert_null(parser_open(&built.target, &parser));
    SCOPED(unit) unit = unit_of_program(built.model, built.program);
    assert_true(parser_parse(parser, &unit));

    const struct node *loop = unit.nodes;
    while (!node_is_loop(&unit, loop))
        loop++;
    SCOPED(deciding_values) values = deciding_values_of(&unit, loop);
    GString *text = g_string_new(NULL);
    FOR_EACH (value, values)
        g_string_append_printf(text, "%s%s ", value->text, value->is_assigned ? "*" : "");
    return g_string_free(g_string_append(text, values.are_all ? "" : "?"), FALSE);
}

TEST(a_loop_is_decided_by_what_its_conditions_depend_on)
{
    static const char *const cases[][2] = {
        {"for (int j = sum; j < n; j += i, sum++) a[j] = sum;", "j* n i "},
        {"while (1) { int next = a[i]; if (next == n) break; i = next; sum++; }", "i* n "},
        {"do { if (sum) r.t *= 2; r.n++; } while (r.t < 1);", "r.t* sum "},
        {"while (a[0] > 0) a[0]--;", "?"},
        {"while (*a > 0) *(a + i) -= 1;", "i ?"},
        {"while (*a) a++;", "a* "},
        {"while (i < n) step(&i);", "i* n "},
        {"int t[2] = {1}; while (t[0]) step(t);", "?"},
        {"while (*v != n);", "n ?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = deciding_text(cases[i][0]);
        assert_string_equal(text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parameters_are_seen_through_conditionals_and_options),
        cmocka_unit_test(calls_and_arrays_are_seen_through_macros),
        cmocka_unit_test(signatures_are_compared_by_what_they_pass),
        cmocka_unit_test(a_description_decides_the_macros_of_a_device),
        cmocka_unit_test(only_what_a_conditional_depends_on_is_asked),
        cmocka_unit_test(a_driver_is_asked_for_its_own_macros),
        cmocka_unit_test(tokens_stand_in_for_a_source_that_does_not_compile),
        cmocka_unit_test(tokens_do_not_guess_what_is_hidden),
        cmocka_unit_test(tokens_follow_conditionals_that_the_options_decide),
        cmocka_unit_test(tokens_lay_out_structs_as_the_compiler_does),
        cmocka_unit_test(a_loop_is_decided_by_what_its_conditions_depend_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
