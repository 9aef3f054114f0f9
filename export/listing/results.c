#include "export/listing/results.h"

#include "export/text/quoting.h"

static bool is_plain_member(const char *member)
{
    return member && g_regex_match_simple("^[\\w.\\[\\]]{1,80}\\z", member, G_REGEX_RAW, 0) &&
           g_str_is_ascii(member);
}

void results_check_after(struct listing *listing, const struct call *call)
{
    const struct value *to = call_value(call, MEANS_TO);
    struct results_check check = {.got = variable_of(&listing->variables, to->object)};
    if (!to->bytes || !check.got || !check.got->is_made || to->number != 0 ||
        !expectation_of(listing->trace, listing->fault, &check.expectation))
        return;

    const struct mismatch *mismatch = &listing->fault->mismatch;
    GBytes *bytes = check.expectation.bytes;
    check.expected = elements_of(type_suiting(check.expectation.type, bytes), bytes);
    check.name = is_plain_name(mismatch->argument_name) ? mismatch->argument_name : "element";
    check.member = is_plain_member(mismatch->member) ? mismatch->member : "";
    if (check.expectation.read == call) {
        listing->language->check_results(listing, &check);
        listing_end_step(listing);
    }
    expectation_clear(&check.expectation);
}

const char *results_bound(struct listing *listing, double bound)
{
    struct number_type type;
    number_type_named("double", &type);
    return listing_keep(listing, number_text(&type, &bound));
}
