#include "api/opencl/results/results.h"

#include "api/opencl/results/accuracy.h"
#include "api/opencl/results/images.h"
#include "api/opencl/results/rounding.h"
#include "api/opencl/table/calls.h"
#include "api/opencl/table/types.h"

/* ---- Preludes */

#define REVERSED(function, last)                                                                   \
    "static size_t crashtool_" function "(uint d) { return " last " - " function "(d); }\n"        \
    "#undef " function "\n#define " function " crashtool_" function "\n"

/* clang-format off */
static const char reversed_order[] =
    REVERSED("get_global_id", "2 * get_global_offset(d) + get_global_size(d) - 1")
    REVERSED("get_local_id", "get_local_size(d) - 1")
    REVERSED("get_group_id", "get_num_groups(d) - 1");

static const char allowed_aliasing[] =
    "#define restrict\n#define __restrict\n#define __restrict__\n";

/* A kind is a component's size, negative without a sign, times 32, plus the count of components. */
#define KINDS(type, size)                                                                          \
    type ": " size " * 32 + 1, " type "2: " size " * 32 + 2, " type "3: " size " * 32 + 3, "       \
    type "4: " size " * 32 + 4, " type "8: " size " * 32 + 8, " type "16: " size " * 32 + 16, "

static const char arithmetic_checks[] =
    "static int crashtool_is_undefined(char sign, int size, long a, long b)\n"
    "{\n"
    "    long least = size == 4 ? INT_MIN : LONG_MIN;\n"
    "    if (sign == '/' || sign == '%')\n"
    "        return b == 0 || (size > 0 && a == least && b == -1);\n"
    "    long r = sign == '+' ? (ulong)a + b : sign == '-' ? (ulong)a - b : (ulong)a * b;\n"
    "    if (size != 8)\n"
    "        return size == 4 && r != (int)r;\n"
    "    if (sign == '*')\n"
    "        return a == -1 ? b == least : a != 0 && r / a != b;\n"
    "    return ((a ^ r) & (sign == '+' ? b ^ r : a ^ b)) < 0;\n"
    "}\n"
    "static void crashtool_test(int line, char sign, int kind, const void *a, const void *b)\n"
    "{\n"
    "    int size = kind >> 5, is_wide = size == 8 || size == -8;\n"
    "    for (int i = 0; i < (kind & 31); i++) {\n"
    "        long x = is_wide ? ((const long *)a)[i] : ((const int *)a)[i];\n"
    "        long y = is_wide ? ((const long *)b)[i] : ((const int *)b)[i];\n"
    "        if (crashtool_is_undefined(sign, size, x, y))\n"
    "            printf(\"" UNDEFINED_MARK " %d %c %ld %ld\\n\", line, sign, x, y);\n"
    "    }\n"
    "}\n"
    "#define crashtool_kind(x) _Generic(x, "
        KINDS("int", "4") KINDS("long", "8") KINDS("uint", "-4") KINDS("ulong", "-8")
        "default: 0)\n"
    "#define crashtool_check(line, sign, a, b) ({ "
        "__typeof__((a) + (b)) crashtool_l = (a), crashtool_r = (b); "
        "if (crashtool_kind(crashtool_l)) "
        "crashtool_test(line, sign, crashtool_kind(crashtool_l), &crashtool_l, &crashtool_r); "
        "0; })\n"
    "#define crashtool_apply(line, sign, operator, a, b) ({ "
        "__auto_type crashtool_a = +(a); __auto_type crashtool_b = +(b); "
        "crashtool_check(line, sign, crashtool_a, crashtool_b); "
        "crashtool_a operator crashtool_b; })\n";
/* clang-format on */

/* ---- Memory */

/* Of the declaration that starts there: whether it is no function's or type's. */
static bool declares_variable(const struct token_list *source, size_t index)
{
    for (; index < source->count; index++) {
        const struct token *token = &source->items[index];
        if (token_is(token, "(") || token_is(token, "const"))
            return false;
        if (token_is(token, ";") || token_is(token, "="))
            return true;
    }
    return false;
}

static bool has_own_variables(const struct token_list *source)
{
    int depth = 0;
    bool is_type = false;
    for (size_t i = 0; i < source->count; i++) {
        const struct token *token = &source->items[i];
        if (token->in_directive)
            continue;

        depth += token_is(token, "(") || token_is(token, "{");
        depth -= token_is(token, ")") || token_is(token, "}");
        is_type = token_is(token, "typedef") || (is_type && !token_is(token, ";"));

        bool may_last = depth == 0 || token_list_has(source, i - 1, "static");
        bool is_global = token_is(token, "global") || token_is(token, "__global");
        if (is_global && may_last && !is_type && declares_variable(source, i))
            return true;
    }
    return false;
}

static void allow_reading(struct call *maker)
{
    maker->arguments[api_find_parameter(maker->id, "flags")].number &=
        ~(CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY);
}

static void set(struct call *call, const char *name, struct value value)
{
    call->arguments[api_find_parameter(call->id, name)] = value;
}

static struct call *oldest_form(const struct call *call)
{
    const struct value *properties = call_argument(call, "properties");
    bool has_flags = value_item(properties, 0)->number == CL_QUEUE_PROPERTIES;
    bool has_more = value_item(properties, has_flags ? 2 : 0)->number != 0;
    if (call->id != CALL_clCreateCommandQueueWithProperties || has_more)
        return NULL;

    struct call *old = call_new(CALL_clCreateCommandQueue);
    old->began = call->began;
    old->ended = call->ended;
    old->thread = call->thread;
    old->site = call->site;
    old->result = value_copy(&call->result);
    set(old, "context", value_copy(call_argument(call, "context")));
    set(old, "device", value_copy(call_argument(call, "device")));
    set(old, "flags", value_number(has_flags ? value_item(properties, 1)->number : 0));
    old->arguments[api_find_role(old->id, ROLE_STATUS)] = value_output();
    return old;
}

static struct call *read_image(const struct call *maker)
{
    uint64_t origin[3] = {0};
    uint64_t region[3];
    image_whole_region(maker, region);

    struct call *read = call_new(CALL_clEnqueueReadImage);
    set(read, "origin", value_sizes(origin, 3));
    set(read, "region", value_sizes(region, 3));
    return read;
}

static struct call *read_memory(const struct model *model, const struct value *queue,
                                const struct value *from, struct value to)
{
    const struct object_facts *facts = model_object(model, from->object);
    bool is_shared = from->kind == VALUE_POINTER;
    struct call *read = facts->form == FORM_IMAGE ? read_image(facts->maker)
                        : is_shared               ? call_new(CALL_clEnqueueSVMMemcpy)
                                                  : call_new(CALL_clEnqueueReadBuffer);
    for (int i = 0; i < call_api(read)->parameter_count; i++) {
        const struct api_parameter *parameter = &call_api(read)->parameters[i];
        if (parameter->role == ROLE_NUMBER)
            read->arguments[i] = value_number(parameter->meaning == MEANS_SIZE ? to.size : 0);
    }

    set(read, "queue", value_copy(queue));
    set(read, "blocking", value_number(CL_TRUE));
    read->arguments[api_find_meaning(read->id, MEANS_FROM)] =
        is_shared ? value_pointer(from->object, from->number, to.size, NULL)
                  : value_object(from->object);
    read->arguments[api_find_meaning(read->id, MEANS_TO)] = to;
    return read;
}

const struct api_results opencl_results = {
    .latitude_of = accuracy_of,
    .precision_of = accuracy_precision,
    .relaxing_options = accuracy_relaxing_options,

    .with_exact_rounding = rounding_made_exact,
    .exact_option = "-cl-fp32-correctly-rounded-divide-sqrt",
    .with_largest_errors = rounding_with_largest_errors,

    .reversed_order = reversed_order,
    .allowed_aliasing = allowed_aliasing,
    .arithmetic_checks = arithmetic_checks,
    .equal_writes_setting = "OCLGRIND_UNIFORM_WRITES=1",

    .has_own_variables = has_own_variables,
    .pixel_type = image_pixel_type,
    .allow_reading = allow_reading,
    .oldest_form = oldest_form,
    .read_memory = read_memory,
};
