#include "api/opencl/export/python/words.h"

#include "api/opencl/export/python/arguments.h"
#include "api/opencl/export/python/templates.h"
#include "api/opencl/table/binaries_query.h"
#include "api/opencl/table/calls.h"
#include "export/listing/contents.h"
#include "export/python/data.h"

static bool has_bad_binary_pointer(const struct call *call)
{
    SCOPED(value) entries = binaries_query_entries(call_argument(call, "value"));
    FOR_EACH (entry, entries.list) {
        if (entry->kind != VALUE_OUTPUT)
            return true;
    }
    return false;
}

/* What PyOpenCL is built to prevent, or NULL. */
static const char *find_obstacle(const struct listing *listing, const struct call *call)
{
    if (listing->routine->callback)
        return "a call inside a callback, which it moves to a thread of its own";
    if (call->id == CALL_hostFree)
        return "host memory that is freed while a transfer needs it";
    if (listing->fault->during_exit)
        return "an exit with work unfinished";
    if (contents_stale_handle(listing, call))
        return "the use of a released object";
    if (contents_hold_addresses(listing, call_value(call, MEANS_ARGUMENT)))
        return "pointers inside a kernel's argument";
    if (call->ended == 0 && has_bad_binary_pointer(call))
        return "a query for binaries whose array holds a null or wild pointer";
    return NULL;
}

/* PyOpenCL counts references itself; of the rest, only a buffer's end can matter to a fault. */
static bool can_be_left_out(const struct listing *listing, const struct call *call)
{
    if (call->ended == 0 || call->began == listing->fault->call_number)
        return false;

    if (call->id == CALL_clReleaseMemObject) {
        const struct variable *buffer = variable_of(&listing->variables, call->arguments[0].object);
        return !buffer || buffer->facts->end != call;
    }

    bool only_registers =
        call_api(call)->parameter_count == 3 && api_find_role(call->id, ROLE_CALLBACK) != API_NONE;
    return call_has(call, EFFECT_RETAIN | EFFECT_RELEASE | EFFECT_QUERY | EFFECT_UNREPLAYABLE) ||
           only_registers || call->id == CALL_clSVMFree || call->id == CALL_clUnloadCompiler;
}

/* The name that takes the object, or NULL where no later call needs it. */
static const char *target(struct listing *listing, uint32_t object)
{
    struct variable *made = variable_of(&listing->variables, object);
    if (!made || made->uses == 0)
        return NULL;

    listing_assign(listing, made);
    return made->name;
}

static const char *statement(struct listing *listing, const struct call *call,
                             const char *expression)
{
    const char *result = target(listing, call->result.object);
    const char *event = call_has(call, EFFECT_ENQUEUE)
                            ? target(listing, call_argument(call, "event")->object)
                            : NULL;

    if (call_api(call)->result_kind == OBJECT_MAPPING)
        return listing_format(listing, "%s, %s*_ = %s", result ? result : "mapped",
                              event ? listing_format(listing, "%s, ", event) : "", expression);
    if (result || event)
        return listing_format(listing, "%s = %s", result ? result : event, expression);

    /* The event of a transfer waits for it when it is dropped. */
    if (api_find_parameter(call->id, "blocking") != API_NONE && !call_blocks(call)) {
        listing->needs |= PYTHON_PENDING;
        return listing_format(listing, "pending.append(%s)", expression);
    }
    return expression;
}

static void write_statement(struct listing *listing, const struct call *call, const char *text)
{
    const char *remark = contents_remark(listing, call);
    if (remark)
        text = listing_format(listing, "%s  # %s", text, remark);

    if (listing_is_rejected(listing, call)) {
        listing->needs |= PYTHON_ABORT;
        listing_line(listing, "try:\n    %s", text);
        listing_line(listing, "except cl.Error as error:");
        if (call_has(call, EFFECT_BUILD))
            listing_line(listing, "    print(error, file=sys.stderr)  # with the build's log");
        listing_line(listing, "    print(\"%s returned\", error.code, file=sys.stderr)",
                     call_api(call)->name);
        listing_line(listing, "    os.abort()  # as the application did");
    } else if (call->status != 0) {
        listing->needs |= PYTHON_SUPPRESS;
        listing_line(listing, "with contextlib.suppress(cl.Error):\n    %s", text);
    } else {
        listing_line(listing, "%s", text);
    }
}

static void write_call(struct listing *listing, const struct call *call)
{
    const char *obstacle = find_obstacle(listing, call);
    if (obstacle) {
        python_refuse(listing, obstacle);
        return;
    }
    if (can_be_left_out(listing, call))
        return;

    const char *expression = python_expression(listing, call);
    if (expression)
        write_statement(listing, call, statement(listing, call, expression));
    else
        python_refuse(listing, listing_format(listing, "this call of %s", call_api(call)->name));
}

static void append_imports(GString *code, unsigned needs)
{
    g_string_append(code, "import pyopencl as cl\n");
    if (needs & PYTHON_IMAGES)
        g_string_append(code, "\ncreate_image = getattr(cl, \"create_image\", cl.Image)"
                              "  # older PyOpenCL has only the latter\n");
}

const struct python_words opencl_python_words = {
    .package = "PyOpenCL",
    .module = "pyopencl",
    .choice_of_device = "platform = cl.get_platforms()[int(sys.argv[1]) if sys.argv[1:] else 0]\n"
                        "device = platform.get_devices()[int(sys.argv[2]) if sys.argv[2:] else 0]",
    .append_imports = append_imports,
    .write_call = write_call,
};
