// What the groups of workloads share: buffers, random inputs, probes and timing.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

struct Request {
  std::string name;
  int rows;
  int offset;
};

// A workload that has run once. `call` owns its buffers.
struct Prepared {
  std::function<void()> call;
  std::vector<double> probes;
};

using Workload = Prepared (*)(const Request&);

// Every workload, by name.
inline std::map<std::string, Workload>& workloads() {
  static std::map<std::string, Workload> all;
  return all;
}

// A global of this type adds a file's workloads, with `suffix` after each name.
struct Offer {
  Offer(std::map<std::string, Workload> named, const std::string& suffix = "") {
    for (auto [name, workload] : named) workloads()[name + suffix] = workload;
  }
};

// Every call goes to this stream.
extern cudaStream_t stream;

inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    cudaGetLastError();
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

inline void finish() {
  check(cudaGetLastError());
  check(cudaStreamSynchronize(stream));
}

enum class Place { Device, Pinned };

template <class T>
using Buffer = std::shared_ptr<T>;

template <class T>
Buffer<T> allocate(size_t count, Place place = Place::Device) {
  T* data;
  size_t bytes = std::max<size_t>(count, 1) * sizeof(T);
  check(place == Place::Device ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes));
  Buffer<T> buffer(data, [place](T* p) { place == Place::Device ? cudaFree(p) : cudaFreeHost(p); });
  check(cudaMemsetAsync(data, 0, bytes, stream));
  return buffer;
}

__host__ __device__ inline uint32_t random_bits(uint32_t column, uint32_t index) {
  uint32_t x = index + column * 0x9e3779b9u;
  x = (x ^ (x >> 16)) * 0x7feb352du;
  x = (x ^ (x >> 15)) * 0x846ca68bu;
  return x ^ (x >> 16);
}

__device__ inline float signed_unit(uint32_t bits) { return (bits >> 8) / 8388608.0f - 1.0f; }

// Values from -1 to 1, scaled and shifted.
template <class T>
struct Uniform {
  T middle = 0, reach = 1;
  __device__ T operator()(uint32_t bits) const { return middle + reach * signed_unit(bits); }
};

// `count` whole numbers from `first` on.
template <class T>
struct Among {
  T first;
  uint32_t count;
  __device__ T operator()(uint32_t bits) const { return first + T(bits % count); }
};

template <class T>
struct Bits {
  __device__ T operator()(uint32_t bits) const { return T(bits); }
};

template <class T, class Value>
__global__ void fill_column(T* data, uint32_t count, uint32_t number, Value value) {
  uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) data[i] = value(random_bits(number, i));
}

// Input `number` of a workload. The pointer is already past the request's offset.
template <class T, class Value>
Buffer<T> column(const Request& r, uint32_t number, Value value, Place place = Place::Device) {
  uint32_t count = r.rows + r.offset;
  Buffer<T> whole = allocate<T>(count, place);
  fill_column<<<(count + 255) / 256, 256, 0, stream>>>(whole.get(), count, number, value);
  return Buffer<T>(whole, whole.get() + r.offset);
}

template <class Body>
__global__ void each_thread(uint32_t count, Body body) {
  uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) body(i);
}

// A plain kernel, with one thread for each of `count` outputs.
template <class Body>
void each(uint32_t count, Body body) {
  each_thread<<<(count + 255) / 256, 256, 0, stream>>>(count, body);
}

// Input `number` of a workload: `len` elements, each from its index and its random bits.
template <class T, class Value>
Buffer<T> table(uint32_t len, uint32_t number, Value value) {
  Buffer<T> data = allocate<T>(len);
  T* to = data.get();
  each(len, [=] __device__(uint32_t i) { to[i] = value(i, random_bits(number, i)); });
  return data;
}

inline Buffer<float> floats(uint32_t len, uint32_t number) {
  return column<float>(Request{"", int(len), 0}, number, Uniform<float>{});
}

inline Buffer<float> prices(uint32_t len, uint32_t number) {
  return column<float>(Request{"", int(len), 0}, number, Uniform<float>{17.5f, 12.5f});
}

// These four are `wide`, `permuted`, `rectangle` and `cuboid` of ../protocol/src/inputs.rs.
struct Wide {
  __device__ uint64_t operator()(uint32_t bits) const { return bits * 0x9e3779b97f4a7c15ull; }
};

struct Permuted {
  uint32_t len;
  __device__ uint32_t operator()(uint32_t index, uint32_t) const {
    uint32_t x = (index * 0x9e3779b1u) & (len - 1);
    return ((x ^ (x >> ((31 - __clz(len)) / 2))) * 0x85ebca6bu) & (len - 1);
  }
};

inline uint32_t rectangle_width(uint32_t cells) { return 1u << ((__builtin_ctz(cells) + 1) / 2); }
inline uint32_t cuboid_side(uint32_t cells) { return 1u << (__builtin_ctz(cells) / 3); }

// Appends an output's values at the protocol's probe positions.
template <class T>
void probe(std::vector<double>& probes, const Buffer<T>& output, size_t len) {
  finish();
  size_t count = std::min<size_t>(len, 64);
  for (size_t i = 0; i < count; i++) {
    T value;
    size_t at = i * (len - 1) / std::max<size_t>(count - 1, 1);
    check(cudaMemcpy(&value, output.get() + at, sizeof(T), cudaMemcpyDefault));
    probes.push_back(static_cast<double>(value));
  }
}

// Runs `call` once and probes its outputs.
template <class... T>
Prepared prepared(std::function<void()> call, size_t len, const Buffer<T>&... outputs) {
  Prepared result{call, {}};
  call();
  (probe(result.probes, outputs, len), ...);
  return result;
}

// A plain kernel whose thread `i` writes `value(i)`. It keeps the `inputs` that `value` reads.
template <class T, class Value, class... In>
Prepared tabulated(uint32_t count, Value value, Buffer<In>... inputs) {
  Buffer<T> out = allocate<T>(count);
  T* to = out.get();
  auto body = [=] __device__(uint32_t i) { to[i] = value(i); };
  return prepared([=, kept = std::tuple(out, inputs...)] { each(count, body); }, count, out);
}

// `call`, and then a wait until the host can read its result.
inline std::function<void()> awaited(std::function<void()> call) {
  return [=] {
    call();
    check(cudaStreamSynchronize(stream));
  };
}

// Turns a CUB algorithm into a call whose scratch memory is allocated beforehand.
template <class Algorithm>
std::function<void()> with_scratch(Algorithm algorithm) {
  size_t needed = 0;
  check(algorithm(nullptr, needed));
  Buffer<char> scratch = allocate<char>(needed);
  return [=] {
    size_t bytes = needed;
    check(algorithm(scratch.get(), bytes));
  };
}
