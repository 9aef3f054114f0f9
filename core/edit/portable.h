/* Rewrites the few calls that mean something only on the machine that made them. */
#pragma once

#include "core/model/model.h"

/*
 * A copy for replays and exports. All root devices are one, a program is one string with its
 * headers inlined, kernels are made by name, and only the allowed settings are left. Calls keep
 * their numbers, so those that come from one call share its number; objects keep their ids.
 *
 * Adds to `left_out` the names of some of the things that no other machine can do.
 */
struct trace *trace_make_portable(const struct trace *trace, struct string_list *left_out);

/* ---- For each API */

struct porting {
    const struct trace *original;
    struct trace *trace; /* has all objects, and the calls so far */
    struct string_list *left_out;
    struct model *model; /* of the original; see porting_model() */
};

/* Adds the calls that stand for this one. False where it can stay as it is. */
typedef bool api_porter(struct porting *porting, const struct call *call);
extern api_porter *const api_porters[API_ID_COUNT];

/* Adds a call with the place and result of `like`, and its arguments that have the same names. */
struct call *porting_add(struct porting *porting, const struct call *like, call_id id);

void porting_leave_out(struct porting *porting, const char *name);

/* Few traces need it, so it is built at the first use. */
const struct model *porting_model(struct porting *porting);
