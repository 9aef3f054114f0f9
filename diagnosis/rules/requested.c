/* The report was asked for, and no rule found anything in it. */
#include "diagnosis/rules/rules.h"

bool rule_requested(struct diagnosis_context *context)
{
    if (context->fault->kind != FAULT_REQUESTED)
        return false;

    const char *id = context->report->id;
    return conclude(context, BLAMES_NOBODY,
                    "The report was asked for, and shows no fault; `crashtool check %s` looks for "
                    "overruns and races in it, and `crashtool compare %s` for wrong results.",
                    id, id);
}
