#include "collector/recorder/attachments/python_code.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/types.h>

/* Of Python's stable interface. */
enum {
    METHOD_WITHOUT_ARGUMENTS = 4,
    FILE_INPUT = 257,
};

struct method {
    const char *name;
    void *(*function)(void *self, void *unused);
    int flags;
    const char *documentation;
};

static struct {
    int (*Py_IsInitialized)(void);
    void *(*PyGILState_GetThisThreadState)(void);
    int (*PyGILState_Ensure)(void);
    void (*PyGILState_Release)(int);
    int (*Py_AddPendingCall)(int (*)(void *), void *);
    void *(*PyImport_ImportModule)(const char *);
    void *(*PyCFunction_NewEx)(struct method *, void *, void *);
    void *(*PyObject_CallMethod)(void *, const char *, const char *, ...);
    void *(*PyRun_StringFlags)(const char *, int, void *, void *, void *);
    void *(*Py_BuildValue)(const char *, ...);
    void *(*PyDict_GetItemString)(void *, const char *);
    void (*PyDict_Clear)(void *);
    int (*PyBytes_AsStringAndSize)(void *, char **, ssize_t *);
    void *(*PyErr_Occurred)(void);
    void (*PyErr_Clear)(void);
    void (*Py_DecRef)(void *);
} python;

static bool has_python;
static void (*exit_function)(void);

#define FIND(name) (python.name = dlsym(RTLD_DEFAULT, #name))

static void look_for_python(void)
{
    has_python = FIND(Py_IsInitialized) && FIND(PyGILState_GetThisThreadState) &&
                 FIND(PyGILState_Ensure) && FIND(PyGILState_Release) && FIND(Py_AddPendingCall) &&
                 FIND(PyImport_ImportModule) && FIND(PyCFunction_NewEx) &&
                 FIND(PyObject_CallMethod) && FIND(PyRun_StringFlags) && FIND(Py_BuildValue) &&
                 FIND(PyDict_GetItemString) && FIND(PyDict_Clear) &&
                 FIND(PyBytes_AsStringAndSize) && FIND(PyErr_Occurred) && FIND(PyErr_Clear) &&
                 FIND(Py_DecRef);
    if (!has_python)
        dlerror();
}

static bool is_running(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, look_for_python);
    return has_python && python.Py_IsInitialized();
}

static void run_with_lock(const char *script, struct pack *result)
{
    void *names = python.Py_BuildValue("{}");
    if (!names)
        return;

    python.Py_DecRef(python.PyRun_StringFlags(script, FILE_INPUT, names, names, NULL));
    python.PyErr_Clear();

    char *bytes = NULL;
    ssize_t size = 0;
    void *value = python.PyDict_GetItemString(names, "result");
    if (value && python.PyBytes_AsStringAndSize(value, &bytes, &size) == 0)
        pack_append(result, bytes, size);

    /* The script's functions refer to the names, which would keep the application's frames alive.
     */
    python.PyDict_Clear(names);
    python.Py_DecRef(names);
}

void python_code_run(const char *script, struct pack *result)
{
    if (!is_running() || !python.PyGILState_GetThisThreadState())
        return;

    int lock = python.PyGILState_Ensure();
    if (!python.PyErr_Occurred()) {
        run_with_lock(script, result);
        python.PyErr_Clear();
    }
    python.PyGILState_Release(lock);
}

static void *call_exit_function(void *self, void *unused)
{
    (void)self;
    (void)unused;
    exit_function();
    return python.Py_BuildValue("");
}

static int register_at_exit(void *unused)
{
    (void)unused;
    static struct method method = {"crashtool", call_exit_function, METHOD_WITHOUT_ARGUMENTS, NULL};
    void *module = python.PyImport_ImportModule("atexit");
    void *function = module ? python.PyCFunction_NewEx(&method, NULL, NULL) : NULL;
    if (function)
        python.PyObject_CallMethod(module, "register", "O", function);

    python.PyErr_Clear();
    return 0;
}

void python_code_at_exit(void (*function)(void))
{
    if (!__atomic_exchange_n(&exit_function, function, __ATOMIC_SEQ_CST) && is_running())
        python.Py_AddPendingCall(register_at_exit, NULL);
}
