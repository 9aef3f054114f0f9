#include "api/cuda/ptx/text/parser.h"

#include "api/cuda/ptx/text/lexer.h"

#define LARGEST_VARIABLE ((uint64_t)1 << 36)

enum {
    DEEPEST_NESTING = 32
};

struct parser {
    struct ptx_lexer lexer;
    struct ptx_module *module;
    struct ptx_place place;
    GHashTable
        *callers; /* for each place in an inlined function, the one that it was called from */
    int depth;
    char *problem;
};

#define TAKES(text) lexer_takes(&parser->lexer, text)
#define IS_AT(text) lexer_is_at(&parser->lexer, text)

/* From here on the text has ended, so that every loop does too. */
static void fail(struct parser *parser, const char *wanted)
{
    if (!parser->problem)
        parser->problem = g_strdup_printf("line %d of the PTX has \"%.40s\" in the place of %s",
                                          parser->lexer.line, parser->lexer.text, wanted);
    parser->lexer.rest = "";
    lexer_advance(&parser->lexer);
}

static bool has_ended(const struct parser *parser)
{
    return parser->lexer.kind == TOKEN_OF_END;
}

static void expect(struct parser *parser, const char *text)
{
    if (!TAKES(text))
        fail(parser, text);
}

static const char *take_token(struct parser *parser, enum ptx_token_kind kind, const char *wanted)
{
    const char *text = parser->lexer.text;
    if (parser->lexer.kind == kind)
        lexer_advance(&parser->lexer);
    else
        fail(parser, wanted);
    return text;
}

static const char *take_name(struct parser *parser)
{
    return take_token(parser, TOKEN_OF_WORD, "a name");
}

static void skip_line(struct parser *parser)
{
    for (int line = parser->lexer.line; !has_ended(parser) && parser->lexer.line == line;)
        lexer_advance(&parser->lexer);
}

static void skip_past(struct parser *parser, const char *text)
{
    while (!has_ended(parser) && !TAKES(text))
        lexer_advance(&parser->lexer);
}

/* ---- Operands */

static struct ptx_operand read_number(struct parser *parser)
{
    bool is_negative = TAKES("-");
    const char *text = take_token(parser, TOKEN_OF_NUMBER, "a number");
    char form = text[0] == '0' ? g_ascii_tolower(text[1]) : '\0';
    struct ptx_operand operand = {.kind = PTX_FLOAT_BITS, .is_single = form == 'f'};

    if (form == 'f' || form == 'd') {
        operand.number = g_ascii_strtoull(text + 2, NULL, 16) ^ (uint64_t)is_negative
                                                                    << (form == 'f' ? 31 : 63);
    } else if (form != 'x' && strpbrk(text, ".eE")) {
        double value = is_negative ? -g_ascii_strtod(text, NULL) : g_ascii_strtod(text, NULL);
        memcpy(&operand.number, &value, sizeof value);
    } else {
        uint64_t number =
            form == 'b' ? g_ascii_strtoull(text + 2, NULL, 2) : g_ascii_strtoull(text, NULL, 0);
        operand = (struct ptx_operand){PTX_INTEGER, .number = is_negative ? -number : number};
    }
    return operand;
}

static uint64_t take_integer(struct parser *parser)
{
    return read_number(parser).number;
}

static uint64_t take_offset(struct parser *parser)
{
    uint64_t offset = 0;
    while (!has_ended(parser) && (TAKES("+") || IS_AT("-")))
        offset += take_integer(parser);
    return offset;
}

static struct ptx_operand read_operand(struct parser *parser);

static struct ptx_operand read_items(struct parser *parser, enum ptx_operand_kind kind,
                                     const char *end)
{
    struct ptx_operand list = {.kind = kind};
    if (++parser->depth > DEEPEST_NESTING)
        fail(parser, "an operand");
    while (!has_ended(parser) && !TAKES(end)) {
        *list_add(&list.items) = read_operand(parser);
        if (!IS_AT(end))
            expect(parser, ",");
    }
    parser->depth--;
    return list;
}

/* Those of textures have more parts, which are passed over. */
static struct ptx_operand read_address(struct parser *parser)
{
    struct ptx_operand address = {.kind = PTX_ADDRESS};
    if (parser->lexer.kind == TOKEN_OF_WORD)
        address.name = take_name(parser);
    else
        address.number = take_integer(parser);
    address.number += take_offset(parser);
    skip_past(parser, "]");
    return address;
}

static struct ptx_operand read_named(struct parser *parser)
{
    struct ptx_operand operand = {.kind = PTX_NAME, .is_negated = TAKES("!")};
    operand.name = take_name(parser);
    if (strcmp(operand.name, "generic") == 0 && TAKES("(")) {
        operand.name = take_name(parser);
        expect(parser, ")");
    }
    operand.number = take_offset(parser);
    if (!TAKES("|"))
        return operand;

    struct ptx_operand pair = {.kind = PTX_PAIR};
    *list_add(&pair.items) = operand;
    *list_add(&pair.items) = (struct ptx_operand){PTX_NAME, .name = take_name(parser)};
    return pair;
}

static struct ptx_operand read_operand(struct parser *parser)
{
    if (TAKES("["))
        return read_address(parser);
    if (TAKES("{"))
        return read_items(parser, PTX_VECTOR, "}");
    if (TAKES("("))
        return read_items(parser, PTX_LIST, ")");
    if (parser->lexer.kind != TOKEN_OF_NUMBER && !IS_AT("-"))
        return read_named(parser);

    /* 0xFF00(name) is one byte of an address. */
    struct ptx_operand number = read_number(parser);
    if (!number.number || !TAKES("("))
        return number;

    struct ptx_operand address = read_named(parser);
    address.byte = 1 + __builtin_ctzll(number.number) / 8;
    expect(parser, ")");
    return address;
}

/* ---- Variables */

static struct ptx_variable read_qualifiers(struct parser *parser)
{
    struct ptx_variable variable = {.size = 1};
    bool describes_target = false;
    while (parser->lexer.kind == TOKEN_OF_WORD && parser->lexer.text[0] == '.') {
        const char *word = take_name(parser) + 1;
        uint64_t alignment = strcmp(word, "align") == 0 ? take_integer(parser) : 0;
        describes_target |= strcmp(word, "ptr") == 0;
        if (describes_target)
            continue;

        if (strcmp(word, "attribute") == 0)
            skip_past(parser, ")");
        if (word[0] == 'v' && g_ascii_isdigit(word[1]))
            variable.size = g_ascii_digit_value(word[1]);
        variable.alignment = alignment ?: variable.alignment;
        variable.space = ptx_space_named(word) ?: variable.space;
        variable.type = ptx_type_named(word) ?: variable.type;
    }

    variable.size *= variable.type ? (uint64_t)ptx_type_size(variable.type) : sizeof(uint64_t);
    variable.alignment = MAX(variable.alignment, MAX(variable.size, 1));
    if (variable.alignment > UINT16_MAX || (variable.alignment & (variable.alignment - 1)))
        fail(parser, "a variable with a usual alignment");
    return variable;
}

static void add_values(struct ptx_variable *variable, struct ptx_operand value)
{
    if (value.kind != PTX_VECTOR) {
        *list_add(&variable->values) = value;
        return;
    }
    FOR_EACH (item, value.items)
        add_values(variable, *item);
    g_free(value.items.items);
}

static struct ptx_variable read_declarator(struct parser *parser, struct ptx_variable variable)
{
    uint64_t element_size = variable.size;
    variable.name = take_name(parser);
    if (TAKES("<")) {
        variable.count = take_integer(parser);
        expect(parser, ">");
    }
    while (TAKES("[")) {
        uint64_t count = IS_AT("]") ? 0 : take_integer(parser);
        if (count > LARGEST_VARIABLE / MAX(variable.size, 1))
            fail(parser, "a smaller array");
        variable.size *= count;
        expect(parser, "]");
    }
    if (TAKES("="))
        add_values(&variable, read_operand(parser));
    variable.size = variable.size ?: variable.values.count * element_size;
    return variable;
}

/* ---- Functions */

static struct ptx_place read_place(struct parser *parser)
{
    int file = (int)take_integer(parser);
    int line = (int)take_integer(parser);
    return (struct ptx_place){file, line, (int)take_integer(parser)};
}

static bool is_toolkits(const struct parser *parser, int file)
{
    const char *path = g_hash_table_lookup(parser->module->files, GINT_TO_POINTER(file));
    return path && g_regex_match_simple("/(include|site-packages|dist-packages)/|^__nv|^<", path,
                                        G_REGEX_RAW, 0);
}

static void *place_key(struct ptx_place place)
{
    return GSIZE_TO_POINTER((uint64_t)place.file << 48 ^ (uint64_t)place.line << 16 ^
                            (unsigned)place.column);
}

/* Code that is inlined from a library's header counts as the line that called it. */
static void read_location(struct parser *parser)
{
    int line = parser->lexer.line;
    struct ptx_place place = read_place(parser);
    parser->place = place;
    while (!has_ended(parser) && parser->lexer.line == line) {
        if (!TAKES("inlined_at")) {
            lexer_advance(&parser->lexer);
            continue;
        }

        struct ptx_place caller = read_place(parser);
        const struct ptx_place *outer = g_hash_table_lookup(parser->callers, place_key(caller));
        if (is_toolkits(parser, place.file))
            parser->place = outer ? *outer : caller;
        g_hash_table_insert(parser->callers, place_key(place),
                            g_memdup2(&parser->place, sizeof place));
    }
}

static struct ptx_statement *add_statement(struct parser *parser, struct ptx_function *function,
                                           enum ptx_statement_kind kind)
{
    struct ptx_statement *statement = list_add(&function->body);
    *statement =
        (struct ptx_statement){.kind = kind, .line = parser->lexer.line, .place = parser->place};
    return statement;
}

static void read_declarations(struct parser *parser, struct ptx_function *function)
{
    struct ptx_variable qualifiers = read_qualifiers(parser);
    do
        add_statement(parser, function, PTX_DECLARATION)->variable =
            read_declarator(parser, qualifiers);
    while (TAKES(","));
    expect(parser, ";");
}

/* A list of branch targets reads like an instruction, after its label. */
static void read_instruction(struct parser *parser, struct ptx_function *function)
{
    struct ptx_statement *statement = add_statement(parser, function, PTX_INSTRUCTION);
    if (TAKES("@"))
        statement->guard = read_named(parser);
    statement->name = take_name(parser);
    if (TAKES(":")) {
        statement->kind = PTX_LABEL;
        return;
    }

    struct ptx_operand operands = read_items(parser, PTX_LIST, ";");
    statement->operands.items = operands.items.items;
    statement->operands.count = operands.items.count;
}

static void read_body(struct parser *parser, struct ptx_function *function)
{
    function->is_defined = true;
    parser->place = (struct ptx_place){0};
    for (int depth = 1; depth > 0;) {
        if (has_ended(parser) || depth > DEEPEST_NESTING)
            return fail(parser, "}");

        if (IS_AT("{") || IS_AT("}")) {
            depth += IS_AT("{") ? 1 : -1;
            add_statement(parser, function, IS_AT("{") ? PTX_OPENING : PTX_CLOSING);
            lexer_advance(&parser->lexer);
        } else if (TAKES(".loc")) {
            read_location(parser);
        } else if (IS_AT(".pragma") || IS_AT(".callprototype") || IS_AT(".calltargets") ||
                   IS_AT(";")) {
            skip_past(parser, ";");
        } else if (parser->lexer.text[0] == '.' && !IS_AT(".branchtargets")) {
            read_declarations(parser, function);
        } else {
            read_instruction(parser, function);
        }
    }
}

static void read_parameters(struct parser *parser, struct ptx_function *function)
{
    for (bool has_more = TAKES("(") && !TAKES(")"); has_more && !has_ended(parser);) {
        *list_add(&function->parameters) = read_declarator(parser, read_qualifiers(parser));
        has_more = TAKES(",");
        if (!has_more)
            expect(parser, ")");
    }
}

static void read_function(struct parser *parser, bool is_kernel)
{
    struct ptx_function *function = list_add(&parser->module->functions);
    function->is_kernel = is_kernel;
    read_parameters(parser, function);
    function->result_count = function->parameters.count;
    function->name = take_name(parser);
    read_parameters(parser, function);

    while (!has_ended(parser) && !IS_AT("{") && !IS_AT(";")) {
        if (TAKES(".maxntid") || TAKES(".reqntid")) {
            function->most_threads = take_integer(parser);
            while (TAKES(","))
                function->most_threads *= take_integer(parser);
        } else if (IS_AT(".pragma")) {
            skip_past(parser, ";");
        } else {
            lexer_advance(&parser->lexer);
        }
    }
    if (!TAKES(";") && TAKES("{"))
        read_body(parser, function);
}

/* ---- The module */

/* They mostly come last, and are needed first. */
static void read_files(struct parser *parser, const char *text)
{
    g_autoptr(GRegex) directive = g_regex_new("^\\s*\\.file\\s+(\\d{1,6})\\s+\"([^\"\\n]*)\"",
                                              G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(directive, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 1);
        g_hash_table_insert(parser->module->files,
                            GINT_TO_POINTER(g_ascii_strtoll(number, NULL, 10)),
                            g_match_info_fetch(match, 2));
    }
}

static void read_variables(struct parser *parser)
{
    struct ptx_variable qualifiers = read_qualifiers(parser);
    do
        *list_add(&parser->module->variables) = read_declarator(parser, qualifiers);
    while (TAKES(","));
    expect(parser, ";");
}

static void read_directive(struct parser *parser)
{
    while (TAKES(".visible") || TAKES(".extern") || TAKES(".weak") || TAKES(".common"))
        continue;

    if (TAKES(".address_size") && !IS_AT("64"))
        fail(parser, "64");
    else if (IS_AT(".version") || IS_AT(".target") || IS_AT(".file") || IS_AT("64"))
        skip_line(parser);
    else if (IS_AT(".section"))
        skip_past(parser, "}");
    else if (IS_AT(".pragma") || IS_AT(".alias"))
        skip_past(parser, ";");
    else if (TAKES(".entry"))
        read_function(parser, true);
    else if (TAKES(".func"))
        read_function(parser, false);
    else if (parser->lexer.text[0] == '.')
        read_variables(parser);
    else
        fail(parser, "a directive");
}

struct ptx_module *ptx_parse(const char *text, char **problem)
{
    struct ptx_module *module = g_new0(struct ptx_module, 1);
    module->files = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    module->names = g_string_chunk_new(0);
    module->text = g_string_chunk_insert(module->names, text);

    g_autoptr(GHashTable) callers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct parser parser = {{text, module->names, .line = 1}, module, .callers = callers};
    read_files(&parser, text);
    for (lexer_advance(&parser.lexer); !has_ended(&parser);)
        read_directive(&parser);

    *problem = parser.problem;
    if (parser.problem)
        g_clear_pointer(&module, ptx_module_free);
    return module;
}
