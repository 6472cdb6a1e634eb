#version 460
#include "common.glsl"

#define Value vec4
#define STORE(i, value) result[i] = value
INPUT(0, vec4, x0);
INPUT(1, vec4, x1);
INPUT(2, vec4, x2);
INPUT(3, vec4, x3);
INPUT(4, vec4, x4);
INPUT(5, vec4, x5);
INPUT(6, vec4, x6);
INPUT(7, vec4, x7);
INPUT(8, vec4, x8);
INPUT(9, vec4, x9);
INPUT(10, vec4, x10);
INPUT(11, vec4, x11);
INPUT(12, vec4, x12);
INPUT(13, vec4, x13);
INPUT(14, vec4, x14);
INPUT(15, vec4, x15);
OUTPUT(16, vec4, result);

Value compute(uint i) {
    return x0[i] + x1[i] + x2[i] + x3[i] + x4[i] + x5[i] + x6[i] + x7[i]
         + x8[i] + x9[i] + x10[i] + x11[i] + x12[i] + x13[i] + x14[i] + x15[i];
}

#include "map.glsl"
