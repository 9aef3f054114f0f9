#include "export/listing/bindings.h"

#include "export/text/quoting.h"
#include "source/text/arguments.h"

bool call_binds_bytes(const struct call *call)
{
    return api_find_role(call->id, ROLE_KERNEL_ARGUMENT) != API_NONE;
}

uint32_t object_bound_by(struct source_reader *reader, const struct call *call)
{
    struct launch_argument argument = {.value = call_value(call, MEANS_ARGUMENT)};
    return argument_object(&argument, parameter_bound_by(reader, call));
}

const char *parameter_plain_name(const struct source_parameter *parameter)
{
    return parameter && is_plain_name(parameter->name) ? parameter->name : NULL;
}
