/* The functions of crashtool.h. What they are given goes into the journal, for the handler. */
#include <pthread.h>

#include "collector/recorder/calls/start.h"
#include "collector/recorder/capture.h"
#include "collector/recorder/crash/crash.h"
#include "collector/recorder/crashtool.h"

#define COPY(field, text) text_copy(field, sizeof(field), text)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* NULL where there is no journal; else the lock is held. */
static struct crash_application *lock_application(void)
{
    struct crash_application *application = recorder_journal() ? &watched.application : NULL;
    if (application)
        pthread_mutex_lock(&lock);
    return application;
}

static int unlock_application(int result)
{
    recorder_journal()->crash.application = watched.application;
    pthread_mutex_unlock(&lock);
    return result;
}

int crashtool_start(const char *name, const char *version)
{
    struct crash_application *application = lock_application();
    if (!application)
        return -1;

    /* An application that links the loader itself finds that before us. */
    for (int api = 0; api < API_ID_COUNT; api++)
        api_captures[api]->install();

    COPY(application->name, name);
    COPY(application->version, version);
    return unlock_application(0);
}

static struct crash_annotation *find_annotation(struct crash_application *application,
                                                const char *name)
{
    for (int i = 0; i < CRASH_ANNOTATION_COUNT; i++) {
        if (strncmp(application->annotations[i].name, name, CRASH_TEXT_SIZE - 1) == 0)
            return &application->annotations[i];
    }
    return NULL;
}

int crashtool_annotate(const char *name, const char *value)
{
    struct crash_application *application = name && *name ? lock_application() : NULL;
    if (!application)
        return -1;

    struct crash_annotation *annotation = find_annotation(application, name);
    if (!annotation)
        annotation = find_annotation(application, "");
    if (!annotation)
        return unlock_application(value ? -1 : 0);

    COPY(annotation->value, value);
    COPY(annotation->name, value ? name : NULL);
    return unlock_application(0);
}

int crashtool_set_server(const char *url, const char *token)
{
    if ((url && strlen(url) >= CRASH_LONG_TEXT_SIZE) || (token && strlen(token) >= CRASH_TEXT_SIZE))
        return -1;
    struct crash_application *application = lock_application();
    if (!application)
        return -1;

    COPY(application->server, url);
    COPY(application->token, token);
    return unlock_application(0);
}

int crashtool_set_consent(enum crashtool_consent consent)
{
    static const char *const names[] = {"none", "stack", "source", "data"};
    bool is_known = (unsigned)consent < sizeof names / sizeof *names;
    struct crash_application *application = is_known ? lock_application() : NULL;
    if (!application)
        return -1;

    COPY(application->consent, names[consent]);
    return unlock_application(0);
}

int crashtool_report(const char *reason)
{
    return recorder_journal() && crash_report_request(reason) ? 0 : -1;
}
