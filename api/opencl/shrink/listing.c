#include "api/opencl/shrink/listing.h"

#define QUOTED "\"(?:\\\\.|[^\"\\\\])*+\""

static GStrv matches_of(const GRegex *pattern, const char *text)
{
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *part = g_match_info_fetch(match, 0);
        g_strv_builder_add(found, part);
    }
    return g_strv_builder_end(found);
}

static GRegex *compiled(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
}

static void take_words(struct listed *instruction, GStrv words)
{
    g_strfreev(instruction->words);
    *instruction = (struct listed){0};
    if (!words || !words[0]) {
        g_strfreev(words);
        return;
    }

    bool has_result = g_strv_length(words) > 2 && strcmp(words[1], "=") == 0;
    char **opcode = words + (has_result ? 2 : 0);
    *instruction = (struct listed){words, has_result ? words[0] : NULL, *opcode, opcode + 1,
                                   g_strv_length(opcode + 1)};
}

void listed_set(struct listed *instruction, const char *line)
{
    take_words(instruction, line ? g_strsplit(line, " ", -1) : NULL);
}

struct spirv_listing spirv_listing_read(const char *text)
{
    g_autoptr(GRegex) line_pattern = compiled("(?:" QUOTED "|[^\"\\n]++)++");
    g_autoptr(GRegex) word_pattern = compiled(QUOTED "|\\S++");
    g_auto(GStrv) lines = matches_of(line_pattern, text);

    struct spirv_listing listing = {0};
    for (char **line = lines; *line; line++)
        take_words(list_add(&listing), matches_of(word_pattern, *line));
    return listing;
}

void spirv_listing_clear(struct spirv_listing *listing)
{
    FOR_EACH (instruction, *listing)
        g_strfreev(instruction->words);
    g_free(listing->items);
}

bool listed_is(const struct listed *instruction, const char *pattern)
{
    return instruction->words && g_pattern_match_simple(pattern, instruction->opcode);
}

const char *listed_operand(const struct listed *instruction, size_t index)
{
    return index < instruction->count ? instruction->operands[index] : "";
}

bool listed_has_effect(const struct listed *instruction)
{
    static const char *const opcodes[] = {"OpStore",       "OpCopyMemory*", "OpFunctionCall",
                                          "OpAtomic*",     "Op*Barrier",    "OpImageWrite",
                                          "OpGroupAsync*", "OpGroupWait*",  "Op*Pipe*"};
    for (size_t i = 0; i < G_N_ELEMENTS(opcodes); i++) {
        if (listed_is(instruction, opcodes[i]))
            return !listed_is(instruction, "OpType*");
    }

    if (listed_is(instruction, "OpExtInst"))
        return g_regex_match_simple(
            "^(vstore|printf|fract|frexp|modf|sincos|remquo|lgamma_r|Debug)",
            listed_operand(instruction, 2), G_REGEX_RAW, 0);
    return listed_is(instruction, "OpLoad") && strstr(listed_operand(instruction, 2), "Volatile");
}

/* ---- What is used */

struct usage {
    const struct spirv_listing *listing;
    GHashTable *makers; /* of each id */
    bool *is_used;      /* for each instruction */
    GPtrArray *pending;
};

static void use(struct usage *usage, const struct listed *instruction)
{
    if (!instruction || usage->is_used[instruction - usage->listing->items])
        return;

    usage->is_used[instruction - usage->listing->items] = true;
    g_ptr_array_add(usage->pending, (void *)instruction);
}

static bool is_id_used(const struct usage *usage, const char *id)
{
    const struct listed *maker = g_hash_table_lookup(usage->makers, id);
    return maker && usage->is_used[maker - usage->listing->items];
}

/* It says something of its first operand, and goes with that. */
static bool is_annotation(const struct listed *instruction)
{
    return listed_is(instruction, "Op*Name") || listed_is(instruction, "Op*Decorate") ||
           listed_is(instruction, "OpExecutionMode") || listed_is(instruction, "OpLifetime*");
}

static void use_body(struct usage *usage, const struct listed *function)
{
    const struct listed *end = usage->listing->items + usage->listing->count;
    for (const struct listed *each = function + 1;
         each < end && !listed_is(each - 1, "OpFunctionEnd"); each++) {
        bool is_frame = listed_is(each, "OpLabel") || listed_is(each, "OpFunctionParameter");
        if (each->words && !is_annotation(each) &&
            (!each->result || is_frame || listed_has_effect(each)))
            use(usage, each);
    }
}

static void follow_uses(struct usage *usage)
{
    while (usage->pending->len > 0) {
        const struct listed *user =
            g_ptr_array_steal_index(usage->pending, usage->pending->len - 1);
        size_t count = listed_is(user, "OpEntryPoint") ? MIN(user->count, 2) : user->count;
        for (size_t i = 0; i < count; i++)
            use(usage, g_hash_table_lookup(usage->makers, user->operands[i]));
        if (listed_is(user, "OpFunction"))
            use_body(usage, user);
    }
}

static void append_instruction(GString *text, const struct usage *usage,
                               const struct listed *instruction)
{
    /* An entry point lists the variables that it uses. */
    for (char **word = instruction->words; *word; word++) {
        if (**word != '%' || is_id_used(usage, *word))
            g_string_append_printf(text, "%s ", *word);
    }
    g_string_append_c(text, '\n');
}

char *spirv_listing_write_used(const struct spirv_listing *listing)
{
    g_autoptr(GHashTable) makers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree bool *is_used = g_new0(bool, listing->count + 1);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    struct usage usage = {listing, makers, is_used, pending};

    bool is_in_functions = false;
    FOR_EACH (instruction, *listing) {
        is_in_functions |= listed_is(instruction, "OpFunction");
        if (instruction->result)
            g_hash_table_insert(makers, (void *)instruction->result, instruction);
        else if (instruction->words && !is_in_functions && !is_annotation(instruction))
            use(&usage, instruction);
    }
    follow_uses(&usage);

    GString *text = g_string_new(NULL);
    FOR_EACH (instruction, *listing) {
        if (is_annotation(instruction) ? is_id_used(&usage, listed_operand(instruction, 0))
                                       : is_used[instruction - listing->items])
            append_instruction(text, &usage, instruction);
    }
    return g_string_free(text, FALSE);
}
