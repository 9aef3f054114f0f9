#include <fcntl.h>
#include <unistd.h>

#include "cli/output.h"
#include "cli/verb.h"
#include "core/base/files.h"
#include "triage/intake/paste.h"
#include "triage/intake/pruning.h"

static char *executable;

static const GOptionEntry options[] = {
    OPTION_TEXT("executable", 0, &executable, "FILE",
                "a core file's program, if it is not where it ran"),
    OPTIONS_END,
};

static struct error *import_file(struct db *db, const char *path, struct imported *imported)
{
    if (strcmp(path, "-") == 0) {
        if (isatty(STDIN_FILENO))
            print_notice("paste the text, then press Ctrl-D on a line of its own");
        return error_wrap(paste_store_from(db, STDIN_FILENO, executable, imported),
                          "standard input");
    }

    AUTO_FD file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return error_from_errno("cannot open %s", path);
    return error_wrap(paste_store_from(db, file, executable, imported), "%s", path);
}

static void print_imported(const struct imported *imported, bool as_json)
{
    if (as_json) {
        AUTO_JSON json = shape_to_json(&imported_shape, imported, EVERY_FIELD);
        print_json(json_incref(json_object_get(json, "reports")));
        return;
    }

    SCOPED(table) table = table_new("ID\tBUCKET\tSTORED\tTITLE");
    FOR_EACH (report, imported->reports) {
        table_add(&table, "%s", report->id);
        table_add(&table, "%s", report->bucket);
        table_add(&table, "%s", report->is_new ? "now" : "before");
        table_add(&table, "%s", report->title);
    }
    if (imported->reports.count)
        table_print(&table, "");
}

static struct error *run_import(struct invocation *invocation)
{
    if (executable && access(executable, R_OK) != 0)
        return error_from_errno("cannot open %s", executable);
    TRY(invocation_open_db(invocation));

    char *standard_input[] = {"-", NULL};
    SCOPED(imported) imported = {0};
    for (char **path = invocation->count ? invocation->arguments : standard_input; *path; path++) {
        AUTO(error) error = import_file(invocation->db, *path, &imported);
        if (error) {
            print_notice("%s", error->message);
            invocation->exit_status = EXIT_FAILURE;
        }
    }

    AUTO(error) unpruned = home_keep_within_limit(invocation->db);
    if (unpruned)
        print_notice("%s", unpruned->message);

    print_imported(&imported, invocation->json);
    return NULL;
}

const struct verb verb_import = {
    .name = "import",
    .arguments = "[FILE...]",
    .summary = "store a report file, a core file, or the crashes in a pasted backtrace or mail",
    .details =
        "Reads what debuggers, sanitizers, GPU runtimes, shells, the journal, Open MPI,\n"
        "Python, Java, Rust and macOS print: bare, quoted or wrapped, or in an .eml or mbox\n"
        "file. A core file, also a GPU's, may be compressed with zstd, lz4, xz or gzip.\n"
        "With no FILE, or for -, it reads standard input. A file that is refused makes the\n"
        "exit status 1; the others are still stored.",
    .example = "crashtool import backtrace.txt",
    .options = options,
    .most_arguments = ANY_NUMBER,
    .has_json = true,
    .run = run_import,
};
