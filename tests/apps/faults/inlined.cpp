// Faults in an inlined member of a template, below a function with arguments of many types.
#define CL_TARGET_OPENCL_VERSION 120
#include "../host.h"

namespace mesh
{

enum class Side {
    left,
    right
};

template <typename Cell> struct Grid {
    Cell *cells;

    __attribute__((always_inline)) void set(long index)
    {
        cells[index] = 1; // the fault
    }
};

__attribute__((noipa)) void refine(Grid<float> &grid, int level, double scale, Side side, bool fast)
{
    grid.set(level); // the call
    printf("%g %d %d\n", scale, static_cast<int>(side), fast);
}

} // namespace mesh

int main()
{
    open_device();
    mesh::Grid<float> grid = {nullptr};
    mesh::refine(grid, -3, 0.5, mesh::Side::right, true);
}
