/* Call sites in Python, through the interpreter's own functions where the process has them. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#include "collector/recorder/attachments/sites.h"
#include "collector/recorder/attachments/tests.h"
#include "collector/recorder/journal/arena.h"
#include "collector/recorder/python/frames.h"
#include "source/includes/pack.h"

enum {
    BUCKETS = 512
};

struct known_python_site {
    struct known_python_site *next;
    uint64_t hash;
    uint16_t number;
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

atomic_bool sites_lack_python;
static bool has_python;
static bool reads_frames; /* with no need of the interpreter's lock */
static atomic_bool has_looked;
static pthread_once_t looked = PTHREAD_ONCE_INIT;
static PER_JOURNAL struct known_python_site *_Atomic buckets[BUCKETS];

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
    reads_frames = has_python && python_frames_look_up();
    if (!reads_frames)
        dlerror();
    sites_lack_python = !has_python;
    has_looked = true;
}

static size_t walk_frames(void *thread_state, struct python_place *places)
{
    size_t count = 0;
    void *frame = python.PyThreadState_GetFrame(thread_state);

    while (frame) {
        /* The frame runs, so its code outlasts this reference. */
        places[count] =
            (struct python_place){python.PyFrame_GetCode(frame), python.PyFrame_GetLasti(frame)};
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

static void pack_line(struct pack *pack, int line)
{
    char text[sizeof "-2147483648"];
    snprintf(text, sizeof text, "%d", line);
    pack_add_text(pack, text);
}

static void pack_place(struct pack *pack, const struct python_place *place)
{
    struct python_place_names names;
    if (!reads_frames) {
        pack_attribute(pack, place->code, "co_name");
        pack_attribute(pack, place->code, "co_filename");
        pack_line(pack, python.PyCode_Addr2Line(place->code, place->instruction));
        /* Its address is part of the site's key, and must never be that of other code. */
        python.Py_IncRef(place->code);
    } else if (python_frames_name(place, &names)) {
        pack_add_text(pack, names.function);
        pack_add_text(pack, names.file);
        pack_line(pack, names.line);
    }
}

static uint16_t learn(uint64_t hash, const struct python_place *places, size_t count)
{
    SCOPED_PACK pack = {0};
    for (size_t i = 0; i < count; i++)
        pack_place(&pack, &places[i]);

    LOCK_SCOPE;
    struct known_python_site *known = arena_take_cell(sizeof *known + pack.size);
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
    const struct known_python_site *known = buckets[hash % BUCKETS];
    while (known && known->hash != hash)
        known = known->next;
    return known ? known->number : 0;
}

static uint16_t number_of(uint64_t hash, const struct python_place *places, size_t count)
{
    uint16_t number = look_up(hash);
    if (!number && count > 0 && session.journal->site_count < JOURNAL_SITES)
        number = learn(hash, places, count);
    return number;
}

uint16_t sites_ask_python(void)
{
    if (!has_looked)
        pthread_once(&looked, look_for_python);
    if (!has_python || !python.Py_IsInitialized())
        return 0;

    void *thread_state = python.PyGILState_GetThisThreadState();
    if (thread_state && python.PyGILState_Check())
        tests_look();

    struct python_place places[JOURNAL_PYTHON_DEPTH];
    if (thread_state && reads_frames) {
        uint64_t hash = 0;
        size_t count = python_frames_walk(thread_state, places, JOURNAL_PYTHON_DEPTH, &hash);
        return number_of(hash, places, count);
    }
    if (!thread_state || !python.PyGILState_Check() || python.PyErr_Occurred())
        return 0;

    /* Asking for a frame makes an object, which must not set off finalizers. */
    bool collects = python.PyGC_Disable();
    size_t count = walk_frames(thread_state, places);
    uint16_t number = number_of(journal_hash(0, places, count * sizeof *places), places, count);
    if (collects)
        python.PyGC_Enable();
    return number;
}

bool sites_python_is_quick(void)
{
    return has_looked && reads_frames;
}
