// Scans, the filter and the histogram through CUB, with outputs and scratch memory allocated beforehand.
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "peer.cuh"

namespace {

template <class T>
Prepared scan(const Request& r) {
  auto in = column<T>(r, 0, Bits<T>{}), out = allocate<T>(r.rows);
  auto call = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in.get(), out.get(), r.rows, stream);
  });
  return prepared(call, r.rows, out);
}

struct Even {
  __host__ __device__ bool operator()(uint32_t value) const { return value % 2 == 0; }
};

// A call ends when the host knows how many rows were kept.
Prepared filter(const Request& r) {
  auto in = column<uint32_t>(r, 0, Bits<uint32_t>{}), out = allocate<uint32_t>(r.rows);
  auto kept = allocate<int64_t>(1, Place::Pinned);
  auto call = awaited(with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, in.get(), out.get(), kept.get(), r.rows, Even{}, stream);
  }));
  call();
  return prepared(call, *kept, out);
}

Prepared histogram(const Request& r) {
  auto in = column<uint8_t>(r, 0, Bits<uint8_t>{});
  auto counts = allocate<uint32_t>(256);
  auto call = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, in.get(), counts.get(), 257, 0, 256, r.rows, stream);
  });
  return prepared(call, 256, counts);
}

Offer offer({
    {"scan_u32", scan<uint32_t>},
    {"scan_u64", scan<uint64_t>},
    {"filter_u32", filter},
    {"histogram", histogram},
});

}  // namespace
