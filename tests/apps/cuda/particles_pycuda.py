"""A particle-in-cell step in PyCUDA. One particle has left the box, and `interpolate` trusts it."""
import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda
from pycuda.compiler import SourceModule

module = SourceModule(r"""
#include <math.h>

#define TILE 128
#define SQUARE(x) ((x) * (x))

struct Particle {
    float3 position;
    float3 velocity;
    float charge;
    int species;
};

struct Box {
    int3 cells;
    float3 origin;
    float spacing;
    float step;
};

__constant__ float masses[4];

__device__ inline float3 operator+(float3 a, float3 b)
{
    return make_float3(a.x + b.x, a.y + b.y, a.z + b.z);
}

__device__ inline float3 operator-(float3 a, float3 b)
{
    return make_float3(a.x - b.x, a.y - b.y, a.z - b.z);
}

__device__ inline float3 operator*(float3 a, float factor)
{
    return make_float3(a.x * factor, a.y * factor, a.z * factor);
}

namespace vectors {

__device__ float dot(float3 a, float3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

__device__ float3 cross(float3 a, float3 b)
{
    return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

}

template <typename T> __device__ T clamp(T value, T least, T most)
{
    return value < least ? least : value > most ? most : value;
}

template <int Order> __device__ float shape(float distance)
{
    distance = fabsf(distance);
    if (Order == 1)
        return fmaxf(0.0f, 1.0f - distance);
    if (distance < 0.5f)
        return 0.75f - SQUARE(distance);
    return distance < 1.5f ? 0.5f * SQUARE(1.5f - distance) : 0.0f;
}

template <typename T> __device__ T sum_of_warp(T value)
{
    for (int distance = 16; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffffu, value, distance);
    return value;
}

struct Random {
    unsigned state;

    __device__ float next()
    {
        state = state * 1664525u + 1013904223u;
        return (state >> 8) * (1.0f / 16777216.0f);
    }

    __device__ float normal()
    {
        float radius = sqrtf(-2.0f * logf(fmaxf(next(), 1e-7f)));
        return radius * cospif(2.0f * next());
    }
};

__device__ int cell_of(int x, int y, int z, const Box &box)
{
    return (z * box.cells.y + y) * box.cells.x + x;
}

__device__ float3 rotate(float3 velocity, float3 field, float factor)
{
    float3 half_turn = field * factor;
    float3 whole_turn = half_turn * (2.0f / (1.0f + vectors::dot(half_turn, half_turn)));
    float3 middle = velocity + vectors::cross(velocity, half_turn);
    return velocity + vectors::cross(middle, whole_turn);
}

extern "C" __global__ void deposit(const Particle *particles, float *density, const Box *box,
                                   int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;

    Particle particle = particles[i];
    float3 place = (particle.position - box->origin) * (1.0f / box->spacing);
    int x = clamp((int)place.x, 0, box->cells.x - 2);
    int y = clamp((int)place.y, 0, box->cells.y - 2);
    int z = clamp((int)place.z, 0, box->cells.z - 2);
    for (int corner = 0; corner < 8; corner++) {
        int dx = corner & 1, dy = corner >> 1 & 1, dz = corner >> 2;
        float weight = shape<1>(place.x - x - dx) * shape<1>(place.y - y - dy) *
                       shape<1>(place.z - z - dz);
        atomicAdd(&density[cell_of(x + dx, y + dy, z + dz, *box)], weight * particle.charge);
    }
}

extern "C" __global__ void relax(const float *density, const float *before, float *after,
                                 const Box *box)
{
    int x = threadIdx.x, y = blockIdx.x, z = blockIdx.y;
    bool is_inside = x > 0 && y > 0 && z > 0 && x < box->cells.x - 1 && y < box->cells.y - 1 &&
                     z < box->cells.z - 1;
    if (!is_inside)
        return;

    float around = before[cell_of(x - 1, y, z, *box)] + before[cell_of(x + 1, y, z, *box)] +
                   before[cell_of(x, y - 1, z, *box)] + before[cell_of(x, y + 1, z, *box)] +
                   before[cell_of(x, y, z - 1, *box)] + before[cell_of(x, y, z + 1, *box)];
    float source = density[cell_of(x, y, z, *box)] * SQUARE(box->spacing);
    after[cell_of(x, y, z, *box)] = (around + source) / 6.0f;
}

extern "C" __global__ void __launch_bounds__(TILE)
interpolate(Particle *__restrict__ particles, const float *__restrict__ potential,
            const Box *__restrict__ box, float *energy, float temperature, unsigned seed, int count)
{
    __shared__ float partial[TILE / 32];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float kinetic = 0.0f;

    if (i < count) {
        Particle particle = particles[i];
        float mass = masses[particle.species & 3];
        int x = clamp((int)(particle.position.x - box->origin.x), 1, box->cells.x - 2);
        int y = clamp((int)(particle.position.y - box->origin.y), 1, box->cells.y - 2);
        int z = (int)(particle.position.z - box->origin.z);

        float3 field = make_float3(0.0f, 0.0f, 0.0f);
        for (int side = -1; side <= 1; side += 2) {
            float weight = side * shape<2>(0.5f * side) / box->spacing;
            field.x -= weight * potential[cell_of(x + side, y, z, *box)];
            field.y -= weight * potential[cell_of(x, y + side, z, *box)];
        }

        float factor = 0.5f * box->step * particle.charge / mass;
        float3 velocity = particle.velocity + field * factor;
        velocity = rotate(velocity, make_float3(0.0f, 0.0f, 0.3f), factor) + field * factor;

        Random random = {seed ^ (unsigned)i * 2654435761u};
        if (random.next() < 0.05f) {
            float spread = sqrtf(temperature / mass);
            velocity = make_float3(random.normal(), random.normal(), random.normal()) * spread;
        }

        particle.position = particle.position + velocity * box->step;
        if (particle.position.x < 0.0f || particle.position.x >= box->cells.x)
            velocity.x = -velocity.x;
        if (particle.position.y < 0.0f || particle.position.y >= box->cells.y)
            velocity.y = -velocity.y;
        particle.velocity = velocity;
        particles[i] = particle;
        kinetic = 0.5f * mass * vectors::dot(velocity, velocity);
    }

    kinetic = sum_of_warp(kinetic);
    if (threadIdx.x % 32 == 0)
        partial[threadIdx.x / 32] = kinetic;
    __syncthreads();

    if (threadIdx.x == 0) {
        float total = 0.0f;
        for (int warp = 0; warp < TILE / 32; warp++)
            total += partial[warp];
        atomicAdd(energy, total);
    }
}

extern "C" __global__ void mirror(Particle *particles, const Box *box, float loss, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= count)
        return;

    Particle *particle = &particles[i];
    float top = box->origin.z + (box->cells.z - 1) * box->spacing;
    if (particle->position.z > top) {
        particle->position.z = 2.0f * top - particle->position.z;
        particle->velocity.z *= loss - 1.0f;
    } else if (particle->position.z < box->origin.z) {
        particle->position.z = 2.0f * box->origin.z - particle->position.z;
        particle->velocity.z *= loss - 1.0f;
    }
}

extern "C" __global__ void count_speeds(const Particle *particles, unsigned *bins, float fastest,
                                        int count)
{
    __shared__ unsigned own[64];
    if (threadIdx.x < 64)
        own[threadIdx.x] = 0;
    __syncthreads();

    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        float speed = sqrtf(vectors::dot(particles[i].velocity, particles[i].velocity));
        atomicAdd(&own[clamp((int)(64.0f * speed / fastest), 0, 63)], 1u);
    }
    __syncthreads();

    if (threadIdx.x < 64 && own[threadIdx.x] > 0)
        atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
""", no_extern_c=True)

COUNT, SIDE = 20000, 16
random = np.random.default_rng(1)
state = np.zeros(COUNT, [("position", "3f4"), ("velocity", "3f4"), ("charge", "f4"),
                         ("species", "i4")])
state["position"] = random.uniform(2, SIDE - 2, (COUNT, 3))
state["velocity"] = random.normal(size=(COUNT, 3))
state["charge"], state["species"] = 1, random.integers(0, 4, COUNT)
state["position"][12345, 2] = 3e6
shape = np.array(((SIDE,) * 3, (0, 0, 0), 1, 0.01), "3i4, 3f4, f4, f4")

particles, box = cuda.to_device(state), cuda.to_device(shape)
density, before, after = (cuda.to_device(np.zeros(SIDE**3, np.float32)) for _ in range(3))
energy, bins = cuda.to_device(np.zeros(1, np.float32)), cuda.to_device(np.zeros(64, np.uint32))
cuda.memcpy_htod(module.get_global("masses")[0], np.array([1, 2, 4, 16], np.float32))

each = {"block": (128, 1, 1), "grid": (-(-COUNT // 128), 1)}
module.get_function("deposit")(particles, density, box, np.int32(COUNT), **each)
relax = module.get_function("relax")
for _ in range(8):
    relax(density, before, after, box, block=(SIDE, 1, 1), grid=(SIDE, SIDE))
    before, after = after, before
module.get_function("interpolate")(particles, before, box, energy, np.float32(1), np.uint32(7),
                                   np.int32(COUNT), **each)
module.get_function("mirror")(particles, box, np.float32(0.1), np.int32(COUNT), **each)
module.get_function("count_speeds")(particles, bins, np.float32(4), np.int32(COUNT), **each)
print(cuda.from_device(energy, 1, np.float32))
