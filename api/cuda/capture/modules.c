#include "api/cuda/capture/modules.h"

#include "api/cuda/capture/hooks.h"
#include "api/cuda/capture/images.h"
#include "api/cuda/capture/nvrtc.h"
#include "api/cuda/capture/python_source.h"

enum {
    LARGEST_FILE = 1 << 30
};

struct library_module {
    struct library_module *next;
    uint64_t module;
    uint64_t library;
};

static PER_JOURNAL struct library_module *library_modules;

uint64_t module_known(uint64_t module)
{
    LOCK_SCOPE;
    if (objects_find_live(module, OBJECT_PROGRAM))
        return module;

    for (const struct library_module *known = library_modules; known; known = known->next) {
        if (known->module == module)
            return known->library;
    }
    return module;
}

int hook_library_module(struct driver_call *call)
{
    int status = forward(call);
    uint64_t module = stored_by(call, 0, status);
    if (status != 0 || module_known(module) == call->words[1])
        return notice_fault(status);

    LOCK_SCOPE;
    struct library_module *added = arena_take_cell(sizeof *added);
    if (added) {
        *added = (struct library_module){library_modules, module, call->words[1]};
        library_modules = added;
    }
    return status;
}

/* Takes the next of the texts that python_source_find() gives. NULL for an empty one. */
static const char *next_text(const struct pack *texts, size_t *at)
{
    const char *text = *at < texts->size ? texts->bytes + *at : "";
    *at += strlen(text) + 1;
    return *text ? text : NULL;
}

static int load(struct driver_call *call, const void *image)
{
    SCOPED_PACK origin = {0};
    if (!image_is_built_in(image)) {
        python_source_find(call->caller, &origin);
        nvrtc_listen();
    }

    size_t at = 0;
    const char *source = next_text(&origin, &at);
    const char *options = next_text(&origin, &at);
    const char *ptx = next_text(&origin, &at);

    /* `ptx` cannot run a cubin, but what that was made from. */
    if (source || ptx)
        DRIVER(ptxModuleSetOrigin, source, options, ptx);
    return record_around(call, CALL_cuModuleLoadData,
                         ROW(image, ptx, source != NULL, source ? &source : NULL, options));
}

int hook_load(struct driver_call *call)
{
    return load(call, (const void *)call->words[1]);
}

int hook_load_file(struct driver_call *call)
{
    SCOPED_PACK file = {0};
    if (call->words[1] && pack_append_file(&file, (const char *)call->words[1], LARGEST_FILE))
        pack_append(&file, "", 1);
    return load(call, file.bytes);
}

static bool is_made_from(const struct live_object *object, uint64_t module)
{
    const struct journal_record *maker = object_saved_call(object, CALL_cuModuleGetFunction)
                                             ?: object_saved_call(object, CALL_cuModuleGetGlobal);
    return object->references > 0 && maker && record_word(maker, MEANS_PROGRAM) == module;
}

static void forget_parts(uint64_t module)
{
    static const enum object_kind kinds[] = {OBJECT_KERNEL, OBJECT_SVM};
    LOCK_SCOPE;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        FOR_EACH_OBJECT (part, kinds[i]) {
            if (is_made_from(part, module))
                object_release(part);
        }
    }
}

int hook_unload(struct driver_call *call)
{
    if (!is_live(call->words[0], OBJECT_PROGRAM))
        return forward(call);

    forget_parts(call->words[0]);
    return record_around(call, CALL_cuModuleUnload, ROW(call->words[0]));
}

/* Gives the address where the trace does not know it yet, else 0. */
static uint64_t get_global(struct driver_call *call, size_t *size, int *status)
{
    uint64_t address = 0;
    uint64_t *outputs[] = {(uint64_t *)call->words[0], (uint64_t *)call->words[1]};
    if (outputs[0] || outputs[1]) {
        call->words[0] = (uint64_t)(outputs[0] ?: &address);
        call->words[1] = (uint64_t)(outputs[1] ?: size);
    }

    *status = notice_fault(forward(call));
    address = stored_by(call, 0, *status);
    *size = stored_by(call, 1, *status);
    if (!address || is_live(address, OBJECT_SVM))
        return 0;

    record_done(call, CALL_cuModuleGetGlobal,
                ROW(module_known(call->words[2]), call->words[3], *size), address, 0);
    return address;
}

int hook_get_global(struct driver_call *call)
{
    size_t size = 0;
    int status;
    get_global(call, &size, &status);
    return status;
}

/* A kernel names such a variable itself, so no argument shows that it is used. */
int hook_get_managed(struct driver_call *call)
{
    size_t size = 0;
    int status;
    if (get_global(call, &size, &status))
        record_foreign(call, "the host's use of a __managed__ variable");
    return status;
}
