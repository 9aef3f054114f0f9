#include "export/python/results.h"

#include <inttypes.h>

#include "export/python/data.h"

static void write_numbers(struct listing *listing, const char *name, const char *array,
                          const struct expectation *expectation)
{
    uint64_t end = expectation->first + (expectation->count - 1) * expectation->step + 1;
    const char *numbers = listing_format(
        listing, "np.frombuffer(%s.tobytes(), %s, %" PRIu64 ")[%" PRIu64 "::%" PRIu64 "]", array,
        python_number_type(listing, &expectation->type), end, expectation->first,
        expectation->step);
    listing_line(listing, "%s = %s%s%s", name, expectation->is_unordered ? "np.sort(" : "", numbers,
                 expectation->is_unordered ? ")  # they come in any order" : "");
}

static void write_condition(struct listing *listing, const struct expectation *expectation)
{
    const char *absolute = results_bound(listing, expectation->tolerance.absolute);
    if (expectation->type.is_float) {
        const char *bounds =
            listing_format(listing, "%s, %s, True",
                           results_bound(listing, expectation->tolerance.relative), absolute);
        listing_line(listing, "is_right = np.isclose(got, expected, %s)", bounds);
        listing_line(listing, "is_right |= np.isclose(expected, got, %s)", bounds);
    } else if (expectation->tolerance.absolute > 0) {
        listing_line(listing, "is_right = abs(got.astype(object) - expected.astype(object)) <= %s",
                     absolute);
    } else {
        listing_line(listing, "is_right = got == expected");
    }
}

void python_check_results(struct listing *listing, const struct results_check *check)
{
    const struct expectation *expectation = &check->expectation;
    g_autofree char *element =
        counter_text((int64_t)(expectation->first / expectation->per_element), 1, "n");

    write_numbers(listing, "got", check->got->name, expectation);
    write_numbers(listing, "expected",
                  python_numbers(listing, "expected_values", &check->expected, expectation->bytes),
                  expectation);
    write_condition(listing, expectation);
    listing_line(listing, "wrong = np.flatnonzero(~is_right)");
    listing_line(listing,
                 "for n in wrong[:%d] if len(wrong) else [len(got) - 1]:", MOST_PRINTED_RESULTS);
    listing_line(listing, "    print(f\"%s[{%s}]%s: expected {expected[n]!s}, got {got[n]!s}\")",
                 check->name, element, check->member);
    listing_line(listing, "if len(wrong):");
    listing_line(listing, "    print(f\"{len(wrong)} of {len(got)}" WRONG_RESULTS_WORDS ".\")");
    listing_line(listing, "    sys.exit(1)");
}
