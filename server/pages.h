/* The files of web-static/, which scripts/embed-pages turns into this table at build time. */
#pragma once

struct page {
    const char *name; /* below web-static/ */
    const char *start;
    const char *end;
};

/* A row without a name ends them. */
extern const struct page pages[];
