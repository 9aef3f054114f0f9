/* Kernels that keep the rules, and whose results the specification lets differ between devices. */

/* Nearly all of the product cancels, so fusing the operations changes most digits. */
kernel void cancel(global const float *x, global float *out)
{
    size_t i = get_global_id(0);
    float square = x[i] * x[i];
    out[i] = x[i] * x[i] - square * 0.99999994f;
}

/* Rounding decides how often the loop runs. */
kernel void escape(global const float *x, global int *out)
{
    size_t i = get_global_id(0);
    float value = x[i];
    int rounds = 0;
    for (; rounds < 200 && value < 0.9749f; rounds++)
        value = mad(-3.9f * value, value, 3.9f * value);
    out[i] = rounds;
}

/* An error of a few ulps is a whole step in the result. */
kernel void quantize(global const float *x, global uint *out)
{
    size_t i = get_global_id(0);
    out[i] = convert_uint_sat(1e6f * (2 + sin(40 * x[i]) + native_exp(x[i]) / 3));
}

kernel void add_floats(global const float *x, volatile global float *sum)
{
    float term = x[get_global_id(0)] - 0.5f, old;
    do
        old = *sum;
    while (atomic_cmpxchg((volatile global uint *)sum, as_uint(old), as_uint(old + term)) !=
           as_uint(old));
}

kernel void append(global const float *x, global int *out, global int *count)
{
    size_t i = get_global_id(0);
    if (x[i] > 0.5f)
        out[atomic_inc(count)] = i;
}

/* Each takes room of its own size, so that not even the set of offsets is fixed. */
kernel void reserve(global const float *x, global int *out, global int *count)
{
    size_t i = get_global_id(0);
    out[i] = atomic_add(count, 1 + (int)(x[i] * 7));
}

typedef struct {
    char tag;
    float3 place;
} padded;

kernel void pad(global const float *x, global padded *out)
{
    size_t i = get_global_id(0);
    padded item;
    item.tag = 1;
    item.place = (float3)(x[i], nan((uint)i), sqrt(-x[i]));
    out[i] = item;
}

/* Bytes that hold floats, as in OpenCV. */
kernel void untyped(global const float *x, global uchar *out)
{
    size_t i = get_global_id(0);
    ((global float *)out)[i] = exp(x[i]) * tan(x[i]) + pow(x[i], 1.7f);
}

/* From its own results, one ulp would grow to all digits within the launches that it gets. */
kernel void iterate(global const float *x, global float *state)
{
    size_t i = get_global_id(0);
    state[i] = 0.99f * sinpi(state[i] + 1e-3f * x[i]);
}

/* The application never looks at the half that comes from memory which nothing wrote. */
kernel void convert(global const float *x, global float *out, global const float *fresh)
{
    size_t i = get_global_id(0);
    out[i] = 1 + (i < 128 ? x[i] : fresh[i]);
}
