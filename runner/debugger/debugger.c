#include "runner/debugger/debugger.h"

#include "core/base/definitions.h"
#include "core/base/files.h"
#include "core/base/scratch.h"
#include "core/edit/ranges.h"
#include "runner/outcome.h"
#include "runner/result/result.h"
#include "runner/script/translate.h"
#include "runner/source_target.h"
#include "runner/worker_job.h"
#include "source/clang/reader.h"

#define SOURCE_NAME "program%u.cl"

static const char gdb_settings[] = "set pagination off\n"
                                   "set confirm off\n"
                                   "set startup-with-shell off\n"
                                   "set breakpoint pending on\n"
                                   "set print thread-events off\n"
                                   "set print inferior-events off\n"
                                   "set auto-load python-scripts off\n"
                                   "handle SIGFPE nostop noprint pass\n"
                                   "handle SIGALRM stop print nopass\n"
                                   "handle SIGUSR2 stop print nopass\n";

/* Selects the innermost frame that has kernel source; for a hang, on whichever thread has one. */
static const char gdb_show_kernel[] =
    "python\n"
    "def kernel_frame(thread):\n"
    "    thread.switch()\n"
    "    frame = gdb.newest_frame()\n"
    "    while frame:\n"
    "        symtab = frame.find_sal().symtab\n"
    "        if symtab and symtab.filename.endswith('.cl'):\n"
    "            return frame\n"
    "        frame = frame.older()\n"
    "\n"
    "def show_stop(any_thread):\n"
    "    stopped = gdb.selected_thread()\n"
    "    if not stopped:\n"
    "        return\n"
    "    for thread in [stopped, *(stopped.inferior.threads() if any_thread else [])]:\n"
    "        frame = kernel_frame(thread)\n"
    "        if frame:\n"
    "            frame.select()\n"
    "            gdb.execute('frame')\n"
    "            gdb.execute('list')\n"
    "            return\n"
    "    stopped.switch()\n"
    "    gdb.execute('backtrace 16')\n"
    "end\n";

/* ---- Planning */

static struct error *try_build(struct debug_plan *plan, bool *suits)
{
    SCOPED(replay_result) result = {0};
    TRY(replay_once(plan->trace, plan->device, &plan->options, &result));
    *suits = replay_outcome(plan->report, plan->trace, &result, NULL) == OUTCOME_REPRODUCED;
    if (*suits && result.fault.place == PLACE_KERNEL && result.fault.call_number)
        plan->launch = result.fault.call_number;

    /* To stop at a kernel's entry, it need only build. */
    *suits |= plan->breaks_at_entry && result.ending != ENDING_BUILD_FAILED;
    return NULL;
}

static char *caveat_on_groups(const struct debug_plan *plan)
{
    const struct call *launch = trace_call(plan->trace, plan->launch);
    const struct value *local = launch ? call_value(launch, MEANS_GROUP) : NULL;
    bool is_single = local && local->list.count > 0;
    for (size_t i = 0; is_single && i < local->list.count; i++)
        is_single = local->list.items[i].number == 1;

    if (is_single || g_strcmp0(driver_name(&plan->device->info), "PoCL") != 0)
        return NULL;
    return g_strdup("PoCL shows this kernel's arguments among `info locals`, and each variable as "
                    "an array over the work-group: NAME[z][y][x]");
}

/*
 * PoCL shows a debugger each variable as an array over the work-group, unless the group is one
 * work-item. A kernel that never asks about its group computes the same in groups of one.
 */
static struct trace *trace_with_groups_of_one(const struct debug_plan *plan,
                                              const struct trace *trace)
{
    AUTO(model) model = model_new(trace);
    SCOPED(source_target) target = source_target_for(plan->device, NULL, plan->report->trusted);
    AUTO(source_reader) reader = compiling_reader_new(model, &target);

    struct trace *copy = trace_copy(trace);
    for (size_t i = 0; i < trace->calls.count; i++) {
        const struct call *call = trace->calls.items[i];
        if (call_has(call, EFFECT_LAUNCH) && call->status == 0 &&
            !kernel_uses(reader, call_value(call, MEANS_KERNEL)->object))
            launch_set_group_of_one(trace_edit_call(copy, i));
    }
    return copy;
}

static struct error *choose_build(struct debug_plan *plan, const struct trace *trace)
{
    static const struct {
        bool unoptimized;
        bool ungroups;
        const char *caveat;
    } builds[] = {
        {true, true, NULL},
        {true, false, NULL},
        {false, false, "the fault needs an optimized build, so some values will be missing"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(builds); i++) {
        trace_free(plan->trace);
        plan->trace =
            builds[i].ungroups ? trace_with_groups_of_one(plan, trace) : trace_copy(trace);
        plan->options.debug_info = true;
        plan->options.unoptimized = builds[i].unoptimized;

        bool suits = false;
        TRY(try_build(plan, &suits));
        if (suits) {
            plan->caveat = builds[i].caveat ? g_strdup(builds[i].caveat) : caveat_on_groups(plan);
            return NULL;
        }
    }

    plan->options.debug_info = false;
    plan->options.one_thread = false;
    plan->caveat = g_strdup_printf("on %s the fault does not show with debug information, so there "
                                   "will be no kernel source; try --break",
                                   plan->device->name);
    return NULL;
}

static bool runs_native_kernels(const struct device_info *device)
{
    return g_strcmp0(device->type, "cpu") == 0 &&
           !device_is_checker(&(struct device){.info = *device});
}

struct error *debugger_choose_device(const char *name, const struct report *report,
                                     struct device *device)
{
    bool suits = report->fault.place != PLACE_KERNEL || runs_native_kernels(&report->device);
    return device_choose(name, suits ? &report->device : NULL, device);
}

static struct error *check_device(const struct device *device)
{
    if (!runs_native_kernels(&device->info))
        return error_new(ERROR_USAGE,
                         "gdb cannot see into the kernels of %s; choose a CPU driver with --device",
                         device->name);
    return NULL;
}

struct error *debug_plan_make(const struct report *report, const struct trace *trace,
                              const struct device *device, bool breaks_at_entry,
                              struct debug_plan *made)
{
    const struct fault *fault = &report->fault;
    const struct call *call = trace_call(trace, fault->call_number);
    SCOPED(debug_plan) plan = {
        .report = report,
        .trace = trace_copy(trace),
        .device = device,
        .options = replay_options_for(report),
        .breaks_at_entry = breaks_at_entry,
        .launch = call && call_has(call, EFFECT_LAUNCH) ? call->began : 0,
    };

    g_autofree char *gdb = g_find_program_in_path("gdb");
    if (!gdb)
        return error_new(ERROR_NOT_FOUND, "cannot find gdb; install it");

    bool is_in_kernel = fault->place == PLACE_KERNEL || fault->place == PLACE_HEAP ||
                        (fault->kind == FAULT_HANG && fault->kernel);
    if (is_in_kernel || breaks_at_entry) {
        TRY(check_device(device));
        /* With one thread, stepping stays in one work-group. */
        plan.options.one_thread = true;
        plan.options.finish_from = breaks_at_entry ? fault->earliest_call_number : 0;
        TRY(choose_build(&plan, trace));
    }

    if (breaks_at_entry && !trace_call(trace, plan.launch))
        return error_new(ERROR_NOT_FOUND,
                         "--break needs a fault that belongs to a kernel's launch");
    if (fault->kind == FAULT_HANG && !plan.caveat && !breaks_at_entry)
        plan.caveat = g_strdup_printf("gdb stops once the replay has hung for a while in %s",
                                      fault->call ?: "a call");
    if (fault->place == PLACE_APPLICATION && !plan.caveat)
        plan.caveat = g_strdup_printf("the crash lies outside %s, so the replay will not stop",
                                      api_models[trace_api(trace)]->name);
    if (breaks_at_entry || fault_is_failed_call(fault))
        plan.options.pause_at = breaks_at_entry ? plan.launch : fault->call_number;

    *made = TAKE(plan);
    return NULL;
}

void debug_plan_clear(struct debug_plan *plan)
{
    g_clear_pointer(&plan->trace, trace_free);
    g_clear_pointer(&plan->caveat, g_free);
}

/* ---- Running */

/* Drivers compile from files that they then remove, so each source names a file of ours. */
static struct error *write_sources(struct trace *trace, const char *folder)
{
    SCOPED(program_list) programs = trace_source_programs(trace);
    FOR_EACH (program, programs) {
        SCOPED(source) source = program_source(trace, *program);
        if (!source.text)
            continue;

        g_autofree char *name = g_strdup_printf(SOURCE_NAME, *program);
        g_autofree char *path = g_build_filename(folder, name, NULL);
        TRY(file_write(path, source.text, strlen(source.text)));

        g_autofree char *named =
            g_strdup_printf("#line 1 \"%s\"" LINE_KEPT "%s", name, source.text);
        program_set_source(trace, *program, named);
    }
    return NULL;
}

/* On the line of its name, a driver's own wrapper may not have loaded the arguments yet. */
static int first_line_of_body(const char *source, const char *name)
{
    SCOPED(token_list) tokens = tokenize(source ?: "");
    struct definition_tokens definition;
    if (!name || !definition_find(&tokens, name, &definition) ||
        definition.body + 1 >= tokens.count)
        return 1;
    return tokens.items[definition.body + 1].line;
}

/* Of a report, only numbers go into gdb's commands. */
static void add_entry_breakpoint(const struct debug_plan *plan, GString *commands)
{
    SCOPED(launch) launch = {0};
    AUTO(model) model = model_new(plan->trace);
    model_launch(model, trace_call(plan->trace, plan->launch), &launch);
    uint32_t unit = model_defining_unit(model, launch.program, launch.name);
    SCOPED(source) source = program_source(plan->trace, unit);

    g_string_append_printf(commands,
                           "catch signal SIGUSR2\n"
                           "commands\n"
                           "silent\n"
                           "tbreak " SOURCE_NAME ":%d\n"
                           "continue\n"
                           "end\n",
                           unit, first_line_of_body(source.text, launch.name));
}

static struct error *add_gdb_command(const struct debug_plan *plan, char *const *arguments,
                                     struct sandbox_job *job)
{
    g_autoptr(GString) commands = g_string_new(gdb_settings);
    if (plan->breaks_at_entry)
        add_entry_breakpoint(plan, commands);
    g_string_append(commands, gdb_show_kernel);

    g_autofree char *path = g_build_filename(job->folder, "commands.gdb", NULL);
    TRY(file_write(path, commands->str, commands->len));

    SCOPED(string_list) worker = TAKE(job->command);
    const char *show =
        plan->options.expects_hang ? "python show_stop(True)" : "python show_stop(False)";
    g_autofree char *run =
        g_strdup_printf("run %s %s %s", worker.items[1], worker.items[2], worker.items[3]);
    const char *words[] = {"gdb", "-q", worker.items[0], "-x", path, "-ex", run, "-ex", show};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        string_list_add(&job->command, "%s", words[i]);
    for (char *const *argument = arguments; *argument; argument++)
        string_list_add(&job->command, "%s", *argument);

    const char *inherited[] = {"TERM", "LANG", "LC_ALL", "DEBUGINFOD_URLS"};
    for (size_t i = 0; i < G_N_ELEMENTS(inherited); i++) {
        if (g_getenv(inherited[i]))
            string_list_add(&job->environment, "%s=%s", inherited[i], g_getenv(inherited[i]));
    }
    return NULL;
}

static struct error *write_script(const struct debug_plan *plan, const char *folder,
                                  const struct worker_files *files)
{
    AUTO(trace) trace = trace_copy(plan->trace);
    if (plan->options.debug_info)
        TRY(write_sources(trace, folder));

    SCOPED(script_builder) builder = {0};
    TRY(script_translate(trace, plan->device, &plan->options, files->script, &builder));
    if (builder.lacking)
        return error_new(ERROR_FAILED, "cannot replay on %s: %s", plan->device->name,
                         builder.lacking);
    return worker_files_reset(files, &builder.script.header);
}

struct error *debugger_run(const struct debug_plan *plan, char *const *arguments, int *exit_status)
{
    AUTO(scratch) scratch = NULL;
    TRY(scratch_new(&scratch));
    SCOPED(worker_files) files = {-1, -1, -1};
    TRY(worker_files_open(&files));
    TRY(write_script(plan, scratch->path, &files));

    const int descriptors[] = {files.script, files.progress};
    SCOPED(sandbox_job) job = {
        .folder = scratch->path,
        .descriptors = descriptors,
        .descriptor_count = G_N_ELEMENTS(descriptors),
        .interactive = true,
    };
    TRY(worker_prepare_job("debug", plan->trace, plan->device, &plan->options, &job));
    TRY(add_gdb_command(plan, arguments, &job));

    SCOPED(sandbox_result) result = {0};
    TRY(sandbox_run(&job, &result));
    *exit_status = result.signal ? SIGNAL_STATUS_BASE + result.signal : result.status;
    return NULL;
}
