#include "check/formats/formats.h"
#include "core/base/digest.h"
#include "core/base/plain_text.h"

#define SARIF_SCHEMA                                                                               \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

/* A viewer would make a link of "[a](b)". */
static json_t *message_of(const char *text)
{
    g_autofree char *plain = plain_line(text);
    g_autoptr(GString) safe = g_string_new(plain);
    g_string_replace(safe, "](", "] (", 0);
    return json_pack("{so}", "text", json_text(safe->str));
}

static json_t *artifact_of(const char *path)
{
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *prefix = g_strconcat(folder, G_DIR_SEPARATOR_S, NULL);
    g_autofree char *whole = g_canonicalize_filename(path, folder);
    bool is_below = g_str_has_prefix(whole, prefix);

    g_autofree char *escaped =
        g_uri_escape_string(whole + (is_below ? strlen(prefix) : 0), "/", FALSE);
    g_autofree char *uri = g_strconcat(is_below ? "" : "file://", escaped, NULL);
    return json_pack("{ss}", "uri", uri);
}

/* NULL where there is no file. */
static json_t *physical_location(struct file_line place)
{
    if (!place.file)
        return NULL;

    json_t *region = place.line > 0 ? json_pack("{si}", "startLine", place.line) : NULL;
    return json_pack("{so so*}", "artifactLocation", artifact_of(place.file), "region", region);
}

/* A kernel that has no file is shown where it is launched. */
static void add_locations(json_t *result, const struct finding *finding)
{
    json_t *in_kernel = physical_location(finding_location(finding));
    json_t *caller = physical_location(finding_caller(finding));
    json_object_set_new(result, "locations",
                        json_pack("[{so* s[{so ss}]}]", "physicalLocation", in_kernel ?: caller,
                                  "logicalLocations", "name", json_text(finding_subject(finding)),
                                  "kind", "function"));
    if (in_kernel && caller)
        json_object_set_new(result, "relatedLocations",
                            json_pack("[{so so}]", "physicalLocation", caller, "message",
                                      message_of("The launch")));
}

/* It stays as it is when lines move, so that a viewer can follow a finding across commits. */
static json_t *fingerprints_of(const struct finding *finding)
{
    g_autofree char *facts =
        g_strdup_printf("%s|%s|%s|%d", finding_rule(finding), finding_subject(finding),
                        finding->statement ?: "", finding->argument);
    g_autofree char *digest = id_from_text(facts);
    return json_pack("{ss}", "crashtool/v1", digest);
}

static json_t *result_of(const struct finding *finding)
{
    const char *test = finding->tests.count ? finding->tests.items[0] : NULL;
    g_autofree char *text = test ? g_strdup_printf("%s Seen in %s.", finding->diagnosis.cause, test)
                                 : g_strdup(finding->diagnosis.cause);
    json_t *result =
        json_pack("{ss ss so so s{so}}", "ruleId", finding_rule(finding), "level", "error",
                  "message", message_of(text), "partialFingerprints", fingerprints_of(finding),
                  "properties", "tests", strings_to_json(&finding->tests));
    add_locations(result, finding);

    if (finding->suppression)
        json_object_set_new(result, "suppressions",
                            json_pack("[{ss so}]", "kind", "external", "justification",
                                      json_text(finding->suppression)));
    else
        json_object_set_new(json_object_get(result, "properties"), "report",
                            json_text(finding->report->id));
    return result;
}

static json_t *rules_of(const struct finding_list *findings)
{
    json_t *rules = json_array();
    SCOPED(string_list) known = {0};
    FOR_EACH (finding, *findings) {
        if (string_list_has(&known, finding_rule(finding)))
            continue;

        string_list_add(&known, "%s", finding_rule(finding));
        json_array_append_new(rules,
                              json_pack("{ss so}", "id", finding_rule(finding), "shortDescription",
                                        message_of(fault_name(&finding->report->fault))));
    }
    return rules;
}

static json_t *invocation_of(const struct coverage *coverage)
{
    json_t *notes = json_array();
    SCOPED(string_list) sentences = coverage_sentences(coverage);
    FOR_EACH (sentence, sentences)
        json_array_append_new(
            notes, json_pack("{ss so}", "level", "note", "message", message_of(*sentence)));
    return json_pack("{sb so}", "executionSuccessful", !coverage->is_cut_short,
                     "toolExecutionNotifications", notes);
}

char *check_as_sarif(const struct check_result *result)
{
    json_t *results = json_array();
    FOR_EACH (finding, result->findings)
        json_array_append_new(results, result_of(finding));

    json_t *tool = json_pack("{s{ss ss so}}", "driver", "name", "crashtool", "version",
                             CRASHTOOL_VERSION, "rules", rules_of(&result->findings));
    AUTO_JSON log = json_pack("{ss ss s[{so s[o] so}]}", "$schema", SARIF_SCHEMA, "version",
                              "2.1.0", "runs", "tool", tool, "invocations",
                              invocation_of(&result->coverage), "results", results);

    GString *text = g_string_new(NULL);
    json_append(text, log);
    return g_string_free(g_string_append_c(text, '\n'), FALSE);
}
