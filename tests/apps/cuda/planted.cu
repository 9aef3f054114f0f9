/* Twenty mistakes that a GPU lets pass, each at a line that says so. With WRONG as 0 there is none. */
#define I (blockIdx.x * blockDim.x + threadIdx.x)
#define T threadIdx.x

/* ---- Overruns of global and constant memory */

__global__ void one_too_many(float *out, const float *in, const int *keys, int n)
{
    if (I < n + WRONG)
        out[I] = 1; /* bad-access */
}

__global__ void no_guard(float *out, const float *in, const int *keys, int n)
{
    if (WRONG || I < n)
        out[I % n] = in[I]; /* bad-access */
}

__global__ void left_neighbour(float *out, const float *in, const int *keys, int n)
{
    int i = I;
    if (i < n && (WRONG || i > 0))
        out[i] = in[i - 1]; /* bad-access */
}

__global__ void row_below(float *out, const float *in, const int *keys, int n)
{
    if (I < n - (WRONG ? 0 : 32))
        out[I] = in[I + 32]; /* bad-access */
}

__global__ void last_bin(float *out, const float *in, const int *keys, int n)
{
    if (I < n)
        atomicAdd(&out[keys[I] + WRONG], 1); /* bad-access */
}

__global__ void vector_tail(float *out, const float *in, const int *keys, int n)
{
    if (I < (n + 3 * WRONG) / 4)
        ((float4 *)out)[I] = make_float4(1, 2, 3, 4); /* bad-access */
}

__constant__ float weights[5] = {1, 4, 6, 4, 1};

__global__ void constant_table(float *out, const float *in, const int *keys, int n)
{
    out[I] = weights[I % (5 + WRONG)]; /* bad-access */
}

/* ---- Overruns of shared and local memory */

__global__ void shared_halo(float *out, const float *in, const int *keys, int n)
{
    __shared__ float tile[129];
    tile[T] = in[I];
    if (T < 1 + WRONG)
        tile[128 + T] = in[I]; /* bad-access */
    __syncthreads();
    out[I] = tile[T + 1];
}

__global__ void dynamic_shared(float *out, const float *in, const int *keys, int n)
{
    extern __shared__ float staged[];
    if (T < 100 + WRONG)
        staged[T] = in[I]; /* bad-access */
    __syncthreads();
    out[I] = staged[T % 100];
}

__global__ void local_array(float *out, const float *in, const int *keys, int n)
{
    float window[9];
    for (int i = 0; i < 9; i++)
        window[i] = in[i];
    out[I] = window[keys[I] % (9 + WRONG)]; /* bad-access */
}

/* ---- Races in shared memory */

__global__ void reverse(float *out, const float *in, const int *keys, int n)
{
    __shared__ float tile[128];
    tile[T] = in[I];
    if (!WRONG)
        __syncthreads();
    out[I] = tile[127 - T]; /* data-race */
}

__global__ void tree_sum(float *out, const float *in, const int *keys, int n)
{
    __shared__ float sums[128];
    sums[T] = in[I];
    __syncthreads();
    for (int step = blockDim.x / 2; step > 0; step /= 2) {
        if (T < step)
            sums[T] += sums[T + step]; /* data-race */
        if (!WRONG)
            __syncthreads();
    }
    if (T == 0)
        out[blockIdx.x] = sums[0];
}

__global__ void reused_tile(float *out, const float *in, const int *keys, int n)
{
    __shared__ float tile[128];
    float sum = 0;
    for (int start = 0; start < n - 127; start += 128) {
        tile[T] = in[start + T];
        __syncthreads();
        sum += tile[(T + 64) % 128]; /* data-race */
        if (!WRONG)
            __syncthreads();
    }
    out[I] = sum;
}

__global__ void plain_counts(float *out, const float *in, const int *keys, int n)
{
    __shared__ int counts[128];
    counts[T] = 0;
    __syncthreads();
    WRONG ? counts[keys[I] % 8]++ : atomicAdd(&counts[keys[I] % 8], 1); /* data-race */
    __syncthreads();
    out[I] = counts[T];
}

__global__ void scan_in_place(float *out, const float *in, const int *keys, int n)
{
    __shared__ float sums[128];
    sums[T] = in[I];
    for (int step = 1; step < blockDim.x; step *= 2) {
        __syncthreads();
        float before = T >= step ? sums[T - step] : 0; /* data-race */
        if (!WRONG)
            __syncthreads();
        sums[T] += before;
    }
    out[I] = sums[T];
}

__global__ void warp_in_step(float *out, const float *in, const int *keys, int n)
{
    __shared__ float lanes[128];
    lanes[T] = in[I];
    if (!WRONG)
        __syncwarp();
    out[I] = lanes[T ^ 1]; /* data-race */
}

__global__ void broadcast(float *out, const float *in, const int *keys, int n)
{
    __shared__ float scale;
    if (T == 0)
        scale = in[blockIdx.x + 1];
    if (!WRONG)
        __syncthreads();
    out[I] = in[I] * scale; /* data-race */
}

/* ---- Barriers that only some threads reach */

__global__ void barrier_in_if(float *out, const float *in, const int *keys, int n)
{
    __shared__ float tile[128];
    tile[T] = in[I];
    if (!WRONG || T < 64)
        __syncthreads(); /* divergence */
    out[I] = tile[T ^ 32];
}

__global__ void two_barriers(float *out, const float *in, const int *keys, int n)
{
    __shared__ float tile[128];
    if (!WRONG || T < 64) {
        tile[T] = in[I];
        __syncthreads(); /* divergence */
        out[I] = tile[127 - T];
    } else {
        tile[T] = keys[I];
        __syncthreads();
        atomicAdd(&out[I], tile[127 - T]);
    }
}

__global__ void uneven_rounds(float *out, const float *in, const int *keys, int n)
{
    __shared__ float tile[128];
    float sum = 0;
#pragma unroll 1
    for (int i = T; i < n / 4 - 64 * WRONG; i += blockDim.x) {
        tile[T] = in[i];
        __syncthreads(); /* divergence */
        sum += tile[T ^ 1];
        __syncthreads();
    }
    out[I] = sum;
}
