// Plain kernels whose time goes to floats. `build` compiles this file once for each set of math flags,
// in the namespace FLAGS, and its workloads' names end in SUFFIX.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "peer.cuh"

namespace FLAGS {

template <int N>
struct Point {
  float at[N];
};

template <int N>
Buffer<Point<N>> points(uint32_t len, uint32_t number) {
  return table<Point<N>>(len, number, [] __device__(uint32_t, uint32_t bits) {
    Point<N> point;
    for (int axis = 0; axis < N; axis++) point.at[axis] = signed_unit(random_bits(axis, bits));
    return point;
  });
}

template <class T>
Buffer<T> halves(uint32_t len, uint32_t number, float reach) {
  return table<T>(len, number, [=] __device__(uint32_t, uint32_t bits) { return T(reach * signed_unit(bits)); });
}

Prepared axpy_f16(const Request& r) {
  auto xs = halves<__half>(r.rows, 0, 1), ys = halves<__half>(r.rows, 1, 1);
  const __half *x = xs.get(), *y = ys.get();
  float a = 0.4f;
  return tabulated<__half>(r.rows, [=] __device__(uint32_t i) { return __half(a * float(x[i]) + float(y[i])); }, xs, ys);
}

Prepared gelu_bf16(const Request& r) {
  auto xs = halves<__nv_bfloat16>(r.rows, 0, 4);
  const __nv_bfloat16* in = xs.get();
  auto gelu = [=] __device__(uint32_t i) {
    float x = in[i];
    return __nv_bfloat16(0.5f * x * (1.0f + tanhf(0.7978846f * (x + 0.044715f * x * x * x))));
  };
  return tabulated<__nv_bfloat16>(r.rows, gelu, xs);
}

Prepared nearest_centre(const Request& r) {
  uint32_t len = 64;
  auto all = points<16>(r.rows, 0), few = points<16>(len, 1);
  const Point<16>*in = all.get(), *centres = few.get();
  auto nearest = [=] __device__(uint32_t i) {
    Point<16> point = in[i];
    uint32_t best = 0;
    float least = INFINITY;
    for (uint32_t at = 0; at < len; at++) {
      float distance = 0;
      for (int axis = 0; axis < 16; axis++) {
        float step = point.at[axis] - centres[at].at[axis];
        distance += step * step;
      }
      if (distance < least) best = at, least = distance;
    }
    return best;
  };
  return tabulated<uint32_t>(r.rows, nearest, all, few);
}

Prepared mandelbrot(const Request& r) {
  uint32_t width = rectangle_width(r.rows);
  float across = 4.0f / width, down = 4.0f / (r.rows / width);
  auto count = [=] __device__(uint32_t i) {
    float c_re = (i % width) * across - 2.5f, c_im = (i / width) * down - 2.0f, re = 0, im = 0;
    uint32_t rounds = 0;
    for (; rounds < 256 && re * re + im * im <= 4.0f; rounds++) {
      float next = re * re - im * im + c_re;
      im = 2.0f * re * im + c_im;
      re = next;
    }
    return rounds;
  };
  return tabulated<uint32_t>(r.rows, count);
}

Prepared forces(const Request& r) {
  uint32_t len = 1024;
  auto all = points<3>(r.rows, 0);
  auto few = points<4>(len, 1);
  const Point<3>* in = all.get();
  const Point<4>* bodies = few.get();
  auto pull = [=] __device__(uint32_t i) {
    Point<3> p = in[i];
    float total[3] = {};
    for (uint32_t at = 0; at < len; at++) {
      Point<4> body = bodies[at];
      float d[3] = {body.at[0] - p.at[0], body.at[1] - p.at[1], body.at[2] - p.at[2]};
      float square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + 0.01f;
      float strength = body.at[3] / (square * sqrtf(square));
      for (int axis = 0; axis < 3; axis++) total[axis] += strength * d[axis];
    }
    return fabsf(total[0]) + fabsf(total[1]) + fabsf(total[2]);
  };
  return tabulated<float>(r.rows, pull, all, few);
}

Offer offer(
    {
        {"axpy_f16", axpy_f16},
        {"gelu_bf16", gelu_bf16},
        {"nearest_centre", nearest_centre},
        {"mandelbrot", mandelbrot},
        {"forces", forces},
    },
    SUFFIX);

}  // namespace FLAGS
