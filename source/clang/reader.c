#include "source/clang/reader.h"

#include "source/clang/parser.h"

static bool compile(void *target, const struct model *model, uint32_t program,
                    struct source_facts *facts)
{
    AUTO(parser) parser = NULL;
    AUTO(error) error = parser_open(target, &parser);
    SCOPED(unit) unit = unit_of_program(model, program);
    return !error && parser_read_facts(parser, &unit, facts);
}

struct source_reader *compiling_reader_new(const struct model *model, struct source_target *target)
{
    struct source_reader *reader = source_reader_new(model);
    source_reader_set_compiler(reader, compile, target);
    return reader;
}
