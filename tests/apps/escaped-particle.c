/* Runs one step of a particle simulation: four kernels from escaped-particle.cl (or argv[1]).
 * Particle 37 has left the grid along z, which cell_of() does not clamp, so density reads far past
 * cell_start. */
#define CL_TARGET_OPENCL_VERSION 120
#include "host.h"

enum {
    COUNT = 64,
    CELLS = 256
};

struct particle {
    cl_float4 pos, vel;
    cl_float mass, rho, pressure;
    cl_uint flags;
};

struct params {
    cl_float4 origin, gravity;
    cl_int4 dims;
    cl_float h, dt, rho0, sound, viscosity, damping;
    cl_uint count, pad;
};

int main(int argc, char **argv)
{
    static char source[1 << 18];
    static struct particle particles[COUNT];
    static cl_uint cell_start[CELLS];
    static cl_float4 accel[COUNT];
    struct params params = {
        {{0}}, {{0, 0, -9.8f}}, {{4, 4, 8}}, 1, .001f, 1000, 20, .1f, .5f, COUNT, 0};
    FILE *file = fopen(argc > 1 ? argv[1] : "escaped-particle.cl", "rb");
    if (!file || !fread(source, 1, sizeof source - 1, file))
        return 2;
    for (int i = 0; i < COUNT; i++) {
        int x = i % 4, y = i / 4 % 4, z = i / 16;
        particles[i] = (struct particle){{{x + .5f, y + .5f, z + .5f, 1}}, {{.1f}}, 1, 1000, 0, 0};
    }
    for (int i = 0; i < CELLS; i++)
        cell_start[i] = i < COUNT ? i : COUNT;
    particles[37].pos.s[2] = 1e8f;
    open_device();
    cl_program program = build(source, "");
    cl_mem buffers[] = {new_buffer(sizeof particles, particles),
                        new_buffer(sizeof cell_start, cell_start), new_buffer(sizeof accel, accel),
                        new_buffer(sizeof params, &params)};
    const char *steps[] = {"predict", "density", "forces", "integrate"};
    for (int step = 0; step < 4; step++) {
        cl_kernel kernel = new_kernel(program, steps[step]);
        for (cl_uint i = 0; i < 4; i++)
            CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
        launch(kernel, COUNT, 16);
        CHECK(clFinish(queue));
        clReleaseKernel(kernel);
    }
    return 0;
}
