// Needs `Value compute(uint)`. Each workgroup writes its sum to `partials`, which the host adds up.
shared Value sums[256];

void main() {
    uint thread = gl_LocalInvocationID.x;
    Value sum = Value(0);
    for (uint step = 0; step < ITEMS_PER_THREAD; step += 4) {
        sum += (compute(item(step)) + compute(item(step + 1)))
             + (compute(item(step + 2)) + compute(item(step + 3)));
    }
    sums[thread] = sum;
    for (uint reach = 128; reach > 0; reach /= 2) {
        barrier();
        if (thread < reach) sums[thread] += sums[thread + reach];
    }
    if (thread == 0) partials[gl_WorkGroupID.x] = sums[0];
}
