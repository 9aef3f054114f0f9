#include "collector/recorder/entry/panics.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#include "collector/recorder/crash/crash.h"
#include "collector/recorder/entry/imports.h"

#define SIGN "panicked at "

enum {
    /* One panic leads to others at once. One that comes later shows that the first was caught. */
    SECONDS_OF_ONE_PANIC = 10,
    LONGEST_PANIC = 1000,
};

/* Rust writes a panic in several pieces. */
static void note_piece(const char *piece, size_t size)
{
    static size_t room;
    static time_t began;

    if (time(NULL) - began > SECONDS_OF_ONE_PANIC) {
        if (!memmem(piece, size, SIGN, strlen(SIGN)))
            return;
        began = time(NULL);
        room = LONGEST_PANIC;
        crash_forget_driver_output();
    }

    char text[LONGEST_PANIC + 1] = {0};
    size_t taken = size < room ? size : room;
    memcpy(text, piece, taken);
    room -= taken;
    crash_note_driver_output(text);
}

/* A signal handler may write too, so this never waits. What was written was readable. */
static ssize_t write_and_note(int descriptor, const void *bytes, size_t size)
{
    static atomic_flag is_busy = ATOMIC_FLAG_INIT;
    ssize_t written = write(descriptor, bytes, size);
    if (descriptor == STDERR_FILENO && written > 0 && !atomic_flag_test_and_set(&is_busy)) {
        note_piece(bytes, written);
        atomic_flag_clear(&is_busy);
    }
    return written;
}

void panics_listen(const void *address_in_library)
{
    static const struct import replacements[] = {{"write", write_and_note}, {NULL, NULL}};
    imports_replace_in((const void *)getauxval(AT_PHDR), replacements);
    imports_replace_in(address_in_library, replacements);
}
