#include "stack/maps.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/files.h"

static void add_mapping(struct maps *maps, const char *line)
{
    struct mapping mapping = {0};
    char permissions[5] = "";
    int path_start = 0;
    int fields = sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &mapping.start,
                        &mapping.end, permissions, &mapping.offset, &path_start);
    if (fields < 4 || path_start == 0)
        return;

    mapping.writable = permissions[1] == 'w';
    mapping.executable = permissions[2] == 'x';
    mapping.path = g_strdup(line + path_start);
    mapping.deleted = g_str_has_suffix(mapping.path, DELETED_MARK);
    if (mapping.deleted)
        mapping.path[strlen(mapping.path) - strlen(DELETED_MARK)] = '\0';
    *list_add(&maps->mappings) = mapping;
}

static bool may_start_image(const struct mapping *mapping)
{
    if (mapping->offset != 0 || g_str_has_prefix(mapping->path, "/memfd:") ||
        g_str_has_prefix(mapping->path, "/dev/zero"))
        return false;
    return mapping->path[0] == '/' || strcmp(mapping->path, "[vdso]") == 0;
}

/* Returns the mapping after those of the file that starts at `first`. */
static const struct mapping *add_image(struct maps *maps, const struct mapping *first)
{
    const struct mapping *limit = maps->mappings.items + maps->mappings.count;
    const struct mapping *last = first;
    bool has_code = first->executable;

    for (const struct mapping *next = first + 1; next < limit; next++) {
        if (next->path[0] == '\0')
            continue;

        /* Some linkers let segments share the first page, so offset 0 may come again at once. */
        bool starts_anew = next->offset == 0 && (last->offset != 0 || next->start != last->end);
        if (strcmp(next->path, first->path) != 0 || starts_anew)
            break;
        has_code |= next->executable;
        last = next;
    }

    if (has_code)
        *list_add(&maps->images) = (struct image){first->start, last->end, first};
    return last + 1;
}

struct maps maps_parse(const char *text)
{
    struct maps maps = {0};
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++)
        add_mapping(&maps, *line);

    const struct mapping *mapping = maps.mappings.items;
    while (mapping && mapping < maps.mappings.items + maps.mappings.count)
        mapping = may_start_image(mapping) ? add_image(&maps, mapping) : mapping + 1;
    return maps;
}

void maps_clear(struct maps *maps)
{
    FOR_EACH (mapping, maps->mappings)
        g_free(mapping->path);
    g_free(maps->mappings.items);
    g_free(maps->images.items);
    *maps = (struct maps){0};
}

const struct mapping *maps_mapping_at(const struct maps *maps, uint64_t address)
{
    FOR_EACH (mapping, maps->mappings) {
        if (address >= mapping->start && address < mapping->end)
            return mapping;
    }
    return NULL;
}

const struct image *maps_image_at(const struct maps *maps, uint64_t address)
{
    FOR_EACH (image, maps->images) {
        if (address >= image->start && address < image->end)
            return image;
    }
    return NULL;
}

bool maps_is_code(const struct maps *maps, uint64_t address)
{
    const struct mapping *mapping = maps_mapping_at(maps, address);
    return mapping && mapping->executable;
}

bool maps_read_file(const struct maps *maps, uint64_t address, void *target, size_t size)
{
    const struct mapping *mapping = maps_mapping_at(maps, address);
    if (!mapping || mapping->writable || mapping->deleted || size > mapping->end - address ||
        !maps_image_at(maps, address))
        return false;

    AUTO_FD file = open(mapping->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    off_t offset = (off_t)(mapping->offset + (address - mapping->start));
    return file >= 0 && pread(file, target, size, offset) > 0;
}

char *maps_text_of(int process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", process);
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || text[0] == '\0')
        return NULL;
    return g_steal_pointer(&text);
}
