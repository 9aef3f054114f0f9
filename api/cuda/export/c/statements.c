#include "api/cuda/export/c/statements.h"

#include <inttypes.h>

#include "api/cuda/export/plan/calls.h"
#include "export/c/calls.h"
#include "export/c/data.h"

const char *driver_address(struct listing *listing, const struct value *pointer)
{
    const struct variable *memory = made_variable(listing, pointer);
    if (!memory)
        return listing_format(listing, "%#" PRIx64, pointer->object ? 0 : pointer->number);

    const char *start = pointer_is_on_host(listing, pointer)
                            ? listing_format(listing, "(CUdeviceptr)%s", memory->name)
                            : memory->name;
    return pointer->number ? listing_format(listing, "%s + %s", start,
                                            listing_counter(listing, pointer->number))
                           : start;
}

const char *driver_stream(const struct listing *listing, const struct call *call)
{
    const struct variable *stream = call_stream(listing, call);
    return stream ? stream->name : "NULL";
}

void driver_call(struct listing *listing, const struct call *call, const char *function,
                 const char *format, ...)
{
    va_list list;
    va_start(list, format);
    g_autofree char *arguments = g_strdup_vprintf(format, list);
    va_end(list);

    if (!listing_is_rejected(listing, call)) {
        listing_line(listing, "CALL(%s%s%s);", function, *arguments ? ", " : "", arguments);
        return;
    }

    listing->pending.uses_status = true;
    listing_line(listing, "status = DRIVER(%s)(%s);", function, arguments);
    c_abort_if_failed(listing, call);
}

const char *driver_result(struct listing *listing, const struct call *call,
                          const struct value *made, enum object_kind kind)
{
    struct variable *variable = variable_of(&listing->variables, made->object);
    if (!variable || variable->uses == 0) {
        listing_line(listing, "%s made%" PRIu64 ";", c_handle_type(listing, kind), call->began);
        return listing_format(listing, "made%" PRIu64, call->began);
    }

    if (!variable->is_shared && !variable->is_made)
        listing_line(listing, "%s;", c_target(listing, variable));
    listing_assign(listing, variable);
    return variable->name;
}

void driver_enclose(struct listing *listing, size_t start)
{
    g_auto(GStrv) lines = g_strsplit(listing->step->str + start, "\n", -1);
    g_string_truncate(listing->step, start);

    listing_line(listing, "{");
    for (char **line = lines; *line && **line; line++)
        listing_line(listing, "    %s", *line);
    listing_line(listing, "}");
}
