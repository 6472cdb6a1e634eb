// Operand i is in descriptor set i. An item is one vector of each operand, and the items fill
// whole workgroups, so nothing checks bounds.
layout(local_size_x = 256) in;
layout(constant_id = 0) const uint ITEMS_PER_THREAD = 1;

#define INPUT(index, Type, name) \
    layout(set = index, binding = 0) readonly restrict buffer Set##index { Type name[]; }
#define OUTPUT(index, Type, name) \
    layout(set = index, binding = 0) writeonly restrict buffer Set##index { Type name[]; }

uint item(uint step) {
    return (gl_WorkGroupID.x * ITEMS_PER_THREAD + step) * 256 + gl_LocalInvocationID.x;
}

uvec4 bytes(uint word) {
    return (uvec4(word) >> uvec4(0, 8, 16, 24)) & 255u;
}
