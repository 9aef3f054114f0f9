/* Where crashtool keeps its data and finds its own parts. The caller frees each path. */
#pragma once

/* $CRASHTOOL_HOME, or $XDG_DATA_HOME/crashtool, as an absolute path. It may not exist yet. */
char *path_of_home(void);
char *path_in_home(const char *name);

/* The folder where the handler leaves report files, named ID.crash, for the tool to store. */
char *path_of_spool(void);

/* A file of this build or installation, such as "lib/libcrashtool.so" or "bin/crashtool". */
char *path_of_part(const char *relative);

/* The executable crashtool-NAME: "handler", "sender", "worker", "inspector" or "syntax". */
char *path_of_helper(const char *name);

/* What follows the last slash, inside `path`; "" for NULL. */
const char *path_last_name(const char *path);
