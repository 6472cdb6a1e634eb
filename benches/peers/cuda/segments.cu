// Sums of segments: the fastest of CUB and some plain kernels. Sums by place and by key.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <chrono>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "peer.cuh"

namespace {

using Call = std::function<void()>;

Call fastest(const std::vector<Call>& calls) {
  auto time = [](const Call& call) {
    call();
    finish();
    auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < 3; round++) call();
    finish();
    return std::chrono::steady_clock::now() - start;
  };
  std::vector<std::chrono::nanoseconds> times;
  for (const Call& call : calls) times.push_back(time(call));
  return calls[std::min_element(times.begin(), times.end()) - times.begin()];
}

struct Times {
  int factor;
  __host__ __device__ int operator()(int at) const { return at * factor; }
};

// CUB, a thread for each row, or a warp for each.
template <int Longest>
Prepared row_sums(const Request& r) {
  uint32_t len = std::min(Longest, r.rows), count = r.rows / len;
  auto values = prices(r.rows, 0), sums = allocate<float>(count);
  float *x = values.get(), *out = sums.get();
  auto starts = thrust::make_transform_iterator(thrust::counting_iterator<int>(0), Times{int(len)});
  std::vector<Call> calls{with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, values.get(), sums.get(), count, starts, starts + 1, stream);
  })};
  auto by_thread = [=] __device__(uint32_t row) {
    float sum = 0;
    for (uint32_t at = 0; at < len; at++) sum += x[row * len + at];
    out[row] = sum;
  };
  auto by_warp = [=] __device__(uint32_t thread) {
    float sum = 0;
    for (uint32_t at = thread % 32; at < len; at += 32) sum += x[thread / 32 * len + at];
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
    if (thread % 32 == 0) out[thread / 32] = sum;
  };
  if (len <= 64) calls.push_back([=, kept = std::tuple(values, sums)] { each(count, by_thread); });
  if (len >= 32) calls.push_back([=, kept = std::tuple(values, sums)] { each(32 * count, by_warp); });
  return prepared(fastest(calls), count, sums);
}

// A thread for each column, or several that add their parts atomically. CUB has no strided segments.
template <int Longest>
Prepared column_sums(const Request& r) {
  uint32_t rows = r.rows, count = rows / std::min(Longest, r.rows);
  auto values = prices(r.rows, 0), sums = allocate<float>(count);
  float *x = values.get(), *out = sums.get();
  std::vector<Call> calls;
  for (uint32_t threads : {std::max(count, 1u << 16), std::max(count, 1u << 18)}) {
    auto part = [=] __device__(uint32_t thread) {
      float sum = 0;
      for (uint32_t at = thread; at < rows; at += threads) sum += x[at];
      threads == count ? void(out[thread] = sum) : void(atomicAdd(out + thread % count, sum));
    };
    calls.push_back([=, kept = std::tuple(values, sums)] {
      if (threads != count) check(cudaMemsetAsync(out, 0, count * sizeof(float), stream));
      each(threads, part);
    });
  }
  return prepared(fastest(calls), count, sums);
}

Prepared power_law_sums(const Request& r) {
  std::vector<int> ends{0};
  while (ends.back() < r.rows) {
    int len = 1 << __builtin_ctz(random_bits(1, ends.size()) | 1 << 20);
    ends.push_back(std::min(r.rows, ends.back() + len));
  }
  int count = ends.size() - 1;
  auto values = prices(r.rows, 0), sums = allocate<float>(count);
  auto offsets = allocate<int>(ends.size());
  check(cudaMemcpyAsync(offsets.get(), ends.data(), ends.size() * sizeof(int), cudaMemcpyDefault, stream));
  auto call = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, values.get(), sums.get(), count, offsets.get(),
                                           offsets.get() + 1, stream);
  });
  return prepared(call, count, sums);
}

template <class T>
Prepared add_atomically(const Request& r, int most, Buffer<T> values) {
  uint32_t len = std::min(most, r.rows);
  auto places = column<uint32_t>(r, 0, Among<uint32_t>{0, len});
  auto totals = allocate<T>(len);
  const uint32_t* at = places.get();
  T *from = values.get(), *to = totals.get();
  auto add = [=] __device__(uint32_t i) { atomicAdd(to + at[i], from[i]); };
  return prepared([=, kept = std::tuple(places, values, totals)] { each(r.rows, add); }, len, totals);
}

template <int Most>
Prepared add_ones(const Request& r) {
  return add_atomically(r, Most, column<uint32_t>(r, 1, Among<uint32_t>{0, 2}));
}

template <int Most>
Prepared add_prices(const Request& r) {
  return add_atomically(r, Most, prices(r.rows, 1));
}

// What Thrust's sort_by_key and reduce_by_key do, without their allocations.
template <int Most>
Prepared group_by(const Request& r) {
  auto keys = column<uint32_t>(r, 0, Among<uint32_t>{0, uint32_t(std::min(Most, r.rows))});
  auto sorted = allocate<uint32_t>(r.rows), unique = allocate<uint32_t>(r.rows);
  auto values = prices(r.rows, 1), moved = allocate<float>(r.rows), sums = allocate<float>(r.rows);
  auto runs = allocate<int>(1, Place::Pinned);
  auto sort = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.get(), sorted.get(), values.get(), moved.get(),
                                           r.rows, 0, 32, stream);
  });
  auto reduce = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, sorted.get(), unique.get(), moved.get(), sums.get(),
                                          runs.get(), cuda::std::plus<float>{}, r.rows, stream);
  });
  auto call = awaited([=] { sort(), reduce(); });
  call();
  return prepared(call, *runs, unique, sums);
}

Offer offer({
    {"row_sums_4", row_sums<4>},
    {"row_sums_64", row_sums<64>},
    {"row_sums_4096", row_sums<4096>},
    {"row_sums_1m", row_sums<1 << 20>},
    {"column_sums_4", column_sums<4>},
    {"column_sums_64", column_sums<64>},
    {"column_sums_4096", column_sums<4096>},
    {"column_sums_1m", column_sums<1 << 20>},
    {"power_law_sums", power_law_sums},
    {"add_u32_100", add_ones<100>},
    {"add_u32_1m", add_ones<1 << 20>},
    {"add_f32_100", add_prices<100>},
    {"add_f32_1m", add_prices<1 << 20>},
    {"group_by_100", group_by<100>},
    {"group_by_1m", group_by<1 << 20>},
});

}  // namespace
