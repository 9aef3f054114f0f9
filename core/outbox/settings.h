/* Where reports go and how much of them may. Unset strings are NULL. */
#pragma once

#include "core/base/shape.h"

/* Each level includes those before it. */
enum consent {
    CONSENT_UNSET, /* nobody has said; nothing is sent */
    CONSENT_NONE,
    CONSENT_STACK,
    CONSENT_SOURCE,
    CONSENT_DATA,
};

extern const char *const consent_names[];

/* Whether the user lets http:// carry a token and reports beyond this machine. */
enum http_permission {
    HTTP_UNSET,
    HTTP_REFUSED,
    HTTP_ALLOWED,
};

struct upload_settings {
    char *server; /* a URL without a closing slash */
    char *token;
    enum consent consent;
    char *proxy;   /* else libcurl reads https_proxy and its kin */
    char *ca_file; /* else the system's certificates */
    enum http_permission http;
};
DECLARE_SHAPE(upload_settings)

/* Sets one by its name in the configuration file. NULL and "" change nothing. */
MUST_CHECK struct error *upload_settings_set(struct upload_settings *settings, const char *name,
                                             const char *value);

/* Fills what `settings` lacks from `weaker`. A token and `http` hold for their own server alone. */
void upload_settings_fill(struct upload_settings *settings, const struct upload_settings *weaker);

/* Fills what `settings` lacks from the environment, the user's file and the system's, in turn. */
MUST_CHECK struct error *upload_settings_fill_from_user(struct upload_settings *settings);

/* The user's configuration file, which may not exist. The caller frees the path. */
char *upload_settings_path(void);
