/*
 * crashtool-syntax: parses source with libclang, one request after another on a socket.
 * It is a process apart because a driver's LLVM cannot share one with another, and because a
 * source that crashes a driver's compiler may crash this one too.
 */
#include <limits.h>
#include <stdio.h>

#include "process/sandbox.h"
#include "source/clang/messages.h"
#include "source/clang/syntax/functions.h"
#include "source/clang/syntax/nodes.h"

static const char source_name[] = "program.cl";
static const char macros_name[] = "/device-macros.h";

/* The warnings left on are those of a program gone wrong, not of one that was cut short. */
static const char *const fixed_arguments[] = {
    "-include",
    macros_name,
    "-nostdlibinc",
    "-fno-spell-checking",
    "-ferror-limit=1",
    "-Wuninitialized",
    "-Wno-unused",
    "-Wno-empty-body",
    "-Wno-parentheses",
    "-Wno-literal-conversion",
    "-Wno-constant-logical-operand",
    "-Wno-tautological-compare",
};

struct request {
    enum syntax_question question;
    const char *arguments;
    const char *macros;
    const char *source;
};

static struct string_list included_headers(const char *source)
{
    g_autoptr(GRegex) include =
        g_regex_new("#[ \\t]*include[ \\t]*<([\\w./]+)>", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    struct string_list paths = {0};
    for (g_regex_match(include, source, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        string_list_add(&paths, EMPTY_HEADERS "/%s", name);
    }
    return paths;
}

static CXTranslationUnit parse(CXIndex index, const struct request *request)
{
    g_auto(GStrv) options = g_strsplit(request->arguments, "\n", -1);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_arguments); i++)
        g_ptr_array_add(arguments, (char *)fixed_arguments[i]);
    for (char **option = options; *option; option++)
        g_ptr_array_add(arguments, *option);

    SCOPED(string_list) headers = included_headers(request->source);
    g_autofree struct CXUnsavedFile *files = g_new(struct CXUnsavedFile, 2 + headers.count);
    files[0] = (struct CXUnsavedFile){source_name, request->source, strlen(request->source)};
    files[1] = (struct CXUnsavedFile){macros_name, request->macros, strlen(request->macros)};
    for (size_t i = 0; i < headers.count; i++)
        files[2 + i] = (struct CXUnsavedFile){headers.items[i], "", 0};

    unsigned flags =
        request->question == ASK_FACTS ? CXTranslationUnit_DetailedPreprocessingRecord : 0;
    return clang_parseTranslationUnit(index, source_name, (const char *const *)arguments->pdata,
                                      arguments->len, files, 2 + headers.count, flags);
}

static bool read_diagnostics(CXTranslationUnit unit, uint64_t *warnings)
{
    bool is_valid = true;
    for (unsigned i = 0; i < clang_getNumDiagnostics(unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit, i);
        CXString name = clang_getDiagnosticOption(diagnostic, NULL);

        is_valid &= clang_getDiagnosticSeverity(diagnostic) < CXDiagnostic_Error;
        *warnings |= 1ULL << g_str_hash(clang_getCString(name)) % (sizeof *warnings * CHAR_BIT);

        clang_disposeString(name);
        clang_disposeDiagnostic(diagnostic);
    }
    return is_valid;
}

static void append_answer(GString *out, CXTranslationUnit unit, const struct request *request)
{
    CXFile file = clang_getFile(unit, source_name);
    if (request->question == ASK_NODES) {
        struct node_list nodes = nodes_of_unit(unit, file, request->source);
        g_string_append_len(out, (char *)nodes.items, (gssize)(nodes.count * sizeof *nodes.items));
        g_free(nodes.items);
        return;
    }

    SCOPED(source_facts) facts = facts_of_unit(unit, file, request->source);
    AUTO_JSON json = shape_to_json(&source_facts_shape, &facts, SET_FIELDS);
    json_append(out, json);
}

static bool answer(FILE *replies, CXIndex index, const struct request *request)
{
    struct syntax_reply reply = {0};
    g_autoptr(GString) out = g_string_new(NULL);
    CXTranslationUnit unit = parse(index, request);
    if (unit && read_diagnostics(unit, &reply.warnings))
        append_answer(out, unit, request);
    reply.size = out->len;

    fwrite(&reply, sizeof reply, 1, replies);
    fwrite(out->str, 1, out->len, replies);
    bool is_sent = fflush(replies) == 0;

    clang_disposeTranslationUnit(unit);
    return is_sent;
}

static char *read_text(FILE *requests, size_t size)
{
    g_autofree char *text = g_malloc0(size + 1);
    return fread(text, 1, size, requests) == size ? g_steal_pointer(&text) : NULL;
}

int main(void)
{
    FILE *requests = fdopen(FIRST_PASSED_DESCRIPTOR, "r");
    FILE *replies = fdopen(FIRST_PASSED_DESCRIPTOR, "w");
    if (!requests || !replies) {
        fputs("crashtool-syntax is started by crashtool, not by hand\n", stderr);
        return EXIT_FAILURE;
    }

    CXIndex index = clang_createIndex(0, 0);
    struct syntax_request request;
    while (fread(&request, sizeof request, 1, requests) == 1) {
        g_autofree char *arguments = read_text(requests, request.arguments_size);
        g_autofree char *macros = read_text(requests, request.macros_size);
        g_autofree char *source = read_text(requests, request.source_size);
        if (!arguments || !macros || !source ||
            !answer(replies, index, &(struct request){request.question, arguments, macros, source}))
            break;
    }

    clang_disposeIndex(index);
    return EXIT_SUCCESS;
}
