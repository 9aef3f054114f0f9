/*
 * Ends the connections of clients that are too slow. libmicrohttpd's own time-out starts anew with
 * every byte, so it would let a client that dribbles them stay for ever. Times are microseconds on
 * one clock. All of it is safe on any thread.
 */
#pragma once

#include "core/base/scope.h"

enum {
    LEAST_BYTES_A_SECOND = 1024
};

struct deadlines;
struct deadline;

/* A client may fall behind the least rate by `grace_seconds`. */
struct deadlines *deadlines_new(int grace_seconds);
void deadlines_free(struct deadlines *deadlines);

/* Shuts down the socket of each connection that is overdue, which wakes its thread. */
void deadlines_enforce(struct deadlines *deadlines, gint64 now);

/* Gives a new connection the grace. Its socket must stay open until deadline_free(). */
struct deadline *deadline_new(struct deadlines *deadlines, int socket, gint64 now);
void deadline_free(struct deadline *deadline);

/* Gives the grace anew, and the time that so many bytes take at the least rate. */
void deadline_restart(struct deadline *deadline, size_t bytes, gint64 now);

/* Bytes that have come earn their time, but no client saves up more than the grace. */
void deadline_extend(struct deadline *deadline, size_t bytes, gint64 now);

/* Until the next restart, for the time that the server itself takes. */
void deadline_suspend(struct deadline *deadline);
