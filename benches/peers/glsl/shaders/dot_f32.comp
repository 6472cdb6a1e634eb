#version 460
#include "common.glsl"

#define Value float
INPUT(0, vec4, a);
INPUT(1, vec4, b);
OUTPUT(2, float, partials);

Value compute(uint i) {
    return dot(a[i], b[i]);
}

#include "sum.glsl"
