/* Redirects the calls that loaded libraries make to functions of others. */
#pragma once

/* A list of them ends with a null name. */
struct import {
    const char *name;
    void *replacement;
};

/* The path of a loaded library whose file name starts so, or NULL. */
const char *imports_find_library(const char *prefix);

/* In the one library that the address lies in. */
void imports_replace_in(const void *address, const struct import *imports);

/* In the program and in every library that is linked to the one at `path`. */
void imports_replace_in_users(const char *path, const struct import *imports);

/* In every library whose file name starts so. */
void imports_replace_in_named(const char *prefix, const struct import *imports);
