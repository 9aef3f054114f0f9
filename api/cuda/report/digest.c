#include "api/cuda/report/digest.h"

#include "api/cuda/binary/module_code.h"
#include "api/cuda/table/calls.h"
#include "core/base/digest.h"

char *cuda_compiled_digest(const struct call *module_maker, const struct call *kernel_maker)
{
    if (module_maker->id != CALL_cuModuleLoadData || kernel_maker->id != CALL_cuModuleGetFunction)
        return NULL;

    g_autofree char *symbol = value_text(&kernel_maker->arguments[cuModuleGetFunction_name]);
    g_autofree char *ptx = module_ptx(module_maker);

    g_autofree char *head = g_strconcat(".entry ", symbol ?: "", "(", NULL);
    const char *start = strstr(ptx ?: "", head) ?: head;
    g_autofree char *body = g_strndup(start, (strstr(start, "\n}") ?: strchr(start, '\0')) - start);

    /* Lines move, and the names of labels are counted. */
    g_autoptr(GRegex) incidental =
        g_regex_new("\\.loc\\s.*|//.*|\\$L\\w+:?|\\s", G_REGEX_RAW, 0, NULL);
    g_autofree char *code = g_regex_replace_literal(incidental, body, -1, 0, "", 0, NULL);
    return id_from_text(code);
}
