// Plain kernels with one thread for each output, 32-bit indices and no bounds checks.
#include "peer.cuh"

namespace {

Prepared stencil7(const Request& r) {
  auto cells = floats(r.rows, 0);
  uint32_t e = cuboid_side(r.rows), depth = r.rows / e / e;
  const float* u = cells.get();
  auto step = [=] __device__(uint32_t i) {
    uint32_t x = i % e, y = i / e % e, z = i / (e * e);
    if (x == 0 || y == 0 || z == 0 || x == e - 1 || y == e - 1 || z == depth - 1) return u[i];
    return 0.4f * u[i] + 0.1f * (u[i - 1] + u[i + 1] + u[i - e] + u[i + e] + u[i - e * e] + u[i + e * e]);
  };
  return tabulated<float>(r.rows, step, cells);
}

Prepared transpose(const Request& r) {
  auto cells = floats(r.rows, 0);
  uint32_t width = rectangle_width(r.rows), height = r.rows / width;
  const float* x = cells.get();
  return tabulated<float>(r.rows, [=] __device__(uint32_t i) { return x[i % height * width + i / height]; }, cells);
}

Prepared rem_u64(const Request& r) {
  auto keys = column<uint64_t>(r, 0, Wide{});
  const uint64_t* k = keys.get();
  uint64_t m = 1000000007;
  return tabulated<uint64_t>(r.rows, [=] __device__(uint32_t i) { return k[i] % m; }, keys);
}

Prepared gather(const Request& r) {
  uint32_t len = r.rows / 64;
  auto places = column<uint32_t>(r, 0, Among<uint32_t>{0, len});
  auto items = floats(len, 1);
  const uint32_t* at = places.get();
  const float* x = items.get();
  return tabulated<float>(r.rows, [=] __device__(uint32_t i) { return x[at[i]]; }, places, items);
}

Prepared scatter(const Request& r) {
  auto places = table<uint32_t>(r.rows, 0, Permuted{uint32_t(r.rows)});
  auto values = floats(r.rows, 1), out = allocate<float>(r.rows);
  const uint32_t* at = places.get();
  float *from = values.get(), *to = out.get();
  auto body = [=] __device__(uint32_t i) { to[at[i]] = from[i]; };
  return prepared([=, kept = std::tuple(places, values, out)] { each(r.rows, body); }, r.rows, out);
}

Prepared add_bias(const Request& r) {
  uint32_t len = 1000;
  auto values = floats(r.rows, 0), biases = floats(len, 1);
  const float *x = values.get(), *bias = biases.get();
  return tabulated<float>(r.rows, [=] __device__(uint32_t i) { return x[i] + bias[i % len]; }, values, biases);
}

Prepared search(const Request& r) {
  uint32_t len = r.rows / 64;
  auto keys = column<uint32_t>(r, 0, Among<uint32_t>{0, 16 * len});
  auto items = table<uint32_t>(len, 1, [] __device__(uint32_t at, uint32_t bits) { return 16 * at + bits % 16; });
  const uint32_t *wanted = keys.get(), *sorted = items.get();
  auto rank = [=] __device__(uint32_t i) {
    uint32_t key = wanted[i], low = 0, high = len;
    while (low < high) {
      uint32_t middle = (low + high) / 2;
      if (sorted[middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  };
  return tabulated<uint32_t>(r.rows, rank, keys, items);
}

Prepared spmv(const Request& r) {
  uint32_t n = r.rows;
  auto offsets = table<uint32_t>(n + 1, 0, [] __device__(uint32_t row, uint32_t bits) { return 16 * row + bits % 9; });
  auto places = table<uint32_t>(16 * n + 8, 1, [=] __device__(uint32_t at, uint32_t bits) {
    return (at / 16 + bits % 4096) % n;
  });
  auto entries = floats(16 * n + 8, 2), vector = floats(n, 3);
  const uint32_t *starts = offsets.get(), *columns = places.get();
  const float *values = entries.get(), *x = vector.get();
  auto product = [=] __device__(uint32_t row) {
    float sum = 0;
    for (uint32_t at = starts[row]; at < starts[row + 1]; at++) sum += values[at] * x[columns[at]];
    return sum;
  };
  return tabulated<float>(n, product, offsets, places, entries, vector);
}

__global__ void blur_step(const float* __restrict__ u, float* __restrict__ out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int here = y * width;
  float around = u[here + max(x - 1, 0)] + u[here + min(x + 1, width - 1)] + u[max(y - 1, 0) * width + x] +
                 u[min(y + 1, height - 1) * width + x];
  out[here + x] = 0.5f * u[here + x] + 0.125f * around;
}

Prepared blur5(const Request& r) {
  int width = rectangle_width(r.rows), height = r.rows / width;
  auto cells = floats(r.rows, 0), out = allocate<float>(r.rows);
  auto call = [=] {
    dim3 block(64, 4), grid((width + 63) / 64, (height + 3) / 4);
    blur_step<<<grid, block, 0, stream>>>(cells.get(), out.get(), width, height);
  };
  return prepared(call, r.rows, out);
}

__global__ void heat_step(const float* __restrict__ u, float* __restrict__ out, int side, int depth) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
  if (x >= side || y >= side) return;
  auto at = [=](int x, int y, int z) { return u[(z * side + y) * side + x]; };
  float flat = at(max(x - 1, 0), y, z) + at(min(x + 1, side - 1), y, z) + at(x, max(y - 1, 0), z) +
               at(x, min(y + 1, side - 1), z);
  float around = flat + at(x, y, max(z - 1, 0)) + at(x, y, min(z + 1, depth - 1));
  out[(z * side + y) * side + x] = 0.4f * at(x, y, z) + 0.1f * around;
}

Prepared stencil_grid3(const Request& r) {
  int side = cuboid_side(r.rows), depth = r.rows / side / side;
  auto cells = floats(r.rows, 0), out = allocate<float>(r.rows);
  auto call = [=] {
    dim3 block(64, 4), grid((side + 63) / 64, (side + 3) / 4, depth);
    heat_step<<<grid, block, 0, stream>>>(cells.get(), out.get(), side, depth);
  };
  return prepared(call, r.rows, out);
}

Prepared fir(const Request& r) {
  int len = 15;
  auto samples = floats(r.rows + 14, 0), weights = floats(len, 1);
  const float *signal = samples.get(), *taps = weights.get();
  auto filtered = [=] __device__(uint32_t i) {
    float sum = 0;
    for (int k = 0; k < len; k++) sum += taps[k] * signal[int(i) + k];
    return sum;
  };
  return tabulated<float>(r.rows, filtered, samples, weights);
}

Offer offer({
    {"stencil7", stencil7},
    {"transpose", transpose},
    {"rem_u64", rem_u64},
    {"gather", gather},
    {"scatter", scatter},
    {"add_bias", add_bias},
    {"search", search},
    {"spmv", spmv},
    {"blur5", blur5},
    {"stencil_grid3", stencil_grid3},
    {"fir", fir},
});

}  // namespace
