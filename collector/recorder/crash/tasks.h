/* Lists a process's threads, and names their files under /proc. SIGNAL-SAFE. */
#pragma once

typedef void task_visitor(int thread, void *context);
void tasks_visit(int process, task_visitor *visit, void *context);

/* Reads the start of /proc/self/task/THREAD/NAME as a string, which is empty on failure. */
void task_read(int thread, const char *name, char *text, int size);
