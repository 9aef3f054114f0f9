#include "api/cuda/ptx/runtime/settings.h"

#include <glib.h>

#include "api/cuda/table/check_settings.h"

/* Gives what follows them, or NULL where the variable is not set. */
static const char *read_numbers(const char *variable, uint64_t *numbers, size_t count)
{
    char *text = (char *)g_getenv(variable);
    for (size_t i = 0; text && i < count; i++)
        numbers[i] = g_ascii_strtoull(text, &text, 10);
    return text ? g_intern_string(text + strspn(text, " ")) : NULL;
}

/* Only under the driver's lock. */
const struct check_settings *check_settings(void)
{
    static struct check_settings settings;
    static bool is_read;
    if (is_read)
        return &settings;

    is_read = true;
    settings.forgives = g_getenv(PTX_FORGIVES) != NULL;
    settings.is_quiet = g_getenv(PTX_IS_QUIET) != NULL;
    settings.checks_order = g_getenv(PTX_CHECKS_ORDER) != NULL;
    read_numbers(PTX_PART, settings.part, G_N_ELEMENTS(settings.part));
    read_numbers(PTX_MOST_TURNS, &settings.most_turns, 1);
    settings.followed_kernel =
        read_numbers(PTX_FOLLOWS, settings.followed_thread, G_N_ELEMENTS(settings.followed_thread));
    return &settings;
}

static bool meets_part(const struct block_of_grid *block, const uint32_t *first,
                       const uint32_t *count)
{
    const uint64_t *part = check_settings()->part;
    for (int i = 0; part[3] && i < 3; i++) {
        uint64_t start = (uint64_t)block->id[i] * block->size[i] + first[i];
        if (start + count[i] <= part[i] || start >= part[i] + MAX(part[3 + i], 1))
            return false;
    }
    return true;
}

bool settings_include_block(const struct block_of_grid *block)
{
    return meets_part(block, (const uint32_t[]){0, 0, 0}, block->size);
}

bool settings_include_thread(const struct thread_of_block *thread)
{
    return meets_part(thread->block, thread->id, (const uint32_t[]){1, 1, 1});
}

bool settings_follow_kernel(const char *symbol)
{
    const struct check_settings *settings = check_settings();
    return settings->most_turns || g_strcmp0(settings->followed_kernel, symbol) == 0;
}

bool settings_follow_thread(const struct thread_of_block *thread)
{
    const struct block_of_grid *block = thread->block;
    for (int i = 0; i < 3; i++) {
        if ((uint64_t)block->id[i] * block->size[i] + thread->id[i] !=
            check_settings()->followed_thread[i])
            return false;
    }
    return check_settings()->followed_kernel != NULL;
}
