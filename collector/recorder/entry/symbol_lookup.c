#include "collector/recorder/entry/symbol_lookup.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include "collector/recorder/capture.h"

typedef void *look_up(void *library, const char *name);

/* A sanitizer looks symbols up before it is ready for code that it has instrumented. */
#define UNCHECKED __attribute__((no_sanitize("address", "thread", "undefined")))

UNCHECKED static look_up *real_look_up(void)
{
    static look_up *real;
    if (!real)
        real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");

    /* As another library's dependency, the recorder may come after libc. */
    if (!real)
        real = dlvsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), "dlsym", "GLIBC_2.34");
    return real;
}

void *symbol_look_up_plainly(void *library, const char *name)
{
    return real_look_up()(library, name);
}

static const struct api_capture *owner_of(const char *name)
{
    for (int api = 0; api < API_ID_COUNT; api++) {
        if (api_captures[api]->has_function && api_captures[api]->has_function(name))
            return api_captures[api];
    }
    return NULL;
}

static void *look_up_stand_in(void *library, const char *name)
{
    return owner_of(name)->stand_in(name, symbol_look_up_plainly(library, name));
}

/* Drivers' functions begin with two small letters and a capital. */
UNCHECKED __attribute__((used)) static look_up *choose_look_up(void *library, const char *name)
{
    bool may_be_ours =
        library != RTLD_NEXT && name[0] && name[1] && name[2] >= 'A' && name[2] <= 'Z';
    return may_be_ours && owner_of(name) ? look_up_stand_in : real_look_up();
}

/* RTLD_NEXT and RTLD_DEFAULT depend on the return address, which only a jump leaves as it is. */
__asm__(
    ".text\n"
    ".globl dlsym\n"
    ".type dlsym, %function\n"
    "dlsym:\n"
    ".cfi_startproc\n" PROCESSOR_JUMP_TO_RESULT_OF("choose_look_up") ".cfi_endproc\n"
                                                                     ".size dlsym, . - dlsym\n");
