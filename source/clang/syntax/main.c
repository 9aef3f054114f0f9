/*
 * crashtool-syntax: parses OpenCL C with libclang, one request after another on a socket.
 * It is a process apart because a driver's LLVM cannot share one with another, and because a
 * source that crashes a driver's compiler may crash this one too.
 */
#include <limits.h>
#include <stdio.h>

#include "process/sandbox.h"
#include "source/clang/syntax/nodes.h"

static const char source_name[] = "program.cl";

/* The warnings left on are those of a program gone wrong, not of one that was cut short. */
static const char *const fixed_arguments[] = {
    "-xcl",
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

static CXTranslationUnit parse(CXIndex index, char **options, const char *source)
{
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_arguments); i++)
        g_ptr_array_add(arguments, (char *)fixed_arguments[i]);
    for (char **option = options; *option; option++)
        g_ptr_array_add(arguments, *option);

    struct CXUnsavedFile file = {source_name, source, strlen(source)};
    return clang_parseTranslationUnit(index, source_name, (const char *const *)arguments->pdata,
                                      arguments->len, &file, 1, CXTranslationUnit_None);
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

static bool answer(FILE *replies, CXIndex index, const char *options, const char *source)
{
    g_auto(GStrv) words = g_strsplit(options, "\n", -1);
    CXTranslationUnit unit = parse(index, words, source);

    struct syntax_reply reply = {0};
    struct node_list nodes = {0};
    if (unit && read_diagnostics(unit, &reply.warnings))
        nodes = nodes_of_unit(unit, clang_getFile(unit, source_name), source);
    reply.node_count = nodes.count;

    fwrite(&reply, sizeof reply, 1, replies);
    if (nodes.count > 0)
        fwrite(nodes.items, sizeof *nodes.items, nodes.count, replies);
    bool is_sent = fflush(replies) == 0;

    g_free(nodes.items);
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
        fputs("crashtool-syntax is started by `crashtool minimize`, not by hand\n", stderr);
        return EXIT_FAILURE;
    }

    CXIndex index = clang_createIndex(0, 0);
    struct syntax_request request;
    while (fread(&request, sizeof request, 1, requests) == 1) {
        g_autofree char *options = read_text(requests, request.options_size);
        g_autofree char *source = read_text(requests, request.source_size);
        if (!options || !source || !answer(replies, index, options, source))
            break;
    }

    clang_disposeIndex(index);
    return EXIT_SUCCESS;
}
