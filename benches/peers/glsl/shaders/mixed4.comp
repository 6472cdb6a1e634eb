#version 460
#include "common.glsl"

#define Value vec4
#define STORE(i, value) result[i] = value
INPUT(0, vec4, a);
INPUT(1, uint, b);
INPUT(2, dvec4, c);
INPUT(3, ivec4, d);
OUTPUT(4, vec4, result);

Value compute(uint i) {
    return a[i] * vec4(bytes(b[i])) + vec4(c[i]) + vec4(d[i]);
}

#include "map.glsl"
