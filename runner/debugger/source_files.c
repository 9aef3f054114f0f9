#include "runner/debugger/source_files.h"

#include <inttypes.h>

#include "core/base/files.h"
#include "core/base/paths.h"
#include "core/base/tokens.h"
#include "source/text/language.h"

enum {
    LONGEST_NAME = 100,
    MOST_FILES = 256,
    LAST_LINE = 1 << 17, /* that is written */
};

struct file {
    uint32_t program;
    char *path; /* as in a span */
    char *name; /* in the folder */
    GPtrArray *lines;
};

struct files {
    struct file *items;
    size_t count;
    const char *suffix; /* of the API's language */
};

static void files_clear(struct files *files)
{
    FOR_EACH (file, *files) {
        g_free(file->path);
        g_free(file->name);
        g_ptr_array_unref(file->lines);
    }
    g_free(files->items);
}

static bool has_name(const struct files *files, const char *name)
{
    FOR_EACH (file, *files) {
        if (strcmp(file->name, name) == 0)
            return true;
    }
    return false;
}

/* A path may be a stranger's, and its name goes into gdb's commands. */
static char *new_name(const struct files *files, uint32_t program, const char *path)
{
    g_autofree char *name = path ? g_strndup(path_last_name(path), LONGEST_NAME)
                                 : g_strdup_printf("program%" PRIu32 "%s", program, files->suffix);
    g_strcanon(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-", '_');
    bool is_harmless =
        g_regex_match_simple("^\\w.*\\.(o?cl\\w*|opencl|cuh?|[ch](pp)?|inc|txt|py)$", name, 0, 0);
    if (is_harmless && !has_name(files, name))
        return g_steal_pointer(&name);
    return g_strdup_printf("_%zu_%s%s", files->count, name, files->suffix);
}

static struct file *file_for(struct files *files, uint32_t program, const char *path)
{
    FOR_EACH (file, *files) {
        if (file->program == program && g_strcmp0(file->path, path) == 0)
            return file;
    }
    if (path && files->count >= MOST_FILES)
        return file_for(files, program, NULL);

    char *name = new_name(files, program, path);
    struct file *file = list_add(files);
    *file = (struct file){program, g_strdup(path), name, g_ptr_array_new_with_free_func(g_free)};
    return file;
}

/* The rest of a directive's line comes as an empty line with the same number. */
static void keep_line(struct file *file, int number, const char *text)
{
    if (number < 1 || number > LAST_LINE || !*text)
        return;

    g_ptr_array_set_size(file->lines, MAX((int)file->lines->len, number));
    g_free(file->lines->pdata[number - 1]);
    file->lines->pdata[number - 1] = g_strdup(text);
}

/* By line, from 0: whether a directive can stand before it, as it cannot inside a comment. */
static bool *find_openings(const char *text, char **lines)
{
    bool *opens = g_new0(bool, g_strv_length(lines) + 1);
    SCOPED(token_list) tokens = tokenize(text);
    FOR_EACH (token, tokens) {
        int index = token->line - 1;
        const char *start = token->text;
        while (start > text && (start[-1] == ' ' || start[-1] == '\t'))
            start--;

        bool is_continued = (token->in_directive && !token->starts_directive) ||
                            (index > 0 && g_str_has_suffix(lines[index - 1], "\\"));
        opens[index] |= (start == text || start[-1] == '\n') && !is_continued;
    }
    return opens;
}

/* A #line in a branch that is not taken has no effect, so one follows each directive too. */
static char *text_with_places(struct files *files, uint32_t program, const struct source *source)
{
    g_auto(GStrv) lines = g_strsplit(source->text, "\n", -1);
    g_autofree bool *opens = find_openings(source->text, lines);
    GString *text = g_string_new(NULL);

    const char *name = NULL; /* that the compiler has, where that is sure */
    int64_t next = 0;
    for (int i = 0; lines[i]; i++, next++) {
        const char *path = NULL;
        int number = source_origin(source, i + 1, &path);
        struct file *file = file_for(files, program, path);
        keep_line(file, number, lines[i]);

        if (opens[i] && number > 0 && (name != file->name || next != number)) {
            g_string_append_printf(text, "#line %d \"%s\"" LINE_KEPT, number, file->name);
            name = file->name;
            next = number;
        }
        g_string_append_printf(text, "%s\n", lines[i]);
        name = lines[i][strspn(lines[i], " \t")] == '#' ? NULL : name;
    }
    return g_string_free(text, FALSE);
}

static void mark_program(struct files *files, struct trace *trace, uint32_t program)
{
    SCOPED(source) source = program_source(trace, program);
    if (!source.text || !*source.text)
        return;

    g_autofree char *text = text_with_places(files, program, &source);
    program_set_source(trace, program, text);
}

/* Those that are left are the files of programs which came compiled. gdb seeks them by name. */
static void add_headers(struct files *files, const struct trace *trace)
{
    FOR_EACH (header, trace->headers) {
        SCOPED(source) source = source_of_place(trace, header->program, header->path);
        g_auto(GStrv) lines = g_strsplit(source.text ?: "", "\n", LAST_LINE);
        struct file *file = file_for(files, header->program, header->path);
        for (int i = 0; lines[i]; i++)
            keep_line(file, i + 1, lines[i]);
    }
}

static struct error *write_file(const struct file *file, const char *folder)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < file->lines->len; i++)
        g_string_append_printf(text, "%s\n", (const char *)file->lines->pdata[i] ?: "");

    g_autofree char *path = g_build_filename(folder, file->name, NULL);
    return file_write(path, text->str, text->len);
}

struct error *debug_files_write(struct trace *trace, uint32_t first, const char *folder)
{
    SCOPED(files) files = {.suffix = api_sources[trace_api(trace)]->suffixes[0]};
    mark_program(&files, trace, first);
    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        if (*program != first)
            mark_program(&files, trace, *program);
    }
    add_headers(&files, trace);

    FOR_EACH (file, files)
        TRY(write_file(file, folder));
    return NULL;
}

char *debug_files_place(const struct trace *trace, uint32_t first, int line)
{
    SCOPED(files) files = {.suffix = api_sources[trace_api(trace)]->suffixes[0]};
    SCOPED(source) source = program_source(trace, first);
    if (source.text)
        g_free(text_with_places(&files, first, &source));

    const char *path = NULL;
    int number = source_origin(&source, line, &path);
    return g_strdup_printf("%s:%d", file_for(&files, first, path)->name, number);
}
