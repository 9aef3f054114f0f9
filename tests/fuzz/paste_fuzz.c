/* Pasted text and mail. */
#include "core/base/files.h"
#include "import/import.h"
#include "tests/fuzz/fuzz.h"

#define MAIL_HEADERS                                                                               \
    "From a@b Fri Dec 25\nFrom: a@b\nSubject: crash\nMIME-Version: 1.0\n"                          \
    "Content-Type: text/plain\nContent-Transfer-Encoding: quoted-printable\n\n"

enum {
    LONGEST_SEED = 6000
};

void write_seeds(void)
{
    g_auto(GStrv) paths = NULL;
    g_assert_null(folder_list("tests/fixtures/traces", ".txt", &paths));

    for (char **path = paths; *path; path++) {
        g_autoptr(GBytes) text = NULL;
        g_assert_null(file_read(*path, SIZE_MAX, &text));

        g_autofree char *bare = g_strndup(g_bytes_get_data(text, NULL), LONGEST_SEED);
        g_autofree char *mail = g_strconcat(MAIL_HEADERS, bare, NULL);
        add_seed(bare, strlen(bare));
        add_seed(mail, strlen(mail));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) text = g_bytes_new_static(data, size);
    SCOPED(report_list) reports = {0};
    error_free(import_text(text, &reports));

    FOR_EACH (report, reports)
        use_report(*report);
    return 0;
}
