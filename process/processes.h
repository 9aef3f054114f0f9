/* What /proc says about a process and its descendants. */
#pragma once

#include <sys/types.h>

#include "core/base/list.h"

struct process {
    pid_t id;
    pid_t parent;
    char state; /* 'R' while it runs or could */
    double cpu_seconds;
    uint64_t threads;
    uint64_t resident_bytes;
};

struct process_list {
    struct process *items;
    size_t count;
};

bool process_read(pid_t id, struct process *process);

/* The process, then its descendants, each after its parent. */
struct process_list process_family(pid_t root);

/* Those that were started with NAME=VALUE in their environment, as far as we may read that. */
struct process_list processes_with_setting(const char *setting);
void process_list_clear(struct process_list *processes);

/* Whether any thread of the process, besides `except`, runs or waits for a processor or a disk. */
bool process_is_busy(pid_t id, pid_t except);
