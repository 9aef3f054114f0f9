"""Chooses a picture's exposure from a histogram of its brightness. One pixel is dead."""
import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule("""
#define BINS 256

__device__ float brightness(float4 pixel)
{
    return 0.2126f * pixel.x + 0.7152f * pixel.y + 0.0722f * pixel.z;
}

__global__ void count_brightness(const float4 *pixels, unsigned *histogram, int width)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int bin = log2f(brightness(pixels[y * width + x])) * 8 + BINS / 2;
    atomicAdd(&histogram[bin], 1);
}

__global__ void expose(float4 *pixels, float gain)
{
    float4 *pixel = &pixels[blockIdx.x * blockDim.x + threadIdx.x];
    float scale = gain / (1 + gain * brightness(*pixel));
    *pixel = make_float4(pixel->x * scale, pixel->y * scale, pixel->z * scale, pixel->w);
}
""")

WIDTH, HEIGHT = 96, 64
picture = np.random.default_rng(1).uniform(0.01, 4, (HEIGHT, WIDTH, 4)).astype(np.float32)
picture[41, 17] = 0

pixels, histogram = cuda.to_device(picture), cuda.to_device(np.zeros(256, np.uint32))
module.get_function("count_brightness")(pixels, histogram, np.int32(WIDTH), block=(16, 16, 1),
                                        grid=(WIDTH // 16, HEIGHT // 16))
counts = cuda.from_device(histogram, 256, np.uint32)

median = np.searchsorted(counts.cumsum(), counts.sum() / 2)
gain = np.float32(0.18 / 2 ** ((median - 128) / 8))
module.get_function("expose")(pixels, gain, block=(WIDTH, 1, 1), grid=(HEIGHT, 1))
print("mean brightness", cuda.from_device_like(pixels, picture).mean())
