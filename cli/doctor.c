#include "triage/doctor.h"

#include "cli/output.h"
#include "cli/verb.h"

static void print_checkup(const struct checkup *checkup)
{
    FOR_EACH (check, checkup->checks) {
        print_line("%-8s %-9s %s", health_names[check->health], check->name, check->finding);
        if (check->remedy)
            print_line("%-18s To mend it: %s.", "", check->remedy);
    }
}

static struct error *run_doctor(struct invocation *invocation)
{
    SCOPED(checkup) checkup = doctor_examine();
    FOR_EACH (check, checkup.checks) {
        if (check->health == HEALTH_FAILED)
            invocation->exit_status = EXIT_FAILURE;
    }

    if (invocation->json)
        print_json(shape_list_to_json(&checkup_item_shape, &checkup.checks, EVERY_FIELD));
    else
        print_checkup(&checkup);
    return NULL;
}

const struct verb verb_doctor = {
    .name = "doctor",
    .summary = "check the loader, the drivers, ptrace and the sandbox",
    .details = "It says how to mend what is lacking, and exits with 1 where a check failed.",
    .example = "crashtool doctor",
    .has_json = true,
    .run = run_doctor,
};
