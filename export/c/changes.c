#include "export/c/changes.h"

#include "core/trace/float_mode.h"
#include "export/c/data.h"
#include "export/c/helpers.h"

static void write_traps(struct listing *listing, const char *function, uint32_t traps)
{
    static const struct {
        enum float_mode trap;
        const char *name;
    } names[] = {
        {FLOAT_TRAP_INVALID, "FE_INVALID"},   {FLOAT_TRAP_DIVISION, "FE_DIVBYZERO"},
        {FLOAT_TRAP_OVERFLOW, "FE_OVERFLOW"}, {FLOAT_TRAP_UNDERFLOW, "FE_UNDERFLOW"},
        {FLOAT_TRAP_INEXACT, "FE_INEXACT"},
    };

    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (traps & names[i].trap)
            g_string_append_printf(list, "%s%s", list->len ? " | " : "", names[i].name);
    }
    if (list->len > 0) {
        listing->needs |= C_FLOAT_MODE;
        listing_line(listing, "%s(%s);", function, list->str);
    }
}

static void write_float_mode(struct listing *listing, uint32_t mode)
{
    static const char *const roundings[] = {"FE_TONEAREST", "FE_DOWNWARD", "FE_UPWARD",
                                            "FE_TOWARDZERO"};
    uint32_t changed = mode ^ listing->routine->float_mode;
    write_traps(listing, "fedisableexcept", changed & ~mode);
    write_traps(listing, "feenableexcept", changed & mode);

    if (changed & FLOAT_ROUNDING) {
        listing->needs |= C_FLOAT_MODE;
        listing_line(listing, "fesetround(%s);",
                     roundings[(mode & FLOAT_ROUNDING) / FLOAT_ROUND_DOWN]);
    }
    if (changed & (FLOAT_FLUSH_RESULTS | FLOAT_FLUSH_OPERANDS | FLOAT_TRAP_DENORMAL)) {
        listing->needs |= C_DENORMALS;
        listing_line(listing, "treat_denormals(%d, %d, %d);", (mode & FLOAT_FLUSH_RESULTS) != 0,
                     (mode & FLOAT_FLUSH_OPERANDS) != 0, (mode & FLOAT_TRAP_DENORMAL) != 0);
    }
}

void c_write_change(struct listing *listing, const struct host_change *change)
{
    if (change->kind == CHANGE_FLOAT_MODE) {
        write_float_mode(listing, change->float_mode);
    } else if (change->kind == CHANGE_FORK) {
        listing->needs |= C_FORK;
        listing_line(listing, "go_on_in_child();");
    } else if (change->value) {
        listing_line(listing, "setenv(%s, %s, 1);", c_setting(listing, change->name),
                     c_setting(listing, change->value));
    } else {
        listing_line(listing, "unsetenv(%s);", c_setting(listing, change->name));
    }
}
