#include "import/traceback.h"

#include "import/threads.h"

enum {
    LONGEST_GAP = 1500 /* the source that is shown for one frame */
};

void traceback_clear(struct traceback *traceback)
{
    FOR_EACH (frame, traceback->frames)
        frame_clear(frame);
    g_free(traceback->frames.items);
    *traceback = (struct traceback){0};
}

bool traceback_leads_to(const struct traceback *traceback, const struct match *record)
{
    return traceback->frames.count && record->groups[0].text - traceback->end <= LONGEST_GAP;
}

void traceback_add(struct traceback *traceback, struct frame *frame, const struct match *record)
{
    if (traceback->frames.count && !traceback_leads_to(traceback, record))
        traceback_clear(traceback);
    if (traceback->frames.count == FRAME_LIMIT) {
        frame_clear(traceback->frames.items);
        list_remove(&traceback->frames, 0);
    }

    *list_add(&traceback->frames) = TAKE(*frame);
    traceback->start = traceback->start ?: record->groups[0].text;
    traceback->end = record->after.text;
}

void traceback_take(struct traceback *traceback, struct traceback *last, const struct match *record)
{
    if (!traceback->frames.count && traceback_leads_to(last, record))
        *traceback = TAKE(*last);
    traceback_clear(last);
}

bool tracebacks_agree(const struct traceback *a, const struct traceback *b)
{
    if (a->frames.count != b->frames.count)
        return !b->frames.count;

    for (size_t i = 0; i < a->frames.count; i++) {
        if (!frames_agree(&a->frames.items[i], &b->frames.items[i]))
            return false;
    }
    return true;
}
