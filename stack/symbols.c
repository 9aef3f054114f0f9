#include "stack/symbols.h"

#include <fcntl.h>

#include "core/base/paths.h"
#include "stack/arguments.h"
#include "stack/debug_file.h"
#include "stack/scopes.h"

enum {
    /* A dying program waits meanwhile, so after this long no further debug file is sought. */
    DEBUG_FILES_LIMIT_US = 4 * G_USEC_PER_SEC,
};

struct symbols {
    struct maps maps;
    Dwfl *session;
    int64_t debug_files_deadline;
};

static int open_module(Dwfl_Module *module G_GNUC_UNUSED, void **context, const char *name,
                       Dwarf_Addr start, char **path, Elf **elf G_GNUC_UNUSED)
{
    const struct symbols *symbols = *context;
    const struct image *image = maps_image_at(&symbols->maps, start);
    if (!image || image->first->deleted || name[0] != '/')
        return -1;

    int file = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file >= 0)
        *path = strdup(name);
    return file;
}

static int open_debug_file(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr start,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    const struct symbols *symbols = *context;
    if (g_get_monotonic_time() > symbols->debug_files_deadline)
        return -1;
    return dwfl_standard_find_debuginfo(module, context, name, start, path, link, checksum, found);
}

struct symbols *symbols_new(const char *maps, enum symbol_detail detail)
{
    static const Dwfl_Callbacks finders = {.find_elf = open_module,
                                           .find_debuginfo = open_debug_file};

    struct symbols *symbols = g_new0(struct symbols, 1);
    symbols->maps = maps_parse(maps);
    symbols->session = dwfl_begin(&finders);
    if (detail == SYMBOLS_FULL)
        symbols->debug_files_deadline = g_get_monotonic_time() + DEBUG_FILES_LIMIT_US;

    FOR_EACH (image, symbols->maps.images) {
        Dwfl_Module *module =
            dwfl_report_module(symbols->session, image->first->path, image->start, image->end);
        void **context;
        if (dwfl_module_info(module, &context, NULL, NULL, NULL, NULL, NULL, NULL))
            *context = symbols;
    }
    dwfl_report_end(symbols->session, NULL, NULL);
    return symbols;
}

void symbols_free(struct symbols *symbols)
{
    dwfl_end(symbols->session);
    maps_clear(&symbols->maps);
    g_free(symbols);
}

const struct maps *symbols_maps(const struct symbols *symbols)
{
    return &symbols->maps;
}

static Dwfl_Module *module_at(struct symbols *symbols, uint64_t address)
{
    return maps_image_at(&symbols->maps, address) ? dwfl_addrmodule(symbols->session, address)
                                                  : NULL;
}

/* An address, and what is known of the code there. */
struct place {
    uint64_t address;
    uint64_t instruction; /* for a return address, inside the call before it */
    struct scopes scopes;
    struct frame_state state; /* without an activation, no arguments are read */
};

static void place_find(struct place *place, struct symbols *symbols, uint64_t address,
                       bool is_exact)
{
    place->address = address;
    place->instruction = is_exact ? address : address - 1;
    scopes_find(&place->scopes, module_at(symbols, place->instruction), place->instruction);
    place->state = (struct frame_state){
        .bias = place->scopes.bias,
        .address = place->scopes.address,
        .function = place->scopes.count ? &place->scopes.functions[0] : NULL,
    };
}

static void add_frame(struct symbols *symbols, struct place *place, size_t level,
                      struct stack *stack)
{
    struct frame *frame = list_add(&stack->frames);
    frame->address = place->address;
    frame->inlined = level > 0;

    const struct image *image = maps_image_at(&symbols->maps, place->instruction);
    if (image) {
        frame->module = g_strdup(image->first->path);
        frame->offset = place->address - image->start;
    }

    scopes_describe(&place->scopes, level, frame);
    if (level < place->scopes.count && place->state.activation)
        frame_add_arguments(frame, &place->scopes.functions[level], &place->state);
}

static void add_frames(struct symbols *symbols, struct place *place, struct stack *stack)
{
    for (size_t level = MAX(place->scopes.count, 1); level-- > 0;)
        add_frame(symbols, place, level, stack);
}

void symbols_add_caller(struct symbols *symbols, uint64_t return_address, struct stack *stack)
{
    struct place place;
    place_find(&place, symbols, return_address, false);
    add_frames(symbols, &place, stack);
}

/* Whoever names the frames later must know that the next address is no return address. */
static void mark_signal_return(struct frame *frame)
{
    if (!frame->function)
        frame->function = g_strdup(SIGNAL_RETURN_FRAME);
}

void symbols_add_activations(struct symbols *symbols, const struct activations *activations,
                             struct memory *memory, struct stack *stack)
{
    g_autofree struct place *places = g_new(struct place, activations->count);
    for (size_t i = 0; i < activations->count; i++) {
        const struct activation *activation = &activations->items[i];
        place_find(&places[i], symbols, activation->registers[REGISTER_PC],
                   activation->interrupted);
        places[i].state.memory = memory;
        places[i].state.activation = activation;
        if (i > 0) {
            places[i - 1].state.caller = &places[i].state;
            places[i - 1].state.frame_address = activation->registers[REGISTER_SP];
        }
    }

    for (size_t i = 0; i < activations->count; i++) {
        if (i > 0 && activations->items[i].interrupted)
            mark_signal_return(&stack->frames.items[stack->frames.count - 1]);
        add_frames(symbols, &places[i], stack);
    }
}

static char *build_id_of(Dwfl_Module *module)
{
    const unsigned char *bytes = NULL;
    GElf_Addr unused;
    if (!module || !dwfl_module_getelf(module, &unused))
        return NULL;

    int size = dwfl_module_build_id(module, &bytes, &unused);
    return build_id_text(bytes, size);
}

void symbols_add_modules(struct symbols *symbols, struct report *report)
{
    FOR_EACH (image, symbols->maps.images) {
        *list_add(&report->modules) = (struct module){
            .path = g_strdup(image->first->path),
            .build_id = build_id_of(module_at(symbols, image->start)),
            .start = image->start,
            .end = image->end,
        };
    }
}

static uint64_t address_in_module(Dwfl_Module *module, const char *wanted)
{
    int count = dwfl_module_getsymtab(module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (g_strcmp0(name, wanted) == 0 && symbol.st_shndx != SHN_UNDEF)
            return address;
    }
    return 0;
}

uint64_t symbols_address_of(struct symbols *symbols, const char *module, const char *name)
{
    FOR_EACH (image, symbols->maps.images) {
        if (!g_str_has_prefix(path_last_name(image->first->path), module))
            continue;

        uint64_t address = address_in_module(module_at(symbols, image->start), name);
        if (address)
            return address;
    }
    return 0;
}
