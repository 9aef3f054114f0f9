#include "minimizer/passes/offers.h"

#include "core/base/hash.h"

struct offers {
    GPtrArray *in_order;
    GHashTable *offered;
    GHashTable *retired;
    GHashTable *seen_in_walk; /* how often, by key */
    uint64_t pass;
};

struct offers *offers_new(void)
{
    struct offers *offers = g_new0(struct offers, 1);
    offers->in_order = g_ptr_array_new();
    offers->offered = g_hash_table_new(NULL, NULL);
    offers->retired = g_hash_table_new(NULL, NULL);
    offers->seen_in_walk = g_hash_table_new(NULL, NULL);
    return offers;
}

void offers_free(struct offers *offers)
{
    g_ptr_array_unref(offers->in_order);
    g_hash_table_unref(offers->offered);
    g_hash_table_unref(offers->retired);
    g_hash_table_unref(offers->seen_in_walk);
    g_free(offers);
}

void offers_begin_walk(struct offers *offers, const char *pass)
{
    offers->pass = hash_text(pass);
    g_hash_table_remove_all(offers->seen_in_walk);
}

bool offers_add(struct offers *offers, uint64_t key)
{
    size_t earlier =
        GPOINTER_TO_SIZE(g_hash_table_lookup(offers->seen_in_walk, GSIZE_TO_POINTER(key)));
    g_hash_table_insert(offers->seen_in_walk, GSIZE_TO_POINTER(key), GSIZE_TO_POINTER(earlier + 1));

    void *offer = GSIZE_TO_POINTER(KEY(offers->pass, key, earlier));
    if (g_hash_table_contains(offers->retired, offer) || !g_hash_table_add(offers->offered, offer))
        return false;

    g_ptr_array_add(offers->in_order, offer);
    return true;
}

size_t offers_count(const struct offers *offers)
{
    return offers->in_order->len;
}

void offers_rewind(struct offers *offers, size_t count)
{
    for (size_t i = count; i < offers->in_order->len; i++)
        g_hash_table_remove(offers->offered, offers->in_order->pdata[i]);
    g_ptr_array_set_size(offers->in_order, (int)count);
}

void offers_retire(struct offers *offers, size_t position)
{
    g_hash_table_add(offers->retired, offers->in_order->pdata[position]);
}
