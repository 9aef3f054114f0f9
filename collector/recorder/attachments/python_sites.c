/* Call sites in Python, through the interpreter's own functions where the process has them. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "collector/recorder/attachments/sites.h"
#include "collector/recorder/journal/arena.h"
#include "source/includes/pack.h"

enum {
    BUCKETS = 512
};

struct known_site {
    struct known_site *next;
    uint64_t hash;
    uint16_t number;
};

/* A frame's code object, and how far it has got there. */
struct place {
    void *code;
    intptr_t instruction;
};

static struct {
    int (*Py_IsInitialized)(void);
    int (*PyGILState_Check)(void);
    void *(*PyGILState_GetThisThreadState)(void);
    void *(*PyErr_Occurred)(void);
    void (*PyErr_Clear)(void);
    int (*PyGC_Disable)(void);
    int (*PyGC_Enable)(void);
    void *(*PyThreadState_GetFrame)(void *);
    void *(*PyFrame_GetBack)(void *);
    void *(*PyFrame_GetCode)(void *);
    int (*PyFrame_GetLasti)(void *);
    int (*PyCode_Addr2Line)(void *, int);
    void *(*PyObject_GetAttrString)(void *, const char *);
    const char *(*PyUnicode_AsUTF8)(void *);
    void (*Py_IncRef)(void *);
    void (*Py_DecRef)(void *);
} python;

static bool has_python;
static atomic_bool has_looked;
static pthread_once_t looked = PTHREAD_ONCE_INIT;
static PER_JOURNAL struct known_site *buckets[BUCKETS];

#define FIND(name) (python.name = dlsym(RTLD_DEFAULT, #name))

/* All of them are in Python 3.11 and later. */
static void look_for_python(void)
{
    has_python = FIND(Py_IsInitialized) && FIND(PyGILState_Check) &&
                 FIND(PyGILState_GetThisThreadState) && FIND(PyErr_Occurred) && FIND(PyErr_Clear) &&
                 FIND(PyGC_Disable) && FIND(PyGC_Enable) && FIND(PyThreadState_GetFrame) &&
                 FIND(PyFrame_GetBack) && FIND(PyFrame_GetCode) && FIND(PyFrame_GetLasti) &&
                 FIND(PyCode_Addr2Line) && FIND(PyObject_GetAttrString) && FIND(PyUnicode_AsUTF8) &&
                 FIND(Py_IncRef) && FIND(Py_DecRef);
    if (!has_python)
        dlerror();
    has_looked = true;
}

static size_t walk_frames(void *thread_state, struct place *places)
{
    size_t count = 0;
    void *frame = python.PyThreadState_GetFrame(thread_state);

    while (frame) {
        /* The frame runs, so its code outlasts this reference. */
        places[count] =
            (struct place){python.PyFrame_GetCode(frame), python.PyFrame_GetLasti(frame)};
        python.Py_DecRef(places[count++].code);

        void *caller = count < JOURNAL_PYTHON_DEPTH ? python.PyFrame_GetBack(frame) : NULL;
        python.Py_DecRef(frame);
        frame = caller;
    }
    return count;
}

static void pack_attribute(struct pack *pack, void *code, const char *name)
{
    void *value = python.PyObject_GetAttrString(code, name);
    pack_add_text(pack, value ? python.PyUnicode_AsUTF8(value) : NULL);
    python.Py_DecRef(value);
    python.PyErr_Clear();
}

static void pack_place(struct pack *pack, const struct place *place)
{
    char line[16];
    snprintf(line, sizeof line, "%d", python.PyCode_Addr2Line(place->code, place->instruction));
    pack_attribute(pack, place->code, "co_name");
    pack_attribute(pack, place->code, "co_filename");
    pack_add_text(pack, line);

    /* Its address is part of the site's key, and must never be that of other code. */
    python.Py_IncRef(place->code);
}

static uint16_t learn(uint64_t hash, const struct place *places, size_t count)
{
    SCOPED_PACK pack = {0};
    for (size_t i = 0; i < count; i++)
        pack_place(&pack, &places[i]);

    LOCK_SCOPE;
    struct known_site *known = arena_take_cell(sizeof *known + pack.size);
    struct journal_site *site = known && pack.bytes ? sites_add(&known->number) : NULL;
    if (!site)
        return 0;

    memcpy(known + 1, pack.bytes, pack.size);
    site->python = (struct journal_data){.offset = session_offset(known + 1), .size = pack.size};
    known->hash = hash;
    known->next = buckets[hash % BUCKETS];
    buckets[hash % BUCKETS] = known;
    return known->number;
}

static uint16_t look_up(uint64_t hash)
{
    LOCK_SCOPE;
    const struct known_site *known = buckets[hash % BUCKETS];
    while (known && known->hash != hash)
        known = known->next;
    return known ? known->number : 0;
}

uint16_t sites_python(void)
{
    if (!has_looked)
        pthread_once(&looked, look_for_python);
    if (!has_python || !python.Py_IsInitialized())
        return 0;

    void *thread_state = python.PyGILState_GetThisThreadState();
    if (!thread_state || !python.PyGILState_Check() || python.PyErr_Occurred())
        return 0;

    /* Asking for a frame makes an object, which must not set off finalizers. */
    bool collects = python.PyGC_Disable();
    struct place places[JOURNAL_PYTHON_DEPTH];
    size_t count = walk_frames(thread_state, places);
    uint64_t hash = journal_hash(0, places, count * sizeof *places);

    uint16_t number = look_up(hash);
    if (!number && count > 0 && session.journal->site_count < JOURNAL_SITES)
        number = learn(hash, places, count);
    if (collects)
        python.PyGC_Enable();
    return number;
}
