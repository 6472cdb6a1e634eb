// Steps of real programs: CUB where it has the algorithm, and else a plain kernel.
#include <cuda_bf16.h>
#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_select.cuh>

#include "peer.cuh"

namespace {

__global__ void multiply(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ out,
                         int width, int height, int inner) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int k = 0; k < inner; k++) sum += a[y * inner + k] * b[k * width + x];
  out[y * width + x] = sum;
}

Prepared matmul(const Request& r) {
  int width = rectangle_width(r.rows), height = r.rows / width, inner = 128;
  auto a = floats(height * inner, 0), b = floats(inner * width, 1), out = allocate<float>(r.rows);
  auto call = [=] {
    dim3 block(32, 8), grid((width + 31) / 32, (height + 7) / 8);
    multiply<<<grid, block, 0, stream>>>(a.get(), b.get(), out.get(), width, height, inner);
  };
  return prepared(call, r.rows, out);
}

Prepared max_pool(const Request& r) {
  uint32_t width = rectangle_width(r.rows);
  auto cells = floats(4 * r.rows, 0);
  const float* x = cells.get();
  auto pool = [=] __device__(uint32_t i) {
    uint32_t at = i / width * 4 * width + i % width * 2;
    return fmaxf(fmaxf(x[at], x[at + 1]), fmaxf(x[at + 2 * width], x[at + 2 * width + 1]));
  };
  return tabulated<float>(r.rows, pool, cells);
}

Prepared embedding(const Request& r) {
  uint32_t width = 256, words = r.rows / 2048 + 1;
  auto text = column<uint32_t>(Request{"", int(r.rows / width), 0}, 0, Among<uint32_t>{0, words});
  auto all = floats(words * width, 1);
  const uint32_t* tokens = text.get();
  const float* vectors = all.get();
  auto embed = [=] __device__(uint32_t i) { return vectors[tokens[i / width] * width + i % width]; };
  return tabulated<float>(r.rows, embed, text, all);
}

Prepared gray(const Request& r) {
  auto pixels = table<uchar3>(r.rows, 0, [] __device__(uint32_t, uint32_t bits) {
    return make_uchar3(bits, bits >> 8, bits >> 16);
  });
  const uchar3* p = pixels.get();
  auto luma = [=] __device__(uint32_t i) { return uint8_t((77 * p[i].x + 150 * p[i].y + 29 * p[i].z) >> 8); };
  return tabulated<uint8_t>(r.rows, luma, pixels);
}

struct alignas(16) Record {
  uint8_t bytes[16];
};

Prepared checksum(const Request& r) {
  auto all = table<Record>(r.rows, 0, [] __device__(uint32_t, uint32_t bits) {
    Record record;
    for (int at = 0; at < 16; at++) record.bytes[at] = random_bits(at, bits);
    return record;
  });
  auto words = column<uint32_t>(Request{"", 256, 0}, 1, Bits<uint32_t>{});
  const Record* records = all.get();
  const uint32_t* steps = words.get();
  auto crc = [=] __device__(uint32_t i) {
    Record record = records[i];
    uint32_t crc = ~0u;
    for (uint8_t byte : record.bytes) crc = steps[(crc ^ byte) & 0xff] ^ (crc >> 8);
    return crc;
  };
  return tabulated<uint32_t>(r.rows, crc, all, words);
}

Prepared adam(const Request& r) {
  auto slopes = floats(r.rows, 0), weights = floats(r.rows, 1), means = floats(r.rows, 2), squares = prices(r.rows, 3);
  float *g = slopes.get(), *w = weights.get(), *m = means.get(), *v = squares.get(), rate = 0.01f;
  auto step = [=] __device__(uint32_t i) {
    float slope = g[i], weight = w[i];
    float mean = 0.9f * m[i] + 0.1f * slope, square = 0.999f * v[i] + 0.001f * slope * slope;
    m[i] = mean, v[i] = square, w[i] = weight - rate * mean / (sqrtf(square) + 1e-8f);
  };
  auto call = [=, kept = std::tuple(slopes, weights, means, squares)] { each(r.rows, step); };
  return prepared(call, r.rows, weights, means, squares);
}

Prepared swiglu_bf16(const Request& r) {
  auto half = [] __device__(uint32_t, uint32_t bits) { return __nv_bfloat16(4 * signed_unit(bits)); };
  auto gates = table<__nv_bfloat16>(r.rows, 0, half), values = table<__nv_bfloat16>(r.rows, 1, half);
  const __nv_bfloat16 *a = gates.get(), *b = values.get();
  auto gated = [=] __device__(uint32_t i) {
    float gate = a[i];
    return __nv_bfloat16(gate / (1.0f + expf(-gate)) * float(b[i]));
  };
  return tabulated<__nv_bfloat16>(r.rows, gated, gates, values);
}

Prepared haversine(const Request& r) {
  auto lats = floats(r.rows, 0), lons = floats(r.rows, 1);
  const float *lat = lats.get(), *lon = lons.get();
  float2 home{0.9f, 0.2f};
  auto distance = [=] __device__(uint32_t i) {
    float north = sinf(0.5f * (lat[i] - home.x)), east = sinf(0.5f * (lon[i] - home.y));
    return 12742.0f * asinf(sqrtf(north * north + cosf(lat[i]) * cosf(home.x) * east * east));
  };
  return tabulated<float>(r.rows, distance, lats, lons);
}

struct Powers {
  __host__ __device__ float2 operator()(float x) const { return {x, x * x}; }
  __host__ __device__ float2 operator()(float2 a, float2 b) const { return {a.x + b.x, a.y + b.y}; }
};

Prepared moments(const Request& r) {
  auto x = prices(r.rows, 0), sums = allocate<float>(2, Place::Pinned);
  auto reduce = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::TransformReduce(scratch, bytes, x.get(), reinterpret_cast<float2*>(sums.get()),
                                              r.rows, Powers{}, Powers{}, float2{}, stream);
  });
  return prepared(awaited(reduce), 2, sums);
}

struct IsPeak {
  const float* x;
  __host__ __device__ int operator()(int i) const { return x[i] < x[i + 1] && x[i + 1] > x[i + 2]; }
};

Prepared peaks(const Request& r) {
  auto x = floats(r.rows, 0);
  auto count = allocate<int>(1, Place::Pinned);
  auto reduce = with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<int>(0), count.get(),
                                              r.rows - 2, cuda::std::plus<int>{}, IsPeak{x.get()}, 0, stream);
  });
  return prepared(awaited(reduce), 1, count);
}

Prepared unique(const Request& r) {
  auto keys = table<uint32_t>(r.rows, 0, [] __device__(uint32_t at, uint32_t bits) { return (at + bits % 2) / 4; });
  auto out = allocate<uint32_t>(r.rows);
  auto kept = allocate<int64_t>(1, Place::Pinned);
  auto call = awaited(with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceSelect::Unique(scratch, bytes, keys.get(), out.get(), kept.get(), r.rows, stream);
  }));
  call();
  return prepared(call, *kept, out);
}

Offer offer({
    {"matmul", matmul},
    {"max_pool", max_pool},
    {"embedding", embedding},
    {"gray", gray},
    {"checksum", checksum},
    {"adam", adam},
    {"swiglu_bf16", swiglu_bf16},
    {"haversine", haversine},
    {"moments", moments},
    {"peaks", peaks},
    {"unique", unique},
});

}  // namespace
