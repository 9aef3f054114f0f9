#include "export/format/format.h"

void exported_clear(struct exported *exported)
{
    g_bytes_unref(exported->contents);
    side_files_clear(&exported->beside);
    g_free(exported->verdict);
    *exported = (struct exported){0};
}
