#include "runner/worker/loaded_script.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

struct stage stage;

static void *map_whole(int descriptor, int sharing)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return NULL;

    void *start = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, sharing, descriptor, 0);
    return start == MAP_FAILED ? NULL : start;
}

bool stage_open(int notice)
{
    /* A debugger runs the script again and again, and nobody reads its progress. */
    char *progress = map_whole(PROGRESS_DESCRIPTOR, notice < 0 ? MAP_PRIVATE : MAP_SHARED);
    char *script = map_whole(SCRIPT_DESCRIPTOR, MAP_PRIVATE);
    if (!script || !progress)
        return false;

    const struct script_header *header = (const struct script_header *)script;
    stage = (struct stage){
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

    stage.arena = mmap(NULL, header->arena_size, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stage.arena == MAP_FAILED)
        stage_fail("there is not enough address space for the trace's host regions");

    stage.progress->arena = (uintptr_t)stage.arena;
    return true;
}

uint32_t *stage_numbers(const struct step_numbers *numbers)
{
    return (uint32_t *)(stage.script + numbers->offset);
}

bool stage_claim(enum worker_ending ending)
{
    uint32_t running = WORKER_RUNNING;
    return atomic_compare_exchange_strong(&stage.progress->ending, &running, ending);
}

void stage_stand_by(void)
{
    for (;;)
        pause();
}

void stage_leave(void)
{
    if (stage_is_debugged() || write(stage.notice, "", 1) != 1)
        _exit(stage.progress->ending == WORKER_FINISHED ? EXIT_SUCCESS : EXIT_FAILURE);
    stage_stand_by();
}

void stage_fail(const char *reason)
{
    if (!stage_claim(WORKER_FAILED))
        stage_stand_by();

    snprintf(stage.progress->text, sizeof stage.progress->text, "%s", reason);
    fprintf(stderr, "crashtool-worker: %s\n", reason);
    stage_leave();
}
