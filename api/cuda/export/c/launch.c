/* A launch in C: a block that declares its arguments, and the call. */
#include "api/cuda/export/c/launch.h"

#include <inttypes.h>

#include "api/cuda/export/c/statements.h"
#include "api/cuda/export/plan/arguments.h"
#include "api/cuda/table/calls.h"
#include "export/c/arguments.h"
#include "export/c/data.h"
#include "export/listing/constants.h"

static const char *word_text(struct listing *listing, const struct planned_argument *argument,
                             size_t word)
{
    struct value address = argument_address(listing, argument, word);
    return address.object ? driver_address(listing, &address)
                          : listing_number(listing, &argument->elements, word);
}

static void declare_words(struct listing *listing, const struct planned_argument *argument)
{
    const struct elements *words = &argument->elements;
    const char *type = c_number_type(listing, &words->type);
    bool is_short = words->count <= MOST_LITERAL_NUMBERS;

    SCOPED(string_list) items = {0};
    for (size_t i = 0; is_short && i < words->count; i++)
        string_list_add(&items, "%s", word_text(listing, argument, i));
    listing_line(listing, "%s %s[%zu] = {%s};", type, argument->name, MAX(words->count, 1),
                 items.count ? listing_join(listing, &items) : "0");

    for (size_t i = 0; !is_short && i < words->count; i++) {
        if (!element_is_zero(words, i))
            listing_line(listing, "%s[%zu] = %s;", argument->name, i,
                         word_text(listing, argument, i));
    }
}

/* Gives the address of the argument. */
static const char *declare(struct listing *listing, const struct planned_argument *argument)
{
    if (argument->form == ARGUMENT_WORDS) {
        declare_words(listing, argument);
        return argument->name;
    }

    if (argument->form == ARGUMENT_NUMBER) {
        listing_line(listing, "%s %s = %s;", c_number_type(listing, &argument->elements.type),
                     argument->name, listing_number(listing, &argument->elements, 0));
        return listing_format(listing, "&%s", argument->name);
    }

    const char *address = driver_address(listing, argument->value);
    if (g_ascii_isalpha(*address) && !strchr(address, ' '))
        return listing_format(listing, "&%s", address);
    listing_line(listing, "CUdeviceptr %s = %s;", argument->name, address);
    return listing_format(listing, "&%s", argument->name);
}

/* Gives the last two arguments of the call. */
static const char *declare_arguments(struct listing *listing, const struct call *launch)
{
    SCOPED(string_list) addresses = {0};
    for (size_t i = 0; i < call_value(launch, MEANS_ARGUMENTS)->list.count; i++) {
        struct planned_argument argument = argument_plan(listing, launch, i);
        string_list_add(&addresses, "%s", declare(listing, &argument));
    }
    if (addresses.count == 0)
        return "NULL, NULL";

    uint64_t packed = launch->arguments[cuLaunchKernel_packed].number;
    if (!packed) {
        listing_line(listing, "void *arguments[] = {%s};", listing_join(listing, &addresses));
        return "arguments, NULL";
    }

    listing_line(listing, "size_t packed = %" PRIu64 "; /* the kernel takes another size */",
                 packed);
    listing_line(listing,
                 "void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, %s, "
                 "CU_LAUNCH_PARAM_BUFFER_SIZE, &packed, CU_LAUNCH_PARAM_END};",
                 addresses.items[0]);
    return "NULL, extra";
}

static const char *triple(struct listing *listing, const struct value *sides)
{
    SCOPED(string_list) numbers = {0};
    for (size_t i = 0; i < MAX_DIMENSIONS; i++)
        string_list_add(&numbers, "%s",
                        listing_counter(listing, (uint32_t)value_item(sides, i)->number));
    return listing_join(listing, &numbers);
}

/* Gives how many there are. */
static int declare_attributes(struct listing *listing, const struct call *launch)
{
    const struct value *cluster = &launch->arguments[cuLaunchKernel_cluster];
    bool is_cooperative = launch->arguments[cuLaunchKernel_cooperative].number;
    int count = 0;
    if (is_cooperative || cluster->list.count > 0)
        listing_line(listing, "static CUlaunchAttribute attributes[2];");

    if (is_cooperative) {
        listing_line(listing, "attributes[0].id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;");
        listing_line(listing, "attributes[%d].value.cooperative = 1;", count++);
    }
    if (cluster->list.count == 0)
        return count;

    listing_line(listing, "attributes[%d].id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;", count);
    for (size_t i = 0; i < MAX_DIMENSIONS; i++)
        listing_line(listing, "attributes[%d].value.clusterDim.%c = %u;", count, "xyz"[i],
                     (unsigned)value_item(cluster, i) -> number);
    return count + 1;
}

void cuda_c_write_launch(struct listing *listing, const struct call *launch)
{
    size_t start = listing->step->len;
    const char *kernel = c_handle(listing, call_value(launch, MEANS_KERNEL), OBJECT_KERNEL);
    const char *arguments = declare_arguments(listing, launch);
    const char *shape = listing_format(listing, "/* grid */ %s, /* block */ %s, %u, %s",
                                       triple(listing, call_value(launch, MEANS_GROUP_COUNT)),
                                       triple(listing, call_value(launch, MEANS_GROUP)),
                                       (unsigned)launch->arguments[cuLaunchKernel_shared].number,
                                       driver_stream(listing, launch));

    int attributes = declare_attributes(listing, launch);
    if (attributes > 0) {
        listing_line(listing, "CUlaunchConfig config = {%s, attributes, %d};", shape, attributes);
        driver_call(listing, launch, "cuLaunchKernelEx", "&config, %s, %s", kernel, arguments);
    } else {
        driver_call(listing, launch, "cuLaunchKernel", "%s, %s, %s", kernel, shape, arguments);
    }
    driver_enclose(listing, start);
}
