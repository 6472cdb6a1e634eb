// Maps and launches through cub::DeviceTransform, the copy, and Life as a plain kernel.
#include <thrust/iterator/zip_iterator.h>

#include <cub/device/device_transform.cuh>

#include "peer.cuh"

namespace {

template <class Op, class Out, class... In>
void launch(int rows, Op op, Out out, const In*... inputs) {
  check(cub::DeviceTransform::Transform(cuda::std::make_tuple(inputs...), out, rows, op, stream));
}

template <class Out, class Op, class... In>
Prepared mapped(const Request& r, Place place, Op op, Buffer<In>... inputs) {
  Buffer<Out> out = allocate<Out>(r.rows, place);
  return prepared([=] { launch(r.rows, op, out.get(), inputs.get()...); }, r.rows, out);
}

template <class T>
struct Triad {
  T scale;
  __device__ T operator()(T a, T b) const { return a + scale * b; }
};

template <class T>
Prepared triad(const Request& r, Place place) {
  return mapped<T>(r, place, Triad<T>{T(0.4)}, column<T>(r, 0, Uniform<T>{}, place),
                   column<T>(r, 1, Uniform<T>{}, place));
}

template <class T>
struct Add {
  template <class... Terms>
  __device__ T operator()(Terms... terms) const { return T((... + terms)); }
};

template <size_t... Number>
Prepared sum_columns(const Request& r, std::index_sequence<Number...>) {
  return mapped<float>(r, Place::Device, Add<float>{},
                       column<float>(r, Number, Uniform<float>{})...);
}

struct SmallInt {
  __device__ int32_t operator()(uint32_t bits) const { return int32_t(bits >> 24) - 128; }
};

struct Mixed {
  __device__ float operator()(float a, uint8_t b, double c, int32_t d) const {
    return a * float(b) + float(c) + float(d);
  }
};

// `Fast` takes the hardware's approximate functions in place of the default ones.
template <bool Fast>
struct BlackScholes {
  static __device__ float quotient(float a, float b) { return Fast ? __fdividef(a, b) : a / b; }
  static __device__ float exponential(float x) { return Fast ? __expf(x) : expf(x); }

  static __device__ float normal_cdf(float d) {
    float k = quotient(1.0f, 1.0f + 0.2316419f * fabsf(d));
    float high = 1.781478f + k * (-1.8212559f + k * 1.3302745f);
    float series = k * (0.31938154f + k * (-0.35656378f + k * high));
    float tail = 0.3989423f * exponential(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
  }

  __device__ thrust::tuple<float, float> operator()(float price, float strike, float years) const {
    float spread = 0.3f * (Fast ? years * rsqrtf(years) : sqrtf(years));
    float ratio = quotient(price, strike);
    float d1 = quotient((Fast ? __logf(ratio) : logf(ratio)) + 0.065f * years, spread);
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
    float discounted = strike * exponential(-0.02f * years);
    return {price * n1 - discounted * n2, discounted * (1.0f - n2) - price * (1.0f - n1)};
  }
};

template <bool Fast>
Prepared black_scholes(const Request& r) {
  auto price = column<float>(r, 0, Uniform<float>{17.5f, 12.5f});
  auto strike = column<float>(r, 1, Uniform<float>{50.5f, 49.5f});
  auto years = column<float>(r, 2, Uniform<float>{5.125f, 4.875f});
  auto calls = allocate<float>(r.rows), puts = allocate<float>(r.rows);
  auto call = [=] {
    launch(r.rows, BlackScholes<Fast>{}, thrust::make_zip_iterator(calls.get(), puts.get()),
           price.get(), strike.get(), years.get());
  };
  return prepared(call, r.rows, calls, puts);
}

struct Point {
  float x, y, z;
  explicit operator double() const { return double(x) + 2.0 * y + 4.0 * z; }
};

struct PointOps {
  __device__ Point operator()(uint32_t bits) const {
    return {signed_unit(bits), signed_unit(bits << 8), signed_unit(bits << 16)};
  }
  __device__ Point operator()(Point p) const {
    return {p.x + 0.4f * p.y, p.y + 0.4f * p.z, p.z + 0.4f * p.x};
  }
};

struct Particle {
  double mass;
  float charge;
  uint8_t kind;
  uint32_t id;
  uint16_t age;
  explicit operator double() const { return mass + charge + kind + id % 256 + age % 256; }
};
static_assert(sizeof(Point) == 12 && sizeof(Particle) == 24);

struct ParticleOps {
  __device__ Particle operator()(uint32_t bits) const {
    return {signed_unit(bits), signed_unit(bits << 8), uint8_t(bits), bits, uint16_t(bits >> 16)};
  }
  __device__ Particle operator()(Particle p) const {
    return {p.mass * 0.5, p.charge + 1.0f, uint8_t(p.kind ^ 1), p.id, uint16_t(p.age + 1)};
  }
};

__global__ void life_step(const uint8_t* __restrict__ cells, uint8_t* __restrict__ next, int width,
                          int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int left = x == 0 ? width - 1 : x - 1, right = x == width - 1 ? 0 : x + 1;
  int up = (y == 0 ? height - 1 : y - 1) * width, down = (y == height - 1 ? 0 : y + 1) * width;
  int here = y * width;
  int around = cells[up + left] + cells[up + x] + cells[up + right] + cells[here + left] +
               cells[here + right] + cells[down + left] + cells[down + x] + cells[down + right];
  next[here + x] = (around | cells[here + x]) == 3;
}

Prepared life(const Request& r) {
  int width = rectangle_width(r.rows), height = r.rows / width;
  auto cells = column<uint8_t>(r, 0, Among<uint8_t>{0, 2});
  auto next = allocate<uint8_t>(r.rows);
  auto call = [=] {
    dim3 block(64, 4), grid((width + 63) / 64, (height + 3) / 4);
    life_step<<<grid, block, 0, stream>>>(cells.get(), next.get(), width, height);
  };
  return prepared(call, r.rows, next);
}

Prepared copy(const Request& r) {
  auto from = column<float>(r, 0, Uniform<float>{}), to = allocate<float>(r.rows);
  auto call = [=] {
    check(cudaMemcpyAsync(to.get(), from.get(), r.rows * sizeof(float), cudaMemcpyDefault, stream));
  };
  return prepared(call, r.rows, to);
}

struct Increment {
  __device__ float operator()(float x) const { return x + 1.0f; }
};

Prepared increment(const Request& r, bool wait) {
  auto x = allocate<float>(r.rows);
  auto call = [=] {
    launch(r.rows, Increment{}, x.get(), x.get());
    if (wait) check(cudaStreamSynchronize(stream));
  };
  return prepared(call, r.rows, x);
}

constexpr Place device = Place::Device;

Prepared add_u8(const Request& r) {
  return mapped<uint8_t>(r, device, Add<uint8_t>{}, column<uint8_t>(r, 0, Bits<uint8_t>{}),
                         column<uint8_t>(r, 1, Bits<uint8_t>{}));
}

Prepared mixed4(const Request& r) {
  return mapped<float>(r, device, Mixed{}, column<float>(r, 0, Uniform<float>{}),
                       column<uint8_t>(r, 1, Bits<uint8_t>{}),
                       column<double>(r, 2, Uniform<double>{}), column<int32_t>(r, 3, SmallInt{}));
}

template <class T, class Ops>
Prepared structs(const Request& r) {
  return mapped<T>(r, device, Ops{}, column<T>(r, 0, Ops{}));
}

Offer offer({
    {"copy", copy},
    {"triad_f32", [](const Request& r) { return triad<float>(r, device); }},
    {"triad_f64", [](const Request& r) { return triad<double>(r, device); }},
    {"triad_host", [](const Request& r) { return triad<float>(r, Place::Pinned); }},
    {"add_u8", add_u8},
    {"mixed4", mixed4},
    {"sum16", [](const Request& r) { return sum_columns(r, std::make_index_sequence<16>{}); }},
    {"black_scholes", black_scholes<false>},
    {"black_scholes_fast", black_scholes<true>},
    {"struct12", structs<Point, PointOps>},
    {"struct24", structs<Particle, ParticleOps>},
    {"life", life},
    {"launch_queued", [](const Request& r) { return increment(r, false); }},
    {"launch_wait", [](const Request& r) { return increment(r, true); }},
});

}  // namespace
