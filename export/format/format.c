#include "export/format/format.h"

void exported_clear(struct exported *exported)
{
    g_bytes_unref(exported->contents);
    g_bytes_unref(exported->data);
    g_free(exported->data_name);
    g_free(exported->verdict);
    *exported = (struct exported){0};
}
