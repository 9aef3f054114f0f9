/* People paste such a report wrapped or cut short, so each of its members is parsed on its own. */
#include "import/ips.h"

#include "core/base/json.h"
#include "import/fields.h"

#define START "\\{\"app_name\":|\"procName\":|\"exception\":\\{\"|\"faultingThread\":"
#define THREADS "\"threads\":(?=\\[\\{)"
#define IMAGES "\"usedImages\":(?=\\[)"

struct span ips_find(struct span text)
{
    struct match start;
    struct match end;
    if (!span_find(text, START, &start) || !span_find(start.after, THREADS, &end))
        return span_from(text, text.length);

    struct span rest = span_from(end.after, span_skip_brackets(end.after, 0));
    if (span_find(rest, IMAGES "|" START, &end) && span_starts(end.after, "["))
        rest = span_from(end.after, span_skip_brackets(end.after, 0));
    return span_part(text, start.before.length, rest.text - text.text);
}

/* The value at the start. A line's end stands for nothing, as JSON needs no blanks. */
static json_t *value_at(struct span rest)
{
    size_t length =
        span_starts(rest, "\"") ? span_skip_literal(rest, 0) : span_skip_brackets(rest, 0);
    g_autofree char *text = span_text(span_part(rest, 0, length), "");
    return json_loads(text, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
}

static json_t *member(struct span json, const char *pattern)
{
    struct match match;
    return span_find(json, pattern, &match) ? value_at(match.after) : NULL;
}

static char *text_of(const json_t *value)
{
    enum {
        LONGEST = 2048
    };
    const char *text = json_string_value(value);
    return text && *text ? g_utf8_make_valid(text, (gssize)strnlen(text, LONGEST)) : NULL;
}

static char *text_member(struct span json, const char *pattern)
{
    AUTO_JSON value = member(json, pattern);
    return text_of(value);
}

/* Registers do not fit a signed number, so all are read as reals. Addresses fit those. */
static uint64_t number_in(const json_t *object, const char *name)
{
    double number = json_number_value(json_object_get(object, name));
    return number > 0 && number < (double)INT64_MAX ? (uint64_t)number : 0;
}

static void read_circumstances(struct span json, struct circumstances *circumstances)
{
    struct application *application = &circumstances->application;
    circumstances_set(&application->name, text_member(json, "\"(?:procName|app_name)\":"));
    circumstances_set(&application->version, text_member(json, "\"app_version\":"));
    circumstances_set(&application->executable, text_member(json, "\"procPath\":"));
    circumstances_set(&circumstances->host.system, text_member(json, "\"(?:os_version|train)\":"));
    circumstances_set(&circumstances->host.processor, text_member(json, "\"cpuType\":"));

    struct match match;
    if (span_find(json, "\"pid\":(\\d{1,9})", &match))
        application->process_id = span_decimal(match.groups[1]);
    if (span_find(json,
                  "\"(?:timestamp|captureTime)\":\"([-\\d]{10})([:\\d]{8})[.\\d]*([+-]\\d{4})",
                  &match))
        circumstances_set_time(circumstances, match.groups[1], match.groups[2], match.groups[3]);
}

static void read_exception(struct span json, struct crash *crash)
{
    struct match match;
    if (span_find(json, "\"signal\":\"(?=SIG)", &match))
        crash->fault.signal = field_signal(match.after);
    if (span_find(json, "\"subtype\":\"[A-Z_]{1,40}at(?=0x)", &match))
        crash->fault.has_address = span_take_address(&match.after, &crash->fault.address);
    if (span_find(json, "\"faultingThread\":(\\d{1,7})", &match))
        crash->faulting_thread = span_decimal(match.groups[1]) + 1;

    g_autofree char *said = text_member(json, "\"asi\":\\{\"[^\"]{1,200}\":\\[");
    if (said)
        crash_note(crash, "The report adds: %s", said);
}

static struct frame frame_of(const json_t *entry, const json_t *images)
{
    const json_t *image = json_array_get(images, number_in(entry, "imageIndex"));
    struct frame frame = {
        .function = text_of(json_object_get(entry, "symbol")),
        .file = text_of(json_object_get(entry, "sourceFile")),
        .line = (int)MIN(number_in(entry, "sourceLine"), INT_MAX),
        .module = text_of(json_object_get(image, "path") ?: json_object_get(image, "name")),
        .offset = number_in(entry, "imageOffset"),
        .inlined = json_is_true(json_object_get(entry, "inline")),
    };
    field_shorten_function(&frame);
    frame.address = image ? number_in(image, "base") + frame.offset : 0;
    return frame;
}

/* Threads count from 0 there, and from 1 here. */
static void read_thread(const json_t *entry, int index, const json_t *images,
                        struct crashes *crashes)
{
    if (json_is_true(json_object_get(entry, "triggered")))
        crashes->current.faulting_thread = index + 1;

    struct thread *thread = crashes_enter_thread(crashes, index + 1);
    thread->id = (int)MIN(number_in(entry, "id"), INT_MAX);
    thread->name = text_of(json_object_get(entry, "queue") ?: json_object_get(entry, "name"));

    const json_t *frames = json_object_get(entry, "frames");
    for (size_t i = 0; i < json_array_size(frames); i++) {
        struct frame frame = frame_of(json_array_get(frames, i), images);
        crashes_add_frame(crashes, UNNUMBERED, &frame);
    }
}

void ips_read(struct span json, struct crashes *crashes)
{
    struct match threads;
    if (!span_find(json, THREADS, &threads))
        return;

    crashes_end(crashes);
    read_circumstances(json, &crashes->current.circumstances);
    read_exception(json, &crashes->current);
    crashes->current.is_core = true;

    AUTO_JSON images = member(json, IMAGES);
    struct span rest = threads.after;
    for (int index = 0; span_take(&rest, index ? "," : "[") && span_starts(rest, "{"); index++) {
        AUTO_JSON thread = value_at(rest);
        read_thread(thread, index, images, crashes);
        rest = span_from(rest, span_skip_brackets(rest, 0));
    }
    crashes_end(crashes);
}
