/* One mistake in each kernel, on the line that is marked with the rule that finds it. */

kernel void past_end(global int *data)
{
    int i = get_global_id(0);
    data[i + 1] = i; /* bad-access */
}

kernel void far_inside(global int *data, global const int *place)
{
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    data[place[i]] = i; /* bad-access */
}

kernel void before_start(global int *data, global const int *place)
{
    int i = get_global_id(0);
    int before = place[place[i]]; /* bad-access */
    data[i] = before;
}

kernel void past_row(global int *row)
{
    row[get_global_id(0)] = 1; /* bad-access */
}

kernel void past_local(global int *data)
{
    local int tile[63];
    tile[get_local_id(0)] = 1; /* bad-access */
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[0];
}

kernel void past_private(global int *data)
{
    int window[4] = {0};
    data[get_global_id(0)] = window[get_local_id(0) % 5]; /* bad-access */
}

kernel void past_local_rarely(global int *data, global const int *place)
{
    local int bins[64];
    bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int i = get_global_id(0);
    data[i] = bins[place[i] == i ? 0 : 64]; /* bad-access */
}

kernel void no_barrier(global int *data)
{
    local int tile[64];
    tile[get_local_id(0)] = data[get_global_id(0)];
    data[get_global_id(0)] = tile[63 - get_local_id(0)]; /* data-race */
}

kernel void groups_add(global int *data)
{
    if (get_local_id(0) == 0)
        data[0] += 1; /* data-race */
}

kernel void large_shift(global int *data)
{
    int i = get_global_id(0);
    if (i > 0)
        data[i] = data[i - 1] + 1; /* data-race */
}

kernel void wrong_fence(global int *data)
{
    int i = get_global_id(0);
    data[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        data[i] = data[i + 1]; /* data-race */
}

kernel void some_wait(global int *data)
{
    if (get_local_id(0) >= 32 + data[0])
        return;
    barrier(CLK_LOCAL_MEM_FENCE); /* divergence */
}

kernel void unset_flag(global int *data)
{
    int is_odd;
    if (get_global_id(0) % 2)
        is_odd = 1;
    if (is_odd) /* uninitialized-value */
        data[get_global_id(0)] = 1;
}

kernel void unset_sum(global int *data)
{
    int sum;
    for (int i = 0; i < 3; i++)
        sum += i;
    data[get_global_id(0)] = sum; /* uninitialized-value */
}

#define SHARED local

kernel void half_set_tile(global int *data)
{
    SHARED int count, tile[64];
    if (get_local_id(0) < 32)
        tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[get_local_id(0)] > 0; /* uninitialized-value */
}

kernel void never_cleared(global int *data)
{
    data[get_global_id(0)] += 1; /* uninitialized-value */
}

kernel void to_read_only(global int *data)
{
    data[get_global_id(0)] = 1; /* access-mode */
}

/* These are sound, though a checker may object. */

typedef struct {
    char tag;
    int value;
} padded;

kernel void sound_padding(global padded *data)
{
    padded own;
    own.tag = 1;
    own.value = 2;
    if (get_global_id(0) < 64)
        data[get_global_id(0)] = own;
}

kernel void sound_float_sum(global int *data)
{
    int seen;
    do {
        seen = data[0];
    } while (atomic_cmpxchg(data, seen, as_int(as_float(seen) + 1)) != seen);
}

kernel void sound_discard(global int *data)
{
    local int tile[65];
    tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    int next = max(tile[get_local_id(0) + 1], 0);
    data[get_global_id(0)] = get_local_id(0) < 63 ? next : 0;
}

kernel void sound_in_place(global int *data)
{
    int other = data[get_global_id(0) ^ 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = other + 1;
}

kernel void sound_flag(global int *data)
{
    data[0] = 1;
}

kernel void sound_vectors(global int *data)
{
    if (get_global_id(0) < 200)
        ((global int4 *)data)[get_global_id(0)] += 1;
}
