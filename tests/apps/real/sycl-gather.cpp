// A SYCL program on USM. With an argument, one index is far out of range.
#include <iostream>
#include <sycl/sycl.hpp>
#include <vector>

int main(int argc, char **)
{
    constexpr int count = 1024;
    sycl::queue queue{sycl::cpu_selector_v};

    std::vector<int> indices(count);
    float *values = sycl::malloc_shared<float>(count, queue);
    for (int i = 0; i < count; i++) {
        indices[i] = count - 1 - i;
        values[i] = 0.5f * i;
    }
    if (argc > 1)
        indices[777] = 2000000000;

    int *order = sycl::malloc_device<int>(count, queue);
    float *out = sycl::malloc_shared<float>(count, queue);
    queue.memcpy(order, indices.data(), count * sizeof(int)).wait();
    queue.parallel_for<class scale>(count, [=](sycl::id<1> i) { values[i] *= 2; }).wait();
    queue.parallel_for<class gather>(count, [=](sycl::id<1> i) {
        out[i] = values[order[i]];
    }).wait();

    std::cout << out[0] << ' ' << out[1] << '\n';
    sycl::free(out, queue);
    sycl::free(order, queue);
    sycl::free(values, queue);
}
