// Scan, filter and sort through CUB, with outputs and scratch memory allocated beforehand.
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "peer.cuh"

namespace {

struct Even {
  __host__ __device__ bool operator()(uint32_t value) const { return value % 2 == 0; }
};

}  // namespace

Prepared prepare_algorithm(const Request& r) {
  if (r.name != "scan_u32" && r.name != "filter_u32" && r.name != "sort_u32") return {};
  auto in = column<uint32_t>(r, 0, Bits<uint32_t>{}), out = allocate<uint32_t>(r.rows);

  if (r.name == "scan_u32") {
    auto scan = with_scratch([=](void* scratch, size_t& bytes) {
      return cub::DeviceScan::InclusiveSum(scratch, bytes, in.get(), out.get(), r.rows, stream);
    });
    return prepared(scan, r.rows, out);
  }
  if (r.name == "sort_u32") {
    auto sort = with_scratch([=](void* scratch, size_t& bytes) {
      return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.get(), out.get(), r.rows, 0, 32, stream);
    });
    return prepared(sort, r.rows, out);
  }

  // A call ends when the host knows how many rows were kept.
  auto kept = allocate<int64_t>(1, Place::Pinned);
  auto select = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, in.get(), out.get(), kept.get(), r.rows, Even{}, stream);
  });
  auto call = [=] {
    select();
    check(cudaStreamSynchronize(stream));
  };
  call();
  return prepared(call, *kept, out);
}
