/* SIGNAL-SAFE */
#include "collector/recorder/crash/tasks.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum {
    PATH_SIZE = 64,
    LISTING_SIZE = 2048,
};

static char *append_number(char *end, int number)
{
    if (number >= 10)
        end = append_number(end, number / 10);
    *end = (char)('0' + number % 10);
    return end + 1;
}

/* 0 for "." and "..". */
static int parse_number(const char *text)
{
    int number = 0;
    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (*text - '0');
    return number;
}

void tasks_visit(int process, task_visitor *visit, void *context)
{
    char path[PATH_SIZE];
    stpcpy(append_number(stpcpy(path, "/proc/"), process), "/task");
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;

    _Alignas(struct dirent64) char listing[LISTING_SIZE];
    for (ssize_t size; (size = getdents64(folder, listing, sizeof listing)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(listing + at);
            int thread = parse_number(entry->d_name);
            if (thread > 0)
                visit(thread, context);
            at += entry->d_reclen;
        }
    }
    close(folder);
}

void task_read(int thread, const char *name, char *text, int size)
{
    char path[PATH_SIZE];
    stpcpy(stpcpy(append_number(stpcpy(path, "/proc/self/task/"), thread), "/"), name);

    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = file < 0 ? 0 : read(file, text, size - 1);
    text[length > 0 ? length : 0] = '\0';
    if (file >= 0)
        close(file);
}
