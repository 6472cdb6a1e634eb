// The CUDA peer. It speaks the protocol described in ../protocol/src/lib.rs.
#include <chrono>
#include <cub/version.cuh>
#include <iomanip>
#include <iostream>

#include "peer.cuh"

cudaStream_t stream;

static Prepared prepare(const Request& request) {
  auto found = workloads().find(request.name);
  if (found == workloads().end()) throw std::runtime_error("it has no such workload");
  return found->second(request);
}

static void serve() {
  cudaDeviceProp device;
  check(cudaGetDeviceProperties(&device, 0));
  check(cudaStreamCreate(&stream));
  std::cout << std::setprecision(17) << "peer CUB " << CUB_MAJOR_VERSION << '.' << CUB_MINOR_VERSION
            << ", CUDA " << CUDART_VERSION / 1000 << '.' << CUDART_VERSION % 1000 / 10 << " on "
            << device.name << std::endl;

  Prepared current;
  for (std::string verb; std::cin >> verb; std::cout << std::endl) {
    if (verb == "prepare") {
      Request request;
      std::cin >> request.name >> request.rows >> request.offset;
      try {
        current = prepare(request);
        std::cout << "ready";
        for (double value : current.probes) std::cout << ' ' << value;
      } catch (const std::exception& why) {
        std::cout << "missing " << why.what();
      }
    } else if (verb == "time") {
      uint64_t calls;
      std::cin >> calls;
      auto start = std::chrono::steady_clock::now();
      while (calls--) current.call();
      finish();
      std::chrono::nanoseconds took = std::chrono::steady_clock::now() - start;
      std::cout << "took " << took.count();
    } else if (verb == "release") {
      current = {};
      std::cout << "released";
    } else {
      throw std::runtime_error("unknown request " + verb);
    }
  }
}

int main() {
  try {
    serve();
  } catch (const std::exception& why) {
    std::cout << "missing " << why.what() << std::endl;
    return 1;
  }
}
