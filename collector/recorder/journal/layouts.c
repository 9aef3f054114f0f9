#include "collector/recorder/journal/layouts.h"

struct layout layouts[CALL_LIMIT];

static bool sets_up(const struct api_call *api, int new_handles)
{
    enum object_kind kind =
        new_handles == API_NONE ? api->result_kind : api->parameters[new_handles].kind;
    return (api->effects & EFFECT_BUILD) || kind == OBJECT_PLATFORM || kind == OBJECT_DEVICE ||
           kind == OBJECT_CONTEXT || kind == OBJECT_QUEUE;
}

void layouts_fill(void)
{
    for (int id = 0; id < api_call_count; id++) {
        const struct api_call *api = &api_calls[id];
        int new_handles = api_find_role(id, ROLE_NEW_HANDLES);
        layouts[id] = (struct layout){
            .queue = api_find_meaning(id, MEANS_QUEUE),
            .kernel = api_find_meaning(id, MEANS_KERNEL),
            .index = api_find_meaning(id, MEANS_ARGUMENT_INDEX),
            .size = api_find_meaning(id, MEANS_SIZE),
            .argument = api_find_meaning(id, MEANS_ARGUMENT),
            .status = api_find_role(id, ROLE_STATUS),
            .event = api_find_meaning(id, MEANS_NEW_EVENT),
            .blocking = api_find_meaning(id, MEANS_BLOCKING),
            .callback = api_find_role(id, ROLE_CALLBACK),
            .new_handles = new_handles,
            .binds_bytes = api_find_role(id, ROLE_KERNEL_ARGUMENT) != API_NONE,
            .writes_pointer = api_find_role(id, ROLE_WRITE_POINTER) != API_NONE,
            .needs_event =
                (api->effects & EFFECT_MARK) && api_find_meaning(id, MEANS_WAIT_LIST) == API_NONE,
            .sets_up = sets_up(api, new_handles),
        };
    }
}
