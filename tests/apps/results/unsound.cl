/* Kernels whose results differ between PoCL and Oclgrind, each for one reason. */

kernel void prepare(global const float *x, global int *out)
{
    out[get_global_id(0)] = 0;
}

#ifdef RACE
kernel void total(global const float *x, global int *out)
{
    local int sums[8];
    int l = get_local_id(0);
    sums[l] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 4; step > 0; step /= 2) {
        if (l < step)
            sums[l] += sums[l + step];
        if (step > 2)
            barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0)
        out[get_group_id(0)] = sums[0];
}
#endif

#ifdef UNINITIALIZED
kernel void recall(global const float *x, global int *out)
{
    int seen[64];
    int l = get_local_id(0);
    for (int k = 0; k < 8 + l; k++)
        seen[k] = k;
    out[get_global_id(0)] = seen[l * 9];
}
#endif

#ifdef CONVERSION
typedef struct {
    float weight;
    int2 cell;
} particle;

kernel void locate(global const float *x, global particle *out)
{
    size_t i = get_global_id(0);
    out[i].weight = x[i];
    out[i].cell.y = (int)(i == 5 ? x[i] * 1e12f : x[i] * 4);
}
#endif

#ifdef OVERFLOW
enum { SIDE = 2 };
constant int limits[SIDE * SIDE] = {SIDE + 1, -4};
#define TWICE(a) ((a) + (a))

/* Sound arithmetic in many forms, all of which the search for an overflow must get through. */
static int harmless(global const float *x, int n)
{
    struct { int4 v; uchar c; } s = {(int4)(n + 1, -n, 2, 3), 250};
    int table[SIDE + 2] = {n * 2, TWICE(n)};
    uint wraps = UINT_MAX;
    s.v.xy += s.v.zw * -2;
    s.c += 9;
    wraps++;
    for (int i = SIDE; i-- > 0; x++)
        table[i + 1] -= (int)(*(x + 0) * -3.0f) % (i + 1);
    switch (n % 3) {
    case SIDE - 1:
        return convert_int2((float2)(x[0]) / 2).y + sizeof(table) / sizeof(*table);
    default:
        return n > 4 ? -limits[n & 3] : (long)INT_MAX * n / (LONG_MAX - wraps) + s.v.x - s.c;
    }
}

kernel void grows(global const float *x, global int *out)
{
    int large = INT_MAX - (harmless(x, get_global_id(0)) > 1000);
    out[get_global_id(0)] = hadd(large + 2, large + 3);
}
#endif

#ifdef OPTION
kernel void rescale(global const float *x, global float *out)
{
    volatile float tiny = x[get_global_id(0)] * 1e-20f * 1e-19f;
    out[get_global_id(0)] = tiny * 1e38f;
}
#endif

#ifdef GROUP
kernel void rank(global const float *x, global int *out)
{
    out[get_global_id(0)] = get_local_id(0);
}
#endif

/* Debian's PoCL 3.1, and 5.0, lose what the items found in the first loop. */
#ifdef MISCOMPILED
kernel void largest(global const float *x, global float *out, uint count)
{
    local float best[8];
    float own = 0;
    for (uint i = get_local_id(0); i < count; i += get_local_size(0))
        own = max(own, x[i]);
    best[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint width = 1; width < get_local_size(0); width *= 2) {
        if (get_local_id(0) + width < get_local_size(0) && get_local_id(0) % (2 * width) == 0)
            best[get_local_id(0)] = max(best[get_local_id(0)], best[get_local_id(0) + width]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    own = best[0];
    if (get_local_id(0) == 0)
        out[get_group_id(0)] = own;
}
#endif
