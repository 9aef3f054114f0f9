#include "core/base/error.h"

#include <errno.h>

static struct error *error_take(enum error_kind kind, char *message)
{
    struct error *error = g_new(struct error, 1);
    error->kind = kind;
    error->message = message;
    return error;
}

struct error *(error_new)(enum error_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    return error_take(kind, message);
}

struct error *(error_from_errno)(const char *format, ...)
{
    int number = errno;

    va_list arguments;
    va_start(arguments, format);
    g_autofree char *context = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    enum error_kind kind = number == ENOENT ? ERROR_NOT_FOUND : ERROR_FAILED;
    return error_new(kind, "%s: %s", context, g_strerror(number));
}

struct error *(error_from_glib)(GError *failure)
{
    struct error *error = error_take(ERROR_FAILED, g_strdup(failure->message));
    g_error_free(failure);
    return error;
}

struct error *error_wrap(struct error *error, const char *format, ...)
{
    if (!error)
        return NULL;

    va_list arguments;
    va_start(arguments, format);
    g_autofree char *context = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *cause = error->message;
    error->message = g_strconcat(context, ": ", cause, NULL);
    return error;
}

void error_free(struct error *error)
{
    if (!error)
        return;

    g_free(error->message);
    g_free(error);
}
