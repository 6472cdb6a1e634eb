// Fused reductions through cub::DeviceReduce. The result is written straight to pinned memory,
// which is the quickest way to have it on the host.
#include <thrust/iterator/zip_iterator.h>

#include <cub/device/device_reduce.cuh>

#include "peer.cuh"

namespace {

template <class T, class Term, class... In>
Prepared summed(const Request& r, Term term, Buffer<In>... inputs) {
  Buffer<T> total = allocate<T>(1, Place::Pinned);
  auto reduce = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::TransformReduce(scratch, bytes,
                                              thrust::make_zip_iterator(inputs.get()...), total.get(),
                                              r.rows, cuda::std::plus<T>{}, term, T(0), stream);
  });
  return prepared(awaited(reduce), 1, total);
}

struct Product {
  __host__ __device__ float operator()(thrust::tuple<float, float> row) const {
    return thrust::get<0>(row) * thrust::get<1>(row);
  }
};

struct Revenue {
  __host__ __device__ int64_t operator()(thrust::tuple<int32_t, uint8_t, uint8_t, int64_t> row) const {
    auto [day, discount, quantity, cents] = row;
    bool matches = day >= 8766 && day < 9131 && discount >= 5 && discount <= 7 && quantity < 24;
    return matches ? cents * discount : 0;
  }
};

Prepared dot(const Request& r) {
  return summed<float>(r, Product{}, column<float>(r, 0, Uniform<float>{}),
                       column<float>(r, 1, Uniform<float>{}));
}

Prepared q6(const Request& r) {
  return summed<int64_t>(r, Revenue{}, column<int32_t>(r, 0, Among<int32_t>{8036, 2526}),
                         column<uint8_t>(r, 1, Among<uint8_t>{0, 11}),
                         column<uint8_t>(r, 2, Among<uint8_t>{1, 50}),
                         column<int64_t>(r, 3, Among<int64_t>{90000, 10000000}));
}

Prepared greatest_at(const Request& r) {
  auto x = floats(r.rows, 0), greatest = allocate<float>(1, Place::Pinned);
  auto at = allocate<int64_t>(1, Place::Pinned);
  auto reduce = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::ArgMax(scratch, bytes, x.get(), greatest.get(), at.get(), r.rows, stream);
  });
  return prepared(awaited(reduce), 1, greatest, at);
}

struct RunsOf16 {
  __device__ uint32_t operator()(uint32_t at, uint32_t) const { return at / 16; }
};

Prepared reduce_by_key(const Request& r) {
  auto keys = table<uint32_t>(r.rows, 0, RunsOf16{}), unique = allocate<uint32_t>(r.rows);
  auto values = floats(r.rows, 1), sums = allocate<float>(r.rows);
  auto runs = allocate<int>(1, Place::Pinned);
  auto call = awaited(with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::ReduceByKey(scratch, bytes, keys.get(), unique.get(), values.get(), sums.get(),
                                          runs.get(), cuda::std::plus<float>{}, r.rows, stream);
  }));
  call();
  return prepared(call, *runs, unique, sums);
}

Offer offer({
    {"dot_f32", dot},
    {"dot_small", dot},
    {"q6", q6},
    {"greatest_at", greatest_at},
    {"reduce_by_key", reduce_by_key},
});

}  // namespace
