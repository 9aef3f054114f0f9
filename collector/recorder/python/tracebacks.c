/*
 * Python's own function for this serves only the versions whose structures are not known here:
 * 3.13 and 3.14 do not export it, and that of 3.15 stops at the frame around a warm __init__.
 */
#include "collector/recorder/python/tracebacks.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

#include "collector/recorder/python/frames.h"

enum {
    MOST_THREADS = 100,
    MOST_FRAMES = 100,
};

static struct {
    void *(*PyInterpreterState_Main)(void);
    void *(*PyInterpreterState_ThreadHead)(void *);
    void *(*PyThreadState_Next)(void *);
    void *(*PyGILState_GetThisThreadState)(void);
} python;

/* The older one ignores the last argument. */
static const char *(*dump_threads)(int descriptor, void *interpreter, void *thread, ssize_t most);

#define FIND(name) (python.name = dlsym(RTLD_DEFAULT, #name))

bool python_tracebacks_look_up(void)
{
    if (!python_frames_look_up())
        dump_threads = dlsym(RTLD_DEFAULT, "PyUnstable_DumpTracebackThreads")
                           ?: dlsym(RTLD_DEFAULT, "_Py_DumpTracebackThreads");
    return FIND(PyInterpreterState_Main) && FIND(PyInterpreterState_ThreadHead) &&
           FIND(PyThreadState_Next) && FIND(PyGILState_GetThisThreadState) &&
           (dump_threads || python_frames_look_up());
}

static void write_text(int descriptor, const char *text)
{
    if (write(descriptor, text, strlen(text)) < 0)
        return;
}

static void write_number(int descriptor, uint64_t number, unsigned base)
{
    char digits[sizeof "18446744073709551615"] = "";
    char *first = digits + sizeof digits - 1;
    do {
        *--first = "0123456789abcdef"[number % base];
        number /= base;
    } while (number);
    write_text(descriptor, first);
}

/* A name must not end its line. */
static void write_name(int descriptor, char *name)
{
    for (char *end = name; (end = strchr(end, '\n'));)
        *end = ' ';
    write_text(descriptor, name);
}

static void write_thread(int descriptor, void *thread)
{
    write_text(descriptor, "Thread 0x");
    write_number(descriptor, python_frames_thread(thread), 16);
    write_text(descriptor, " (most recent call first):\n");

    struct python_place places[MOST_FRAMES];
    size_t count = python_frames_walk(thread, places, MOST_FRAMES, &(uint64_t){0});
    for (size_t i = 0; i < count; i++) {
        struct python_place_names names;
        if (!python_frames_name(&places[i], &names))
            continue;

        write_text(descriptor, "  File \"");
        write_name(descriptor, names.file);
        write_text(descriptor, "\", line ");
        write_number(descriptor, names.line, 10);
        write_text(descriptor, " in ");
        write_name(descriptor, names.function);
        write_text(descriptor, "\n");
    }
}

void python_tracebacks_write(int descriptor)
{
    void *interpreter = python.PyInterpreterState_Main();
    if (!interpreter)
        return;
    if (dump_threads) {
        dump_threads(descriptor, interpreter, python.PyGILState_GetThisThreadState(), MOST_THREADS);
        return;
    }

    void *thread = python.PyInterpreterState_ThreadHead(interpreter);
    for (int i = 0; thread && i < MOST_THREADS; i++, thread = python.PyThreadState_Next(thread))
        write_thread(descriptor, thread);
}
