#include "runner/worker/loaded_script.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

struct loaded_script loaded;

static void *map_whole(int descriptor, int sharing)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return NULL;

    void *start = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, sharing, descriptor, 0);
    return start == MAP_FAILED ? NULL : start;
}

bool loaded_script_open(const struct api_worker *api, int notice)
{
    /* A debugger runs the script again and again, and nobody reads its progress. */
    char *progress = map_whole(PROGRESS_DESCRIPTOR, notice < 0 ? MAP_PRIVATE : MAP_SHARED);
    char *script = map_whole(SCRIPT_DESCRIPTOR, MAP_PRIVATE);
    if (!script || !progress)
        return false;

    const struct script_header *header = (const struct script_header *)script;
    loaded = (struct loaded_script){
        .api = api,
        .script = script,
        .header = header,
        .steps = (const struct step *)(script + header->steps),
        .progress = (struct progress *)progress,
        .slots = (uint64_t *)(progress + sizeof(struct progress)),
        .results = (struct step_result *)(progress + progress_results_offset(header)),
        .contents = progress + progress_contents_offset(header),
        .supervisor = getppid(),
        .notice = notice,
    };

    loaded.arena = mmap((void *)header->arena_hint, header->arena_size, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (loaded.arena == MAP_FAILED)
        worker_fail("there is not enough address space for the trace's host regions");

    loaded.progress->arena = (uintptr_t)loaded.arena;
    return true;
}

uint32_t *loaded_script_numbers(const struct step_numbers *numbers)
{
    return (uint32_t *)(loaded.script + numbers->offset);
}

bool worker_claim(enum worker_ending ending)
{
    uint32_t running = WORKER_RUNNING;
    return atomic_compare_exchange_strong(&loaded.progress->ending, &running, ending);
}

void worker_stand_by(void)
{
    for (;;)
        pause();
}

void worker_leave(void)
{
    if (worker_is_debugged() || write(loaded.notice, "", 1) != 1)
        _exit(loaded.progress->ending == WORKER_FINISHED ? EXIT_SUCCESS : EXIT_FAILURE);
    worker_stand_by();
}

void worker_fail(const char *reason)
{
    if (!worker_claim(WORKER_FAILED))
        worker_stand_by();

    snprintf(loaded.progress->text, sizeof loaded.progress->text, "%s", reason);
    fprintf(stderr, "crashtool-worker: %s\n", reason);
    worker_leave();
}
