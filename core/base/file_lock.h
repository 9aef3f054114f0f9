/*
 * Locks that hold among the hosts that share a home. Over NFS that takes a file that is open for
 * writing: the lock on a folder is known to its own host alone.
 */
#pragma once

/*
 * Makes the file if need be, and locks it as flock() does with `how`. Gives the descriptor, whose
 * closing ends the lock, or -1 where the lock cannot be had.
 */
int file_lock(const char *path, int how);
