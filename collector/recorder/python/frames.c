#include "collector/recorder/python/frames.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/types.h>

#include "core/journal/record.h"

enum {
    NOT_THERE = -1,
    REFERENCE_TAGS = 3,
    OWNED_BY_C = 3,
    LONGEST_CHARACTER = 4,

    /* From this version on, the interpreter's state begins with a table of its own offsets. */
    FIRST_PUBLISHED = 0x030d,
    PUBLISHED_FREE_THREADED = 2,
};

/* Offsets in the structures of CPython, with pointers of 8 bytes. */
struct offsets {
    int thread_frame;
    int thread_id;
    int frame_code;
    int frame_previous;
    int frame_instruction;
    int object_type;
    int code_file;
    int code_name;
    int code_lines;
    int code_instructions;
};

static const struct python_layout {
    unsigned version;
    struct offsets at;   /* or where they are published, their places in that table */
    int c_frame_current; /* where the thread's is only a C frame */
    int frame_owner;     /* where frames that only enter the interpreter have code too */
} layouts[] = {
    {0x030b, {56, 152, 32, 48, 56, 8, 112, 120, 136, 184}, 8, NOT_THERE},
    {0x030c, {56, 136, 0, 8, 56, 8, 112, 120, 136, 192}, 0, 70},
    {0x030d, {23, 24, 30, 29, 31, 45, 35, 36, 38, 43}, NOT_THERE, NOT_THERE},
    {0x030e, {26, 27, 33, 32, 34, 51, 40, 41, 43, 48}, NOT_THERE, NOT_THERE},
    {0x030f, {26, 30, 41, 40, 42, 59, 48, 49, 51, 56}, NOT_THERE, NOT_THERE},
};

static struct python_layout layout;
static bool is_known;
static void *code_type;

/* These only read. */
static ssize_t (*string_length)(void *);
static uint32_t (*string_character)(void *, ssize_t);
static int (*locate)(void *code, int instruction, int *line, int *column, int *end_line,
                     int *end_column);
/* Only with no global lock, where each thread runs a copy of the instructions. */
static int (*last_instruction)(const void *frame);

static char *pointer_at(const void *object, size_t offset)
{
    return *(char *const *)((const char *)object + offset);
}

static bool take_published_offsets(void)
{
    static const char cookie[] = "xdebugpy";
    const uint64_t *table = dlsym(RTLD_DEFAULT, "_PyRuntime");
    if (!table || memcmp(table, cookie, strlen(cookie)) != 0)
        return false;

    for (int *offset = (int *)&layout.at; offset < (int *)(&layout.at + 1); offset++)
        *offset = (int)table[*offset];
    if (table[PUBLISHED_FREE_THREADED])
        last_instruction = dlsym(RTLD_DEFAULT, "PyUnstable_InterpreterFrame_GetLasti");
    return true;
}

static void look_up_once(void)
{
    const unsigned long *version = dlsym(RTLD_DEFAULT, "Py_Version");
    string_length = dlsym(RTLD_DEFAULT, "PyUnicode_GetLength");
    string_character = dlsym(RTLD_DEFAULT, "PyUnicode_ReadChar");
    locate = dlsym(RTLD_DEFAULT, "PyCode_Addr2Location");
    code_type = dlsym(RTLD_DEFAULT, "PyCode_Type");

    for (size_t i = 0; version && i < sizeof layouts / sizeof *layouts; i++) {
        if (layouts[i].version == *version >> 16)
            layout = layouts[i];
    }

    /* A build for debugging may have larger objects. */
    is_known = layout.version && string_length && string_character && locate && code_type &&
               (layout.version < FIRST_PUBLISHED || take_published_offsets()) &&
               pointer_at(code_type, layout.at.object_type) == dlsym(RTLD_DEFAULT, "PyType_Type");
}

bool python_frames_look_up(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_up_once);
    return is_known;
}

size_t python_frames_walk(void *thread_state, struct python_place *places, size_t most,
                          uint64_t *hash)
{
    const struct offsets at = layout.at;
    const char *frame = pointer_at(thread_state, at.thread_frame);
    if (frame && layout.c_frame_current != NOT_THERE)
        frame = pointer_at(frame, layout.c_frame_current);

    size_t count = 0;
    for (; frame && count < most; frame = pointer_at(frame, at.frame_previous)) {
        char *code =
            (char *)((uintptr_t)pointer_at(frame, at.frame_code) & ~(uintptr_t)REFERENCE_TAGS);
        if (!code || pointer_at(code, at.object_type) != code_type ||
            (layout.frame_owner != NOT_THERE && frame[layout.frame_owner] == OWNED_BY_C))
            continue;

        /* No reference keeps the code, so other code may come to have its address. */
        const char *instruction = pointer_at(frame, at.frame_instruction);
        const void *marks[] = {instruction, pointer_at(code, at.code_file),
                               pointer_at(code, at.code_lines)};
        *hash = journal_hash(*hash, marks, sizeof marks);
        places[count++] = (struct python_place){
            code, last_instruction ? last_instruction(frame)
                                   : instruction - (code + at.code_instructions)};
    }
    return count;
}

/* Gives the number of bytes. */
static size_t encode_utf8(uint32_t character, char *bytes)
{
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    bytes[0] = (char)(leads[more] | character >> 6 * more);
    for (size_t i = 1; i <= more; i++)
        bytes[i] = (char)(0x80 | (character >> 6 * (more - i) & 0x3f));
    return more + 1;
}

static void copy_string(char text[PYTHON_NAME_SIZE], void *string)
{
    size_t size = 0;
    for (ssize_t i = 0; i < string_length(string) && size < PYTHON_NAME_SIZE - LONGEST_CHARACTER;
         i++)
        size += encode_utf8(string_character(string, i), text + size);
    text[size] = '\0';
}

bool python_frames_name(const struct python_place *place, struct python_place_names *names)
{
    int unused;
    names->line = 0;
    locate(place->code, (int)place->instruction, &names->line, &unused, &unused, &unused);
    copy_string(names->function, pointer_at(place->code, layout.at.code_name));
    copy_string(names->file, pointer_at(place->code, layout.at.code_file));
    return names->line > 0;
}

uint64_t python_frames_thread(void *thread_state)
{
    return (uint64_t)pointer_at(thread_state, layout.at.thread_id);
}
