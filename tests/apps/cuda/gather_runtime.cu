/*
 * Gathers through CUDA's runtime, with most kinds of memory and of launch. With "bad", one index is
 * far out of range; with "assert", the kernel notices.
 */
#include <assert.h>
#include <stdio.h>
#include <string.h>

__constant__ float factor;

__global__ void twice(float *values)
{
    values[threadIdx.x] *= factor;
}

__global__ void add_texture(float *values, cudaTextureObject_t texture, const float *pinned)
{
    values[threadIdx.x] += tex1Dfetch<float>(texture, threadIdx.x) + *pinned;
}

template <typename T> struct span {
    T *start;
    int count;
};

template <typename T>
__global__ void gather(span<T> out, const T *values, const int *indices, bool checks)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= out.count)
        return;
    assert(!checks || indices[i] < out.count);
    out.start[i] = values[indices[i]];
}

static cudaTextureObject_t texture_of(float *values)
{
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {values, cudaCreateChannelDesc<float>(), 1000 * sizeof(float)};
    cudaTextureDesc sampling = {};
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, NULL);
    return texture;
}

static void double_through_graph(float *values, cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    twice<<<1, 1000, 0, stream>>>(values);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    cudaGraphLaunch(executable, stream);
}

int main(int, char **argv)
{
    static float host[1000];
    float two = 2, *values, *out, *ones, *pinned;
    int *indices;
    size_t pitch;
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    cudaMalloc(&values, sizeof host);
    cudaMallocPitch(&ones, &pitch, sizeof host, 2);
    cudaMallocAsync(&out, sizeof host, stream);
    cudaMallocHost(&pinned, sizeof *pinned);
    cudaMallocManaged(&indices, 1000 * sizeof *indices);

    *pinned = 3;
    for (int i = 0; i < 1000; i++) {
        host[i] = i;
        indices[i] = 999 - i;
    }
    if (strcmp(argv[1], "sound") != 0)
        indices[613] = 2000000000;

    cudaMemcpyToSymbol(factor, &two, sizeof two);
    cudaMemcpy(values, host, sizeof host, cudaMemcpyHostToDevice);
    cudaMemcpy2D(ones, pitch, host, sizeof host / 2, sizeof host / 2, 2, cudaMemcpyHostToDevice);
    cudaMemset((char *)ones + sizeof host / 2, 0, sizeof host / 2);
    double_through_graph(values, stream);
    if (!argv[2])
        add_texture<<<1, 1000, 0, stream>>>(values, texture_of(ones), pinned);

    bool checks = strcmp(argv[1], "assert") == 0;
    gather<<<4, 256, 0, stream>>>(span<float>{out, 1000}, values, indices, checks); /* at fault */
    twice<<<1, 1000, 0, stream>>>(out);

    cudaError_t status = cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    printf("%s %g\n", cudaGetErrorName(status), host[0] + host[999]);
    return status != cudaSuccess;
}
