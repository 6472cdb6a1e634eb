// Merges, set operations, the partition, the sort by comparison and the maximum.
#include <thrust/execution_policy.h>
#include <thrust/set_operations.h>

#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>

#include "peer.cuh"

namespace {

using Less = cuda::std::less<uint32_t>;

struct Rising {
  __device__ uint32_t operator()(uint32_t at, uint32_t bits) const { return 4 * at + bits % 4; }
};

Prepared merge(const Request& r) {
  int half = r.rows / 2;
  auto a = table<uint32_t>(half, 0, Rising{}), b = table<uint32_t>(half, 1, Rising{}), out = allocate<uint32_t>(r.rows);
  auto call = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceMerge::MergeKeys(scratch, bytes, a.get(), half, b.get(), half, out.get(), Less{}, stream);
  });
  return prepared(call, r.rows, out);
}

// Gives Thrust its scratch memory from one allocation that was made beforehand.
struct Arena {
  using value_type = char;
  char *next, *end;

  char* allocate(std::ptrdiff_t bytes) {
    if (bytes > end - next) throw std::runtime_error("Thrust needs more scratch memory");
    return std::exchange(next, next + (bytes + 255) / 256 * 256);
  }
  void deallocate(char*, size_t) {}
};

template <bool Union>
Prepared set_operation(const Request& r) {
  size_t half = r.rows / 2, room = 64 << 20;
  auto a = table<uint32_t>(half, 0, Rising{}), b = table<uint32_t>(half, 1, Rising{}), out = allocate<uint32_t>(r.rows);
  auto scratch = allocate<char>(room);
  auto call = [=] {
    Arena arena{scratch.get(), scratch.get() + room};
    auto on = thrust::cuda::par(arena).on(stream);
    uint32_t *x = a.get(), *y = b.get(), *to = out.get();
    if constexpr (Union) {
      return thrust::set_union(on, x, x + half, y, y + half, to) - to;
    } else {
      return thrust::set_intersection(on, x, x + half, y, y + half, to) - to;
    }
  };
  return prepared(call, call(), out);
}

struct Even {
  __host__ __device__ bool operator()(uint32_t value) const { return value % 2 == 0; }
};

// CUB leaves the rest in reverse order, so the probes read those backwards.
Prepared partition(const Request& r) {
  auto in = column<uint32_t>(r, 0, Bits<uint32_t>{}), out = allocate<uint32_t>(r.rows);
  auto kept = allocate<int>(1, Place::Pinned);
  auto call = awaited(with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DevicePartition::If(scratch, bytes, in.get(), out.get(), kept.get(), r.rows, Even{}, stream);
  }));
  call();
  Prepared result = prepared(call, *kept, out);
  uint32_t others = r.rows - *kept, *last = out.get() + r.rows - 1;
  probe(result.probes, table<uint32_t>(others, 0, [=] __device__(uint32_t at, uint32_t) { return *(last - at); }), others);
  return result;
}

Prepared sort_by(const Request& r) {
  auto in = column<uint32_t>(r, 0, Bits<uint32_t>{}), out = allocate<uint32_t>(r.rows);
  auto call = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceMergeSort::StableSortKeysCopy(scratch, bytes, in.get(), out.get(), r.rows, Less{}, stream);
  });
  return prepared(call, r.rows, out);
}

Prepared greatest(const Request& r) {
  auto x = floats(r.rows, 0), out = allocate<float>(1, Place::Pinned);
  auto reduce = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::Max(scratch, bytes, x.get(), out.get(), r.rows, stream);
  });
  return prepared(awaited(reduce), 1, out);
}

Offer offer({
    {"merge", merge},
    {"set_union", set_operation<true>},
    {"set_intersection", set_operation<false>},
    {"partition", partition},
    {"sort_by", sort_by},
    {"max", greatest},
});

}  // namespace
