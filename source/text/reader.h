/*
 * Gives the facts of a trace's programs, reading each source once for each set of options. This
 * one reads tokens; source/clang/reader.h makes one that compiles. It serves one thread.
 */
#pragma once

#include "core/model/model.h"
#include "source/text/language.h"

struct source_reader;

/* The model must outlive it. */
struct source_reader *source_reader_new(const struct model *model);
void source_reader_free(struct source_reader *reader);
DEFINE_AUTO(source_reader)

/* Fills zeroed facts, or gives false to leave the program to its tokens. */
typedef bool facts_compiler(void *context, const struct model *model, uint32_t program,
                            struct source_facts *facts);
void source_reader_set_compiler(struct source_reader *reader, facts_compiler *compile,
                                void *context);

/* The reader owns what these give. NULL for a program that came as a driver's own binary. */
const struct source_facts *program_facts(struct source_reader *reader, uint32_t program);

/*
 * The function of a kernel object, or NULL. `unit`, which may be NULL, gets the program that
 * defines it: for a linked one, that is one of its units.
 */
const struct source_function *kernel_function(struct source_reader *reader, uint32_t kernel,
                                              uint32_t *unit);

/* The parameter that a call binds, or NULL. */
const struct source_parameter *parameter_bound_by(struct source_reader *reader,
                                                  const struct call *call);

/* The enum kernel_use of a kernel object and all that it calls. In doubt, it says more. */
unsigned kernel_uses(struct source_reader *reader, uint32_t kernel);

/* Gives the three sizes of group that a kernel object requires; false where it names none. */
bool kernel_required_group(struct source_reader *reader, uint32_t kernel, uint64_t *sizes);
