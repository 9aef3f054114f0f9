/*
 * A launch's arguments taken apart, for an API whose pointers may lie inside structs. A diagnosis
 * takes each field for an argument of its own.
 */
#pragma once

#include "core/model/model.h"
#include "source/text/facts.h"

struct argument_field {
    size_t index;    /* of the call's argument */
    uint64_t offset; /* in that */
    uint64_t size;
    struct source_parameter parameter; /* with a name like "table.slots", or "" */
    struct value value;
};

struct field_list {
    struct argument_field *items;
    size_t count;
};

void field_list_clear(struct field_list *fields);

/* Gives each field its value: a pointer where it holds the address of some memory. */
void fields_take_values(struct field_list *fields, const struct model *model,
                        const struct launch *launch);

/* The memory that was made last, of all that have held the address before that call; or NULL. */
const struct object *memory_at_address(const struct model *model, uint64_t address,
                                       uint64_t number);

/* Changes the field in a copy of the launch's call. */
void field_set_bytes(const struct argument_field *field, struct call *launch, GBytes *bytes);
