/*
 * Crash reports for OpenCL, built into an application or a runtime library.
 *
 * Link with `pkg-config --cflags --libs crashtool`, ahead of -lOpenCL, and call crashtool_start()
 * before the first OpenCL call. These functions copy their strings, and any thread may call them.
 */
#ifndef CRASHTOOL_H
#define CRASHTOOL_H

#ifdef __cplusplus
extern "C" {
#endif

#define CRASHTOOL_API __attribute__((visibility("default")))

/* What may be sent to the server. Each level includes those before it. */
enum crashtool_consent {
    CRASHTOOL_CONSENT_NONE,   /* nothing: reports stay on this machine */
    CRASHTOOL_CONSENT_STACK,  /* the fault, backtraces, versions and annotations */
    CRASHTOOL_CONSENT_SOURCE, /* the OpenCL calls and kernel sources */
    CRASHTOOL_CONSENT_DATA    /* buffer contents and scalar values */
};

/*
 * Starts recording and catching faults, and names the application in its reports. Either string may
 * be NULL; 255 bytes of each are kept. It may be called again to change them.
 *
 * Returns 0, or -1 where nothing can be recorded. The program runs on as usual in both cases.
 */
CRASHTOOL_API int crashtool_start(const char *name, const char *version);

/*
 * Adds a fact to any later report, or replaces the one of that name. A NULL value removes it. There
 * is room for 32, and for 255 bytes of each name and value.
 *
 * Returns 0, or -1 where the name is empty or there is no room.
 */
CRASHTOOL_API int crashtool_annotate(const char *name, const char *value);

/*
 * Where reports go: the URL of a `crashtool serve`, and a submit token for it or NULL. The user's
 * CRASHTOOL_SERVER, CRASHTOOL_TOKEN and configuration file overrule these.
 *
 * Returns 0, or -1 where the URL is longer than 2047 bytes or the token longer than 255.
 */
CRASHTOOL_API int crashtool_set_server(const char *url, const char *token);

/*
 * Passes on what the user has agreed to. Until then nothing is sent. The user's CRASHTOOL_CONSENT
 * and configuration file overrule it.
 *
 * Returns 0, or -1 for an unknown level.
 */
CRASHTOOL_API int crashtool_set_consent(enum crashtool_consent consent);

/*
 * Makes a report of the calls so far, as when the program finds a result wrong, and goes on. The
 * reason, which may be NULL, becomes the annotation "reason". A later fault is still reported.
 *
 * Returns 0, or -1 where nothing is recorded or the process has already had a fault.
 */
CRASHTOOL_API int crashtool_report(const char *reason);

#ifdef __cplusplus
}
#endif

#endif
