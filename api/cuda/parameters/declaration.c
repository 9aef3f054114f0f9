#include "api/cuda/parameters/declaration.h"

void declaration_clear(struct declaration *declaration)
{
    g_free(TAKE(declaration->sizes).items);
    field_list_clear(&declaration->fields);
}

void declaration_add(struct declaration *declaration, const char *name, struct source_type type)
{
    uint64_t size = type.is_pointer ? sizeof(uint64_t) : type.size;
    *list_add(&declaration->fields) = (struct argument_field){
        .index = declaration->sizes.count, .size = size, .parameter = {g_strdup(name), type}};
    *list_add(&declaration->sizes) = size;
}
