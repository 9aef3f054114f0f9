/* One recorded process under `crashtool run`: the program itself, or any of its descendants. */
#pragma once

#include "collector/handler/journal_file.h"

struct ward {
    int process;
    int handle; /* a pidfd, or -1 on a kernel without them */
    struct journal_file *file;
    bool is_settled; /* its one report is dealt with */
    uint64_t completed;
    double seconds_stalled;
};

/* Reads what a recorder sent over a new connection. NULL where that is no journal of this user. */
struct ward *ward_receive(int connection);
void ward_free(struct ward *ward);

bool ward_has_ended(const struct ward *ward);

/* The wait status of an ended process that is not our child. False where the kernel cannot say. */
bool ward_find_status(const struct ward *ward, int *status);

/*
 * Each of these gives the notice of a report, once for a process; else NULL. The caller frees it.
 * ward_check_hang() is told how many seconds have passed, and kills a process that hangs.
 */
char *ward_check_handler(struct ward *ward);
char *ward_check_hang(struct ward *ward, double elapsed, double timeout);
char *ward_check_death(struct ward *ward, int status);
