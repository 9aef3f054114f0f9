/* What the parts of the translation share. The strings that they make last until its end. */
#pragma once

#include "api/cuda/ptx/translate/translation.h"

enum {
    MOST_MODIFIERS = 12
};

/* A name that is declared. */
struct symbol {
    const struct ptx_variable *variable;
    const char *address; /* a C expression; for a register, how its variables' names start */
    const char *origin;
};

struct translator {
    const struct ptx_module *module;
    struct translation result;
    GPtrArray *strings;
    GPtrArray *scopes;     /* tables of struct symbol, the module's first */
    GPtrArray *labels;     /* likewise, of their names in C */
    GPtrArray *functions;  /* to be translated, in the order of first use */
    GHashTable *registers; /* of the current function that have been used */
    GString *globals;
    GString *locals;
    GString *body;
    struct view *view;      /* NULL but for a debugger */
    GString *members;       /* then the locals are those of a struct */
    GString *member_macros; /* which these lead to */
    unsigned next_number;

    /* The instruction at hand. */
    const struct ptx_function *function;
    const struct ptx_statement *statement;
    const char *modifiers[MOST_MODIFIERS]; /* NULL once taken */
    const struct ptx_type *types[2];
    bool is_lacking;
};

const char *text(struct translator *translator, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Adds to the instruction's line. */
void emit(struct translator *translator, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Declares a variable of the function. `sides` is "" or as "[4]"; `value` may be NULL. */
void add_local(struct translator *translator, const char *type, const char *name, const char *sides,
               const char *value);

/* The #line for what follows, or a space where the place is unknown. */
const char *line_directive(struct translator *translator, struct ptx_place place);

/* Marks the instruction as one that the device lacks. Gives an expression, for the sake of callers.
 */
const char *lack(struct translator *translator);

/* Takes the modifier if the instruction has it. One that is left makes the instruction lacking. */
bool takes(struct translator *translator, const char *modifier);

/* The index of the one of those, up to a NULL, that it takes; or -1. */
int takes_one_of(struct translator *translator, const char *const *modifiers);
#define TAKES_ONE_OF(translator, ...)                                                              \
    takes_one_of(translator, (const char *const[]){__VA_ARGS__, NULL})

enum ptx_space takes_space(struct translator *translator);

/* Passes over those that only say how caches and other processors are to see an access. */
void takes_hints(struct translator *translator);

unsigned add_site(struct translator *translator, enum ptx_space space, enum access_kind access);

/* Tells the device of a value in the register `written`, if that was asked for. */
void note_value(struct translator *translator, const char *written, const char *value);

/* An operand that is missing makes the instruction lacking. */
const struct ptx_operand *operand_at(struct translator *translator, size_t index);

/* "u32" or "s32", for all lanes of the type. */
const char *c_type(struct translator *translator, const struct ptx_type *type);

/* The index of the function among those that are translated, to which it is added. */
unsigned use_function(struct translator *translator, const struct ptx_function *function);

/* Each translates the instruction if it is one of its own, and says whether it is. */
typedef bool instruction_family(struct translator *translator, const char *opcode);
