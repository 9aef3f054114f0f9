/* Tells a kernel's fault from the failure of commands that the application has cancelled. */
#pragma once

#include "api/opencl/capture/driver.h"

/* Before the application gives a user event this state. */
void device_faults_note_user_event(cl_int state);

/* See `is_device_fault` in collector/recorder/capture.h. */
bool device_faults_is_one(const struct journal_record *record, bool waited);

/* For the state with which a driver calls the application back. A fault is reported. */
void device_faults_check_state(cl_int state);

/* Keeps what the GPU runtimes that are loaded print from now on, as they do before they abort. */
void device_faults_listen(void);
