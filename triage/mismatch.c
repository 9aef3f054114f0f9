#include "triage/mismatch.h"

#include "db/findings.h"
#include "db/reports.h"
#include "diagnosis/diagnose.h"
#include "triage/device_table.h"

static bool gave_value(const struct report *report, const struct device *device)
{
    FOR_EACH (value, report->fault.mismatch.values) {
        if (strcmp(value->device, device->name) == 0)
            return true;
    }
    return false;
}

struct error *triage_store_mismatch(struct db *db, const struct report *mismatch,
                                    const struct compare_request *request,
                                    struct diagnosis *diagnosis)
{
    TRY(db_add_report(db, mismatch, NULL));

    struct replay_plan plan = {mismatch, .options = replay_options_for(mismatch)};
    SCOPED(replay_table) replays = {0};
    SCOPED(device_list) devices = {0};
    request->listener("looking for the cause");
    FOR_EACH (device, request->devices->devices) {
        if (!gave_value(mismatch, device))
            continue;

        TRY(device_table_add(db, &plan, device, 0, &replays));
        *list_add(&devices.devices) = device_copy(device);
    }
    if (request->checker && !devices_checker(&devices))
        *list_add(&devices.devices) = device_copy(request->checker);

    *diagnosis = diagnose(&(struct diagnosis_request){mismatch, &replays, .devices = &devices});
    return db_save_diagnosis(db, mismatch->id, diagnosis);
}
