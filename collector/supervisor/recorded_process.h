/* One recorded process under `crashtool run`: the program itself, or any of its descendants. */
#pragma once

#include "collector/handler/reader/journal_file.h"

struct recorded_process {
    int process;
    int handle; /* a pidfd, or -1 on a kernel without them */
    struct journal_file *file;
    bool is_settled; /* its one report is dealt with */
    int status;      /* its wait status, once it has ended */
    uint64_t completed;
    double seconds_stalled;
};

/* Reads what a recorder sent over a new connection. NULL where that is no journal of this user. */
struct recorded_process *recorded_process_receive(int connection);
void recorded_process_free(struct recorded_process *recorded);

bool recorded_process_has_ended(const struct recorded_process *recorded);

/* The wait status of an ended process that is not our child; 0 where it is not known. */
int recorded_process_status(const struct recorded_process *recorded);

/*
 * Each of these gives the notice of a report, once for a process; else NULL. The caller frees it.
 * The check for a hang is told how many seconds have passed, and kills a process that hangs.
 */
char *recorded_process_check_handler(struct recorded_process *recorded);
char *recorded_process_check_hang(struct recorded_process *recorded, double elapsed,
                                  double timeout);
char *recorded_process_check_death(struct recorded_process *recorded);
char *recorded_process_check_failure(struct recorded_process *recorded);
char *recorded_process_report_run(struct recorded_process *recorded);

/* The run so far as an unsaved report; NULL where the process made no call. */
struct report *recorded_process_run(const struct recorded_process *recorded);

/* For one that has ended: its handler outlives it if it was killed meanwhile. */
void recorded_process_await_handler(const struct recorded_process *recorded);
