#version 460
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#include "common.glsl"

#define Value int64_t
INPUT(0, ivec4, days);
INPUT(1, uint, discounts);
INPUT(2, uint, quantities);
INPUT(3, i64vec4, cents);
OUTPUT(4, int64_t, partials);

Value compute(uint i) {
    uvec4 discount = bytes(discounts[i]);
    uvec4 matches = uvec4(lessThan(uvec4(days[i] - 8766), uvec4(365)))
                  & uvec4(lessThan(discount - 5u, uvec4(3)))
                  & uvec4(lessThan(bytes(quantities[i]), uvec4(24)));
    i64vec4 revenue = cents[i] * i64vec4(discount * matches);
    return revenue.x + revenue.y + revenue.z + revenue.w;
}

#include "sum.glsl"
