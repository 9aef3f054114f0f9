#include "export/c/helpers.h"

static const struct {
    const char *name;
    unsigned needed_by;
} headers[] = {
    {"fenv.h", C_FLOAT_MODE},
    {"math.h", C_MATH},
    {"pthread.h", C_THREADS},
    {"sched.h", C_AWAIT},
    {"signal.h", C_FORK},
    {"stdatomic.h", C_AWAIT | C_AWAIT_BRIEFLY},
    {"stdio.h", C_CHECK},
    {"stdlib.h", C_CHECK},
    {"string.h", C_STRING},
    {"sys/mman.h", C_PAGE_OFFSET | C_GUARD_PAGE | C_TAKE_AWAY},
    {"sys/prctl.h", C_FORK},
    {"sys/wait.h", C_FORK},
    {"unistd.h", C_FORK | C_GUARD_PAGE | C_TAKE_AWAY | C_AWAIT_BRIEFLY | C_LINGER},
};

#define MAP_ZEROS "PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0"

/* In the order of a program. Those without a text are the API's. */
static const struct {
    enum c_need need;
    const char *text;
} helpers[] = {
    {C_CHECK, NULL},
    {C_PAGE_OFFSET,
     "/* Zeros that start this far into a page, as the application's memory did. */\n"
     "static void *at_page_offset(size_t size, size_t offset)\n"
     "{\n"
     "    char *pages = (char *)mmap(NULL, offset + size, " MAP_ZEROS ");\n"
     "    return pages + offset;\n"
     "}\n"},
    {C_GUARD_PAGE,
     "/* Zeros between inaccessible pages, so that an access outside them faults at once. */\n"
     "static void *before_guard_page(size_t size)\n"
     "{\n"
     "    size_t page = sysconf(_SC_PAGESIZE), room = (size + page - 1) / page * page;\n"
     "    size_t guard = " GUARD_REACH_TEXT ";\n"
     "    char *pages = mmap(NULL, room + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, "
     "0);\n"
     "    mprotect(pages + guard, room, PROT_READ | PROT_WRITE);\n"
     "    return pages + guard + room - size;\n"
     "}\n"},
    {C_TAKE_AWAY, "/* Stands for the application's free(), which gave these pages back. */\n"
                  "static void take_away(void *memory, size_t size)\n"
                  "{\n"
                  "    size_t offset = (size_t)memory % sysconf(_SC_PAGESIZE);\n"
                  "    mprotect((char *)memory - offset, offset + size, PROT_NONE);\n"
                  "}\n"},
    {C_READ_FILE, "static char *read_file(const char *name, size_t size)\n"
                  "{\n"
                  "    char *contents = (char *)calloc(size + 1, 1);\n"
                  "    FILE *file = fopen(name, \"rb\");\n"
                  "    if (!file || fread(contents, 1, size, file) != size) {\n"
                  "        fprintf(stderr, \"%s must be in the current folder\\n\", name);\n"
                  "        exit(1);\n"
                  "    }\n"
                  "    fclose(file);\n"
                  "    return contents;\n"
                  "}\n"},
    {C_POLL, NULL},
    {C_AWAIT, "/* Keeps the threads' calls in the order that the application's had. */\n"
              "static void await(int milestone)\n"
              "{\n"
              "    while (!reached[milestone])\n"
              "        sched_yield();\n"
              "}\n"},
    {C_AWAIT_BRIEFLY, "/* Gives up after two seconds: a driver may call back at another time. */\n"
                      "static void await_briefly(int milestone)\n"
                      "{\n"
                      "    for (int tries = 0; tries < 2000 && !reached[milestone]; tries++)\n"
                      "        usleep(1000);\n"
                      "}\n"},
    {C_LINGER, "/* A slow exit handler: the driver's threads run on after its destructors. */\n"
               "static void linger(void)\n"
               "{\n"
               "    sleep(1);\n"
               "}\n"},
    {C_DENORMALS,
     "static void treat_denormals(int flush_results, int flush_operands, int trap)\n"
     "{\n"
     "#ifdef __x86_64__\n"
     "    unsigned rest = __builtin_ia32_stmxcsr() & ~0x8140u;\n"
     "    __builtin_ia32_ldmxcsr(rest | flush_results << 15 | !trap << 8 | flush_operands << 6);\n"
     "#endif\n"
     "}\n"},
    {C_FORK, "/* Forks, as the application did. The parent ends as its child does. */\n"
             "static void go_on_in_child(void)\n"
             "{\n"
             "    int ending = 0;\n"
             "    pid_t child = fork();\n"
             "    if (child == 0) {\n"
             "        prctl(PR_SET_PDEATHSIG, SIGKILL);\n"
             "        return;\n"
             "    }\n"
             "    waitpid(child, &ending, 0);\n"
             "    if (WIFSIGNALED(ending) && WTERMSIG(ending) != SIGKILL)\n"
             "        raise(WTERMSIG(ending));\n"
             "    _exit(ending != 0);\n"
             "}\n"},
};

void c_append_includes(const struct listing *listing, GString *code)
{
    g_string_append_printf(code, "#include <%s>\n", listing->api->c->header);
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        if (listing->needs & headers[i].needed_by)
            g_string_append_printf(code, "#include <%s>\n", headers[i].name);
    }
}

void c_append_callback_head(const struct listing *listing, GString *code, const char *name,
                            enum api_callback callback)
{
    const struct c_words *words = listing->api->c;
    g_string_append_printf(code, "\nstatic void %s %s(%s)\n{\n    %s, (void)user;\n",
                           words->callback_convention, name, words->callbacks[callback].parameters,
                           words->callbacks[callback].unused);
}

void c_append_helpers(const struct listing *listing, GString *code)
{
    const struct c_words *words = listing->api->c;
    for (size_t i = 0; i < G_N_ELEMENTS(helpers); i++) {
        const char *of_api = helpers[i].need == C_CHECK ? words->check : words->poll;
        if (listing->needs & helpers[i].need)
            g_string_append_printf(code, "\n%s", helpers[i].text ?: of_api);
    }

    if (words->append_helpers)
        words->append_helpers(listing, code);
    if (listing->needs & C_BUILD_LOG)
        g_string_append_printf(code, "\n%s", words->print_build_log);

    for (size_t callback = 0; callback <= CALLBACK_SVM_FREE; callback++) {
        if (listing->needs & (C_IDLE_CALLBACKS << callback)) {
            c_append_callback_head(listing, code, callback_name(callback), callback);
            g_string_append(code, "}\n");
        }
    }
}
