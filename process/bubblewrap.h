/* What a confined job can see and use. Only sandbox.c needs this. */
#pragma once

#include <sys/types.h>

#include "process/sandbox_job.h"

enum {
    SANDBOX_TASK_LIMIT = 1024, /* processes and threads together */
};

#define SANDBOX_FILE_LIMIT ((uint64_t)4 << 30)

/*
 * The words that go before a job's command. `program` is the path of its executable. The filter of
 * system calls must be passed as the descriptor after the job's own.
 */
struct string_list bubblewrap_words(const struct sandbox_job *job, const char *program);

/* In bytes: half of the machine's memory. */
uint64_t sandbox_memory_limit(void);

/*
 * The limit that the job, started as `process`, has passed: "memory", and so on; or NULL. NULL ends
 * the folders that it can write.
 */
const char *sandbox_passed_limit(pid_t process, char *const *folders);
