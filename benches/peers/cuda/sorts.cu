// Sorts through cub::DeviceRadixSort, which leave their inputs as they are.
#include <cub/device/device_radix_sort.cuh>

#include "peer.cuh"

namespace {

template <class T, class Value>
Prepared sort_keys(const Request& r) {
  auto in = column<T>(r, 0, Value{}), out = allocate<T>(r.rows);
  auto call = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, in.get(), out.get(), r.rows, 0, 8 * sizeof(T), stream);
  });
  return prepared(call, r.rows, out);
}

Prepared sort_pairs(const Request& r) {
  auto keys = column<uint32_t>(r, 0, Bits<uint32_t>{}), sorted = allocate<uint32_t>(r.rows);
  auto values = floats(r.rows, 1), moved = allocate<float>(r.rows);
  auto call = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys.get(), sorted.get(), values.get(), moved.get(),
                                           r.rows, 0, 32, stream);
  });
  return prepared(call, r.rows, sorted, moved);
}

Offer offer({
    {"sort_u32", sort_keys<uint32_t, Bits<uint32_t>>},
    {"sort_small", sort_keys<uint32_t, Bits<uint32_t>>},
    {"sort_u64", sort_keys<uint64_t, Wide>},
    {"sort_pairs", sort_pairs},
});

}  // namespace
