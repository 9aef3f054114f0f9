#include "runner/debugger/debugger.h"

#include "core/base/definitions.h"
#include "core/base/files.h"
#include "core/base/scratch.h"
#include "core/edit/ranges.h"
#include "runner/apis/checker.h"
#include "runner/apis/replay.h"
#include "runner/debugger/source_files.h"
#include "runner/outcome.h"
#include "runner/result/result.h"
#include "runner/script/translate.h"
#include "runner/source_target.h"
#include "runner/worker_job.h"
#include "source/clang/reader.h"

/* Apart from the folder in which gdb starts, where a stranger's file might pass for a script. */
#define SOURCE_FOLDER "source"

static const char gdb_settings[] = "set pagination off\n"
                                   "set confirm off\n"
                                   "set startup-with-shell off\n"
                                   "set breakpoint pending on\n"
                                   "set print thread-events off\n"
                                   "set print inferior-events off\n"
                                   "directory " SOURCE_FOLDER "\n"
                                   "handle SIGFPE nostop noprint pass\n"
                                   "handle SIGALRM stop print nopass\n"
                                   "handle SIGUSR2 stop print nopass\n";

/*
 * Selects the innermost frame that has kernel source; for a hang, on whichever thread has one. A
 * load that a compiler has merged with its use has the line of that use, and a hang stops anywhere.
 */
static const char gdb_show_kernel[] =
    "set auto-load python-scripts off\n"
    "python\n"
    "import os\n"
    "def kernel_frame(thread):\n"
    "    thread.switch()\n"
    "    frame = gdb.newest_frame()\n"
    "    while frame:\n"
    "        symtab = frame.find_sal().symtab\n"
    "        if symtab and (symtab.filename.endswith('.cl') or\n"
    "                       os.path.basename(symtab.filename) in os.listdir('" SOURCE_FOLDER
    "')):\n"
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
    "\n"
    "def show_place(place):\n"
    "    stop = gdb.selected_frame().find_sal() if gdb.selected_thread() else None\n"
    "    if stop and stop.symtab and place != "
    "f'{os.path.basename(stop.symtab.filename)}:{stop.line}':\n"
    "        print(f'Triage found the fault at {place}')\n"
    "        gdb.execute('list ' + place)\n"
    "end\n";

/* ---- Planning */

static const struct kernel_debugger *debugger_of(const struct device *device)
{
    return api_replays[device->api]->debugger(device);
}

static struct error *try_build(struct debug_plan *plan, bool *suits)
{
    SCOPED(replay_result) result = {0};
    TRY(replay_once(plan->trace, plan->device, &plan->options, &result));
    *suits = replay_outcome(plan->report, plan->trace, &result, NULL) == OUTCOME_REPRODUCED;
    if (*suits && result.fault.place == PLACE_KERNEL && result.fault.call_number && !plan->kernel)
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
        plan->trace = builds[i].ungroups && !debugger_of(plan->device)->entry_command
                          ? trace_with_groups_of_one(plan, trace)
                          : trace_copy(trace);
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

static bool is_installed(const struct kernel_debugger *debugger)
{
    g_autofree char *path = debugger ? g_find_program_in_path(debugger->program) : NULL;
    return path != NULL;
}

static struct error *choose_processor(const char *name, enum api_id api, struct device *device)
{
    const struct api_checker *checker = api_checkers[api];
    const struct device_info like = {
        .api = api, .platform = checker->faults_like_a_device ? (char *)checker->platform : NULL};
    return device_choose(name, &like, device);
}

struct error *debugger_choose_device(const char *name, const struct report *report,
                                     bool breaks_at_entry, struct device *device)
{
    const struct device captured = {.api = report->device.api, .info = report->device};
    bool suits = (report->fault.place != PLACE_KERNEL && !breaks_at_entry) ||
                 is_installed(debugger_of(&captured));
    return suits ? device_choose(name, &report->device, device)
                 : choose_processor(name, captured.api, device);
}

/* A GPU knows only which of its groups of threads faulted, and the checker which thread. */
static struct error *find_thread(struct debug_plan *plan)
{
    SCOPED(device) checker = {0};
    SCOPED(replay_result) result = {0};
    struct replay_options options = replay_options_for(plan->report);
    TRY(choose_processor(NULL, plan->device->api, &checker));
    TRY(replay_once(plan->trace, &checker, &options, &result));

    const struct checker_finding *finding = result.checker_findings.items;
    const struct call *launch = trace_call(plan->trace, plan->launch);
    if (!finding || !finding->has_work_item || !launch ||
        replay_outcome(plan->report, plan->trace, &result, NULL) != OUTCOME_REPRODUCED)
        return NULL;

    uint64_t local[MAX_DIMENSIONS];
    for (int i = 0; i < MAX_DIMENSIONS; i++)
        local[i] = finding->work_item[i] -
                   finding->group[i] * value_item(call_value(launch, MEANS_GROUP), i)->number;
    plan->thread_command = plan->debugger->thread_command(finding->group, local);
    return NULL;
}

static struct error *check_device(const struct device *device)
{
    if (!debugger_of(device))
        return error_new(ERROR_USAGE,
                         "gdb cannot see into the kernels of %s; choose a CPU driver with --device",
                         device->name);
    return NULL;
}

/* Its name alone will do for one with a namespace or the arguments of a template. */
static bool is_called(const char *whole, const char *name)
{
    g_autofree char *quoted = g_regex_escape_string(name, -1);
    g_autofree char *pattern = g_strdup_printf("^([^<]*(::| ))?%s([<(]|$)", quoted);
    return whole && g_regex_match_simple(pattern, whole, G_REGEX_RAW, 0);
}

/* The launch at fault if that is of the kernel, else its first. With no name, any kernel will do.
 */
static struct error *choose_launch(struct debug_plan *plan)
{
    AUTO(model) model = model_new(plan->trace);
    SCOPED(string_list) names = {0};
    uint64_t chosen = 0;
    FOR_EACH (call, plan->trace->calls) {
        SCOPED(launch) launch = {0};
        if ((*call)->status != 0 || !model_launch(model, *call, &launch) || !launch.name)
            continue;
        if ((!plan->kernel || is_called(launch.name, plan->kernel)) &&
            (!chosen || (*call)->began == plan->launch))
            chosen = (*call)->began;
        if (!string_list_has(&names, launch.name))
            string_list_add(&names, "%s", launch.name);
    }

    bool is_plain = plan->kernel || chosen == plan->launch || names.count == 1;
    g_autoptr(GString) listed = g_string_new(NULL);
    FOR_EACH (name, names)
        g_string_append_printf(listed, " %s", *name);
    if (names.count == 0)
        return error_new(ERROR_NOT_FOUND,
                         "--break needs a kernel's launch, and the report has none");
    if (!chosen || !is_plain)
        return error_new(ERROR_NOT_FOUND,
                         "--break needs the name of a kernel that the report launches:%s",
                         listed->str);
    plan->launch = chosen;
    return NULL;
}

struct error *debug_plan_make(const struct report *report, const struct trace *trace,
                              const struct device *device, struct debug_stop stop,
                              struct debug_plan *made)
{
    static const struct kernel_debugger host_debugger = {.program = "gdb"};
    bool breaks_at_entry = stop.is_at_entry;
    const struct fault *fault = &report->fault;
    const struct call *call = trace_call(trace, fault->call_number);

    /* No driver stops at what only the checker sees, so its kernel's start has to do. */
    breaks_at_entry |= fault->kind == FAULT_VIOLATION && fault->place == PLACE_KERNEL &&
                       !violation_meets_guard(&fault->violation);
    breaks_at_entry |= fault->kind == FAULT_MISMATCH;

    SCOPED(debug_plan) plan = {
        .report = report,
        .trace = trace_copy(trace),
        .device = device,
        .options = replay_options_for(report),
        .breaks_at_entry = breaks_at_entry,
        .kernel = stop.kernel,
        .debugger = &host_debugger,
        .launch = call && call_has(call, EFFECT_LAUNCH) ? call->began : 0,
    };

    if (breaks_at_entry)
        TRY(choose_launch(&plan));

    bool is_in_kernel = fault->place == PLACE_KERNEL || fault->place == PLACE_HEAP ||
                        (fault->kind == FAULT_HANG && fault->kernel);
    if (is_in_kernel || breaks_at_entry) {
        TRY(check_device(device));
        plan.debugger = debugger_of(device);
        /* With one thread, stepping stays in one work-group. */
        plan.options.one_thread = true;
        plan.options.finish_from = breaks_at_entry ? fault->earliest_call_number : 0;
        if (api_models[device->api]->has_late_faults)
            plan.options.finish_from = 1;
        TRY(choose_build(&plan, trace));
    }

    if (plan.debugger->thread_command && !breaks_at_entry)
        TRY(find_thread(&plan));
    if (!is_installed(plan.debugger))
        return error_new(ERROR_NOT_FOUND, "cannot find %s; install it", plan.debugger->program);
    if (fault->kind == FAULT_HANG && !plan.caveat && !breaks_at_entry)
        plan.caveat = g_strdup_printf("gdb stops once the replay has hung for a while in %s",
                                      fault->call ?: "a call");
    if (fault->place == PLACE_APPLICATION && !plan.caveat)
        plan.caveat = g_strdup_printf("the crash lies outside %s, so the replay will not stop",
                                      api_models[trace_api(trace)]->name);
    if (breaks_at_entry || (!fault_ends_replay(fault) && fault->place == PLACE_CALL))
        plan.options.pause_at = breaks_at_entry ? plan.launch : fault->call_number;

    *made = TAKE(plan);
    return NULL;
}

void debug_plan_clear(struct debug_plan *plan)
{
    g_clear_pointer(&plan->trace, trace_free);
    g_clear_pointer(&plan->thread_command, g_free);
    g_clear_pointer(&plan->caveat, g_free);
}

/* ---- Running */

/* The program that defines the kernel at fault, or 0; and that kernel's name. */
static uint32_t unit_at_fault(const struct debug_plan *plan, const char **kernel)
{
    SCOPED(launch) launch = {0};
    AUTO(model) model = model_new(plan->trace);
    if (!model_launch(model, trace_call(plan->trace, plan->launch), &launch))
        return 0;

    if (kernel)
        *kernel = launch.name;
    return model_defining_unit(model, launch.program, launch.name);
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

static char *entry_command(const struct debug_plan *plan)
{
    if (plan->debugger->entry_command)
        return g_strdup(plan->debugger->entry_command);

    const char *kernel = NULL;
    uint32_t unit = unit_at_fault(plan, &kernel);
    SCOPED(source) source = program_source(plan->trace, unit);
    g_autofree char *place =
        debug_files_place(plan->trace, unit, first_line_of_body(source.text, kernel));
    return g_strconcat("tbreak ", place, NULL);
}

/* What follows `run`, which ends at the fault or at the worker's pause before a launch. */
static struct string_list commands_after_run(const struct debug_plan *plan)
{
    struct string_list commands = {0};
    if (plan->breaks_at_entry) {
        *list_add(&commands) = entry_command(plan);
        string_list_add(&commands, "continue");
    }
    if (plan->thread_command)
        string_list_add(&commands, "%s", plan->thread_command);
    if (plan->debugger->finds_the_kernel) {
        string_list_add(&commands, "list");
        return commands;
    }

    string_list_add(&commands, "python show_stop(%s)",
                    plan->options.expects_hang ? "True" : "False");
    if (plan->line && plan->options.debug_info && !plan->breaks_at_entry) {
        g_autofree char *place =
            debug_files_place(plan->trace, unit_at_fault(plan, NULL), plan->line);
        string_list_add(&commands, "python show_place('%s')", place);
    }
    return commands;
}

static struct error *add_gdb_command(const struct debug_plan *plan, char *const *arguments,
                                     struct sandbox_job *job)
{
    g_autoptr(GString) commands = g_string_new(gdb_settings);
    if (plan->breaks_at_entry && !plan->debugger->finds_the_kernel)
        g_string_append(commands, "catch signal SIGUSR2\ncommands\nsilent\nend\n");
    if (!plan->debugger->finds_the_kernel)
        g_string_append(commands, gdb_show_kernel);

    g_autofree char *path = g_build_filename(job->folder, "commands.gdb", NULL);
    TRY(file_write(path, commands->str, commands->len));

    SCOPED(string_list) worker = TAKE(job->command);
    g_autofree char *run =
        g_strdup_printf("run %s %s %s", worker.items[1], worker.items[2], worker.items[3]);
    g_autofree char *program = g_find_program_in_path(plan->debugger->program);
    const char *words[] = {program, "-q", worker.items[0], "-x", path, "-ex", run};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        string_list_add(&job->command, "%s", words[i]);

    SCOPED(string_list) later = commands_after_run(plan);
    FOR_EACH (command, later) {
        string_list_add(&job->command, "-ex");
        string_list_add(&job->command, "%s", *command);
    }
    for (char *const *argument = arguments; *argument; argument++)
        string_list_add(&job->command, "%s", *argument);

    if (plan->debugger->setting)
        string_list_add(&job->environment, "%s", plan->debugger->setting);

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
    g_autofree char *sources = g_build_filename(folder, SOURCE_FOLDER, NULL);
    TRY(folder_make(sources));
    if (plan->options.debug_info)
        TRY(debug_files_write(trace, unit_at_fault(plan, NULL), sources));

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
