#version 460
#include "common.glsl"

struct Value { vec4 call; vec4 put; };
#define STORE(i, value) calls[i] = value.call, puts[i] = value.put
INPUT(0, vec4, prices);
INPUT(1, vec4, strikes);
INPUT(2, vec4, terms);
OUTPUT(3, vec4, calls);
OUTPUT(4, vec4, puts);

vec4 normal_cdf(vec4 d) {
    vec4 k = 1.0 / (1.0 + 0.2316419 * abs(d));
    vec4 high = 1.781478 + k * (-1.8212559 + k * 1.3302745);
    vec4 series = k * (0.31938154 + k * (-0.35656378 + k * high));
    vec4 tail = 0.3989423 * exp(-0.5 * d * d) * series;
    return mix(tail, 1.0 - tail, greaterThan(d, vec4(0)));
}

Value compute(uint i) {
    vec4 price = prices[i], strike = strikes[i], years = terms[i];
    vec4 spread = 0.3 * sqrt(years);
    vec4 d1 = (log(price / strike) + 0.065 * years) / spread;
    vec4 n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
    vec4 discounted = strike * exp(-0.02 * years);
    return Value(price * n1 - discounted * n2, discounted * (1.0 - n2) - price * (1.0 - n1));
}

#include "map.glsl"
