#include "diagnosis/checker/fences.h"

#include "runner/apis/checker.h"

static bool has_race_like(const struct checker_finding_list *findings,
                          const struct checker_finding *race)
{
    FOR_EACH (other, *findings) {
        if (other->kind == FINDING_DATA_RACE &&
            MIN(other->line, other->rival.line) == MIN(race->line, race->rival.line) &&
            MAX(other->line, other->rival.line) == MAX(race->line, race->rival.line))
            return true;
    }
    return false;
}

static bool reads_first(const struct checker_finding *race)
{
    if (!race->writes)
        return race->line < race->rival.line;
    return !race->rival.writes && race->rival.line < race->line;
}

void test_fences(const struct retrial *retrial, struct checker_finding_list *findings)
{
    /* Programs fence local memory by habit, and forget the buffers. */
    bool is_in_buffer = false;
    FOR_EACH (finding, *findings)
        is_in_buffer |= finding->kind == FINDING_DATA_RACE && finding->object;
    if (!is_in_buffer)
        return;

    struct replay_options options = retrial->options;
    options.build_options = api_checkers[retrial->checker->api]->fencing_option;
    SCOPED(replay_result) fenced =
        retrial->replay(retrial->context, retrial->parts->whole, &options);
    if (fenced.ending != ENDING_FINISHED || fenced.checker_findings.is_cut_off)
        return;

    FOR_EACH (finding, *findings) {
        if (finding->kind == FINDING_DATA_RACE &&
            !has_race_like(&fenced.checker_findings, finding)) {
            finding->lacks_fence = true;
            finding->is_false_alarm |= reads_first(finding);
        }
    }
}
