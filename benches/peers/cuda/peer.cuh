// What the groups of workloads share: buffers, random inputs, probes and timing.
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Request {
  std::string name;
  int rows;
  int offset;
};

// A workload that has run once. `call` owns its buffers, and is empty for an unknown workload.
struct Prepared {
  std::function<void()> call;
  std::vector<double> probes;
};

Prepared prepare_map(const Request&);
Prepared prepare_reduce(const Request&);
Prepared prepare_algorithm(const Request&);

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

__device__ inline uint32_t random_bits(uint32_t column, uint32_t index) {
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
