/* What stands before a program's functions, or in the file beside it. Each is defined once. */
#pragma once

#include "export/listing/listing.h"

/* What is longer gets a name. */
enum {
    LONGEST_INLINE_STRING = 60,
    MOST_LITERAL_NUMBERS = 16,
};

void constants_begin(struct listing *listing);
void constants_end(struct listing *listing);

/*
 * Names the constant that holds these bytes in this `form`, which is a type or a word of the
 * language's choice. Where `*is_new`, the language must add its definition to listing->constants.
 */
const char *constant_name(struct listing *listing, const char *stem, const char *form,
                          GBytes *bytes, bool *is_new);

/* Whether the bytes have no room in the program. They are then at `*offset` in the file. */
bool constant_goes_to_file(struct listing *listing, GBytes *bytes, size_t *offset);

/* "repro-1f0c93aa.data": it follows from the contents, so no export overwrites another's. */
const char *constants_file_name(struct listing *listing);

/* Gives a binary a file of its own, and that file's name; NULL where another has it. */
const char *constant_module_file(struct listing *listing, GBytes *binary, const char *suffix);

struct side_files constants_take_files(struct listing *listing);

/* Adds the items to listing->constants with commas, on indented lines that are filled. */
void constant_add_items(struct listing *listing, const struct string_list *items);
