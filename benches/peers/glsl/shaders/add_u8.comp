#version 460
#include "common.glsl"

#define Value uvec4
#define STORE(i, value) result[i] = value
INPUT(0, uvec4, a);
INPUT(1, uvec4, b);
OUTPUT(2, uvec4, result);

// Adds sixteen bytes at once. Each byte's top bit goes in without a carry.
Value compute(uint i) {
    return ((a[i] & 0x7f7f7f7fu) + (b[i] & 0x7f7f7f7fu)) ^ ((a[i] ^ b[i]) & 0x80808080u);
}

#include "map.glsl"
