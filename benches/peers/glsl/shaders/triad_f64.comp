#version 460
#include "common.glsl"

#define Value dvec2
#define STORE(i, value) result[i] = value
INPUT(0, dvec2, a);
INPUT(1, dvec2, b);
OUTPUT(2, dvec2, result);

Value compute(uint i) {
    return a[i] + 0.4lf * b[i];
}

#include "map.glsl"
