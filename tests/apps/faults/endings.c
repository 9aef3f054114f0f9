// Sets up OpenCL and then ends, or survives, in the way that its argument names.
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include "../host.h"

#include <assert.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT __attribute__((noinline)) static

static int *volatile nowhere = (int *)0x18;
static const char *source = "kernel void divide(global int *v) { v[0] = 7 / v[1]; }";

static void say(const char *line)
{
    puts(line);
    fflush(stdout);
}

// Any set-up call lets the recorder see what has changed since the last.
static void set_up_more(void)
{
    CHECK(clReleaseCommandQueue(clCreateCommandQueue(context, device, 0, NULL)));
}

static void handle(int number, void (*handler)(int), int flags)
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    set_up_more();
}

// ---- Faults

KEPT void write_badly(void)
{
    *nowhere = 1;
}

KEPT void read_badly(void)
{
    printf("%d\n", *nowhere);
}

KEPT void call_badly(void)
{
    ((void (*)(void))(void *)nowhere)();
    say("returned");
}

KEPT void read_past_file(void)
{
    volatile char *page = mmap(NULL, 4096, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
    printf("%d\n", page[0]);
}

KEPT void trap(void)
{
    __builtin_trap();
}

KEPT void fail_assertion(void)
{
    assert(nowhere == NULL && "the mesh is closed");
}

KEPT void corrupt_heap(void)
{
    char *volatile first = malloc(2000);
    char *volatile second = malloc(2000);
    memset(first, 0x41, 2100 + (second == NULL));
    free(first);
    free(second);
}

KEPT int recurse(int depth)
{
    volatile char frame[512] = {(char)depth};
    return nowhere ? recurse(depth + 1) + frame[0] : 0;
}

static void overflow_stack(void)
{
    recurse(0);
}

static void *fault_with_others(void *barrier)
{
    pthread_barrier_wait(barrier);
    write_badly();
    return NULL;
}

static void fault_on_threads(unsigned count)
{
    pthread_t thread;
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, count);
    for (unsigned i = 0; i < count; i++)
        pthread_create(&thread, NULL, fault_with_others, &barrier);
    pthread_join(thread, NULL);
}

static void fault_on_one_thread(void)
{
    fault_on_threads(1);
}

static void fault_on_four_threads(void)
{
    fault_on_threads(4);
}

static void fault_at_exit(void)
{
    atexit(write_badly);
}

static void fault_in_child(void)
{
    int status;
    if (fork() == 0)
        write_badly();
    wait(&status);
    printf("child's signal: %d\n", WTERMSIG(status));
}

static void fault_without_descriptors(void)
{
    closefrom(3);
    write_badly();
}

static void forbid_tracing(unsigned action)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ptrace, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, action),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        exit(2);
}

static void fault_where_ptrace_fails(void)
{
    forbid_tracing(SECCOMP_RET_ERRNO | EPERM);
    fail_assertion();
}

static void fault_where_ptrace_kills(void)
{
    forbid_tracing(SECCOMP_RET_KILL_PROCESS);
    fail_assertion();
}

// ---- Faults that pass through the program's own handler

static void (*replaced)(int);

// StarPU does this. signal() drops SA_SIGINFO from the handler that it restores.
static void restore_and_raise(int number)
{
    signal(number, replaced);
    raise(number);
}

static void fault_behind_later_handler(void)
{
    replaced = signal(SIGSEGV, restore_and_raise);
    write_badly();
}

static void fault_behind_earlier_handler(void)
{
    replaced = SIG_DFL;
    handle(SIGSEGV, restore_and_raise, 0);
    write_badly();
}

static void print_and_return(int number)
{
    (void)number;
    say("handled");
}

static void fault_behind_one_shot_handler(void)
{
    handle(SIGSEGV, print_and_return, SA_RESETHAND);
    write_badly();
}

static void abort_behind_handler(void)
{
    handle(SIGABRT, print_and_return, 0);
    abort();
}

static void fault_into_exit(void)
{
    handle(SIGSEGV, exit, 0);
    write_badly();
}

static void fault_into_quick_exit(void)
{
    handle(SIGSEGV, _exit, 0);
    write_badly();
}

static void fault_without_handler(void)
{
    signal(SIGSEGV, SIG_DFL);
    write_badly();
}

static void be_killed(void)
{
    raise(SIGKILL);
}

// ---- No faults

static jmp_buf recovery;

static void jump_back(int number)
{
    longjmp(recovery, number);
}

static void recover_by_jumping(void)
{
    handle(SIGSEGV, jump_back, SA_NODEFER);
    for (volatile int round = 0; round < 3; round++) {
        if (setjmp(recovery) == 0)
            write_badly();
        say("recovered");
    }
    exit(3);
}

static char *protected_page;

static void unprotect(int number)
{
    (void)number;
    mprotect(protected_page, 4096, PROT_READ | PROT_WRITE);
}

static void recover_by_mending(void)
{
    protected_page = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    handle(SIGSEGV, unprotect, 0);
    *(volatile char *)protected_page = 1;
    say("recovered");
}

static void survive_raised_abort(void)
{
    handle(SIGABRT, print_and_return, 0);
    raise(SIGABRT);
    say("survived");
}

static void divide_by_zero_in_kernel(void)
{
    int values[2] = {0};
    cl_mem buffer = new_buffer(sizeof values, values);
    cl_kernel kernel = new_kernel(build(source, NULL), "divide");
    CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    launch(kernel, 1, 0);
    CHECK(clFinish(queue));
    say("divided");
}

static void wait_for_signal(void)
{
    say("ready");
    for (;;)
        pause();
}

static void exit_with_error(void)
{
    exit(7);
}

static void do_nothing(void)
{
}

static void poll_for_ever(void)
{
    cl_event never = clCreateUserEvent(context, NULL);
    cl_event marker;
    CHECK(clEnqueueMarkerWithWaitList(queue, 1, &never, &marker));
    for (cl_int state = CL_QUEUED; state != CL_COMPLETE; usleep(1000))
        clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
}

static void idle_between_commands(void)
{
    CHECK(clEnqueueMarkerWithWaitList(queue, 0, NULL, NULL));
    CHECK(clFinish(queue));
    sleep(3);
}

#define ENDING(name)                                                                               \
    {                                                                                              \
#name, name                                                                                \
    }

static const struct {
    const char *name;
    void (*run)(void);
} endings[] = {
    ENDING(write_badly),
    ENDING(read_badly),
    ENDING(call_badly),
    ENDING(read_past_file),
    ENDING(trap),
    ENDING(abort),
    ENDING(fail_assertion),
    ENDING(corrupt_heap),
    ENDING(overflow_stack),
    ENDING(fault_on_one_thread),
    ENDING(fault_on_four_threads),
    ENDING(fault_at_exit),
    ENDING(fault_in_child),
    ENDING(fault_without_descriptors),
    ENDING(fault_where_ptrace_fails),
    ENDING(fault_where_ptrace_kills),
    ENDING(fault_behind_later_handler),
    ENDING(fault_behind_earlier_handler),
    ENDING(fault_behind_one_shot_handler),
    ENDING(abort_behind_handler),
    ENDING(fault_into_exit),
    ENDING(fault_into_quick_exit),
    ENDING(fault_without_handler),
    ENDING(be_killed),
    ENDING(recover_by_jumping),
    ENDING(recover_by_mending),
    ENDING(survive_raised_abort),
    ENDING(divide_by_zero_in_kernel),
    ENDING(wait_for_signal),
    ENDING(exit_with_error),
    ENDING(do_nothing),
    ENDING(poll_for_ever),
    ENDING(idle_between_commands),
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 2 && i < sizeof endings / sizeof *endings; i++) {
        if (strcmp(argv[1], endings[i].name) == 0) {
            open_device();
            endings[i].run();
            return 0;
        }
    }
    fprintf(stderr, "name an ending\n");
    return 2;
}
