#version 460
#include "common.glsl"

#define Value vec4
#define STORE(i, value) result[i] = value
INPUT(0, vec4, a);
INPUT(1, vec4, b);
OUTPUT(2, vec4, result);

Value compute(uint i) {
    return a[i] + 0.4 * b[i];
}

#include "map.glsl"
