#include "core/report/symptoms/mismatch.h"

#include <inttypes.h>

/* clang-format off */
SHAPE(device_value,
      FIELD(device_value, device),
      FIELD(device_value, driver),
      FIELD(device_value, value),
      FIELD(device_value, is_expected));

SHAPE(match_rule,
      FIELD(match_rule, type),
      FIELD(match_rule, first),
      FIELD(match_rule, step),
      FIELD(match_rule, count),
      FIELD(match_rule, per_element),
      FIELD(match_rule, relative),
      FIELD(match_rule, absolute),
      FIELD(match_rule, is_unordered));

SHAPE(mismatch,
      FIELD(mismatch, argument),
      FIELD(mismatch, argument_name),
      FIELD(mismatch, element),
      FIELD(mismatch, member),
      FIELD(mismatch, expected),
      FIELD(mismatch, got),
      FIELD(mismatch, differing),
      LIST_FIELD(mismatch, values, device_value),
      STRUCT_FIELD(mismatch, rule, match_rule));
/* clang-format on */

char *mismatch_place(const struct mismatch *mismatch)
{
    if (!mismatch->argument_name)
        return g_strdup_printf("element %" PRIu64 "%s of argument %" PRIu64, mismatch->element,
                               mismatch->member ?: "", mismatch->argument);

    return g_strdup_printf("%s[%" PRIu64 "]%s", mismatch->argument_name, mismatch->element,
                           mismatch->member ?: "");
}

char *mismatch_text(const struct mismatch *mismatch)
{
    g_autofree char *place = mismatch_place(mismatch);
    if (!mismatch->got || !mismatch->expected)
        return g_strdup_printf("%s differs", place);
    return g_strdup_printf("%s is %s where %s is expected", place, mismatch->got,
                           mismatch->expected);
}

void mismatch_drop_data(struct mismatch *mismatch)
{
    g_clear_pointer(&mismatch->expected, g_free);
    g_clear_pointer(&mismatch->got, g_free);
    FOR_EACH (device, mismatch->values)
        g_clear_pointer(&device->value, g_free);
    mismatch->rule.absolute = 0;
}
