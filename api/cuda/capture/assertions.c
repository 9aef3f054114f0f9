#include "api/cuda/capture/assertions.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "api/cuda/table/driver_call.h"
#include "collector/recorder/crash/crash.h"
#include "collector/recorder/entry/imports.h"
#include "collector/recorder/journal/session.h"

/* Every failing thread prints a line, in several pieces, and the first will do. */
static void note_line(const char *text, size_t size)
{
    static atomic_bool has_message;
    static char line[CRASH_LONG_TEXT_SIZE];
    static size_t length;

    LOCK_SCOPE;
    for (size_t i = 0; i < size && !has_message; i++) {
        if (text[i] != '\n' && length < sizeof line - 1)
            line[length++] = text[i];
        if (text[i] != '\n')
            continue;

        line[length] = '\0';
        length = 0;
        if (strstr(line, "Assertion") && !atomic_exchange(&has_message, true))
            crash_note_device_message(line);
    }
}

__attribute__((format(printf, 2, 0))) static int print_list(FILE *file, const char *format,
                                                            va_list arguments)
{
    if (file == stderr) {
        char line[CRASH_LONG_TEXT_SIZE];
        va_list copy;
        va_copy(copy, arguments);
        vsnprintf(line, sizeof line, format, copy);
        va_end(copy);
        note_line(line, strlen(line));
    }
    return vfprintf(file, format, arguments);
}

__attribute__((format(printf, 2, 3))) static int print(FILE *file, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = print_list(file, format, arguments);
    va_end(arguments);
    return length;
}

static size_t write_items(const void *items, size_t size, size_t count, FILE *file)
{
    if (file == stderr)
        note_line(items, size * count);
    return fwrite(items, size, count, file);
}

static int put_text(const char *text, FILE *file)
{
    if (file == stderr)
        note_line(text, strlen(text));
    return fputs(text, file);
}

static int put_character(int character, FILE *file)
{
    if (file == stderr)
        note_line(&(char){(char)character}, 1);
    return fputc(character, file);
}

void assertions_listen(void)
{
    static const struct import replacements[] = {
        {"fprintf", print},  {"vfprintf", print_list}, {"fwrite", write_items},
        {"fputs", put_text}, {"fputc", put_character}, {"_IO_putc", put_character},
        {NULL, NULL},
    };
    static atomic_bool is_listening;
    if (!atomic_exchange(&is_listening, true))
        imports_replace_in(cuda_find_function("cuInit"), replacements);
}
