// Looks up prices with Boost.Compute, by slots that a kernel works out. "bad" has one wild code.
#define CL_TARGET_OPENCL_VERSION 120
#include <boost/compute/algorithm/gather.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/lambda.hpp>
#include <iostream>

namespace compute = boost::compute;

int main(int argc, char **argv)
{
    const int n = 20000;
    std::vector<int> codes(n);
    for (int i = 0; i < n; i++)
        codes[i] = 100 + i * 7 % n;
    if (argc > 1 && std::string(argv[1]) == "bad")
        codes[12345] = 1900000000;

    compute::command_queue queue = compute::system::default_queue();
    compute::vector<int> on_device(codes.begin(), codes.end(), queue);
    compute::vector<int> slots(n, queue.get_context());
    compute::vector<float> prices(n, 2.5f, queue);
    compute::vector<float> found(n, queue.get_context());

    compute::transform(on_device.begin(), on_device.end(), slots.begin(), compute::_1 - 100, queue);
    compute::gather(slots.begin(), slots.end(), prices.begin(), found.begin(), queue);
    queue.finish();
    std::cout << float(found[0]) << "\n";
}
