/*
 * A trace: an ordered list of calls on numbered objects, with the sources and bytes that they need.
 * It is the one value that the handler, the runner, the minimizer and the exports pass along.
 *
 * Platforms and root devices need no maker in the trace: a replay maps them all to its own.
 * A query is kept only where it matters: it was in flight, failed, or was given a bad handle.
 */
#pragma once

#include "core/trace/call.h"
#include "core/trace/stack.h"

/* Inaccessible bytes on each side of a `guarded` object's pages. */
#define GUARD_REACH (256 << 20)
#define GUARD_REACH_TEXT G_STRINGIFY(GUARD_REACH)

struct object {
    uint32_t id; /* from 1; never reused, though the address may be */
    enum object_kind kind;
    uint64_t address; /* in the application; a host region keeps its alignment in a replay */
    uint64_t size;    /* in bytes, of a region or memory object */
    bool guarded;     /* the fault shows only if this memory lies between inaccessible pages */
    char *name;       /* a kernel's function */
};
DECLARE_SHAPE(object)

/* What one #include line of a program stood for when it was built; or a module's source file. */
struct header {
    uint32_t program;
    char *includer; /* the `path` of the header that has the line; NULL for the program itself */
    char *operand;  /* what follows #include, without blanks around it: "a.h", <a.h>, NAME(a.h) */
    char *path;
    GBytes *text;
};

/* Lines of a program's own text that the host took from a file, as when it joins several. */
struct excerpt {
    uint32_t program;
    int first_line; /* in the program's strings, joined */
    int count;
    char *path;
    int line; /* of the first, in that file */
};
DECLARE_SHAPE(excerpt)

/* It is placed by a call's number, so it stays when calls are dropped. */
struct host_change {
    enum host_change_kind kind;
    uint64_t from;       /* the first call that it holds for, on whose thread it is made; 0 for
                            a floating-point mode that the driver starts in */
    uint32_t site;       /* of a fork, as in a call */
    uint32_t float_mode; /* see core/trace/float_mode.h */
    char *name;          /* of a setting */
    char *value;         /* NULL where it is unset */
};
DECLARE_SHAPE(host_change)

struct trace {
    LIST_OF(const struct call *) calls; /* by `began` */
    LIST_OF(struct object) objects;     /* by `id` */
    LIST_OF(struct header) headers;
    LIST_OF(struct excerpt) excerpts; /* each program's by `first_line` */
    LIST_OF(struct stack) sites;
    LIST_OF(struct pair) environment;    /* the driver's settings, from an allowlist */
    LIST_OF(struct host_change) changes; /* by `from` */
    uint64_t calls_before;               /* left out because the trace starts at a checkpoint */
};

struct trace *trace_new(void);
struct trace *trace_copy(const struct trace *trace); /* cheap: calls and bytes are shared */
void trace_free(struct trace *trace);
DEFINE_AUTO(trace)

/* Adds an object with the next id. The pointer lasts until another is added. */
struct object *trace_add_object(struct trace *trace, enum object_kind kind);

/* Takes over the call. One with no `began` gets the next two ticks, and so has ended. */
void trace_add_call(struct trace *trace, struct call *call);

/* Takes over the call and puts it in the place of the one at `index`. */
void trace_replace_call(struct trace *trace, size_t index, struct call *call);

/* The call at `index`, as this trace's own copy, which may be changed. */
struct call *trace_edit_call(struct trace *trace, size_t index);

/* Keeps the calls for which `keep[index]` is true. */
void trace_keep_calls(struct trace *trace, const bool *keep);

/* Drops the objects, headers and excerpts that no call mentions. */
void trace_drop_unused(struct trace *trace);

void trace_drop_changes(struct trace *trace, enum host_change_kind kind);

/* Drops this program's, and those of any program that is gone. */
void trace_drop_excerpts(struct trace *trace, uint32_t program);

void header_clear(struct header *header);

/* These give NULL where there is none. */
struct object *trace_object(const struct trace *trace, uint32_t id);
const struct call *trace_call(const struct trace *trace, uint64_t number);
const struct stack *trace_site(const struct trace *trace, const struct call *call);

/* The last fork, or NULL. */
const struct host_change *trace_fork(const struct trace *trace);

/* The floating-point mode that the driver and all threads start in. */
uint32_t trace_first_float_mode(const struct trace *trace);

/* How many calls began before `number`: the index of the call with that number. */
size_t trace_call_index(const struct trace *trace, uint64_t number);

/* OBJECT_NONE where there is no such object. */
enum object_kind trace_object_kind(const struct trace *trace, uint32_t id);

/* The API of its calls. */
enum api_id trace_api(const struct trace *trace);

/* The API's calls besides queries, with their repeats. */
uint64_t trace_count_calls(const struct trace *trace);
