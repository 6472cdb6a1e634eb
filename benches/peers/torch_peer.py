"""The PyTorch peer: each workload through torch.compile, specialised for its one shape.

It speaks the protocol described in protocol/src/lib.rs.
"""

import os
import sys
import time

# A pool of compiler processes would take cores from whatever is timed next.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")

try:
    import torch
except ImportError:
    print("missing PyTorch is not installed")
    sys.exit(1)

DEVICE = "cuda"
MASK = 0xFFFFFFFF


class Inputs:
    """Makes a workload's random columns."""

    def __init__(self, rows, offset):
        self.rows, self.offset = rows, offset

    def column(self, number, dtype, value):
        x = torch.arange(self.rows + self.offset, device=DEVICE)
        x.add_(number * 0x9E3779B9).bitwise_and_(MASK)
        x.bitwise_xor_(x >> 16).mul_(0x7FEB352D).bitwise_and_(MASK)
        x.bitwise_xor_(x >> 15).mul_(0x846CA68B).bitwise_and_(MASK)
        x.bitwise_xor_(x >> 16)
        return value(x).to(dtype)[self.offset :]

    def uniform(self, number, dtype=torch.float32, middle=0.0, reach=1.0):
        def value(bits):
            return middle + reach * ((bits >> 8).to(dtype) / 2**23 - 1)

        return self.column(number, dtype, value)

    def among(self, number, dtype, first, count):
        return self.column(number, dtype, lambda bits: first + bits % count)

    def zeros(self, dtype=torch.float32):
        return torch.zeros(self.rows, dtype=dtype, device=DEVICE)


def triad(out, a, b):
    out.copy_(a + 0.4 * b)


def add(out, first, *others):
    out.copy_(sum(others, first))


def mixed(out, a, b, c, d):
    out.copy_(a * b.float() + c.float() + d.float())


def normal_cdf(d):
    k = 1.0 / (1.0 + 0.2316419 * d.abs())
    high = 1.781478 + k * (-1.8212559 + k * 1.3302745)
    series = k * (0.31938154 + k * (-0.35656378 + k * high))
    tail = 0.3989423 * torch.exp(-0.5 * d * d) * series
    return torch.where(d > 0, 1.0 - tail, tail)


def black_scholes(price, strike, years):
    spread = 0.3 * years.sqrt()
    d1 = (torch.log(price / strike) + 0.065 * years) / spread
    n1, n2 = normal_cdf(d1), normal_cdf(d1 - spread)
    discounted = strike * torch.exp(-0.02 * years)
    return price * n1 - discounted * n2, discounted * (1.0 - n2) - price * (1.0 - n1)


def dot(a, b):
    return (a * b).sum()


def q6(day, discount, quantity, cents):
    matches = (day >= 8766) & (day < 9131) & (discount >= 5) & (discount <= 7) & (quantity < 24)
    return torch.where(matches, cents * discount, 0).sum()


def compiled(function):
    return torch.compile(function, dynamic=False, fullgraph=True)


def mapped(function, out, *inputs):
    kernel = compiled(function)

    def call():
        kernel(out, *inputs)
        return [out]

    return call


def reduced(function, *inputs):
    kernel = compiled(function)
    return lambda: [kernel(*inputs).cpu().reshape(1)]


def workload(name, data):
    """Returns a function that makes one call and returns its outputs."""
    if name in ("triad_f32", "triad_f64"):
        dtype = torch.float32 if name == "triad_f32" else torch.float64
        return mapped(triad, data.zeros(dtype), data.uniform(0, dtype), data.uniform(1, dtype))
    if name == "add_u8":
        columns = (data.among(number, torch.uint8, 0, 256) for number in range(2))
        return mapped(add, data.zeros(torch.uint8), *columns)
    if name == "mixed4":
        b, c = data.among(1, torch.uint8, 0, 256), data.uniform(2, torch.float64)
        d = data.column(3, torch.int32, lambda bits: (bits >> 24) - 128)
        return mapped(mixed, data.zeros(), data.uniform(0), b, c, d)
    if name == "sum16":
        return mapped(add, data.zeros(), *(data.uniform(number) for number in range(16)))
    if name == "black_scholes_fast":
        # Returning both outputs lets them share one kernel. Their memory comes from a cache.
        ranges = [(17.5, 12.5), (50.5, 49.5), (5.125, 4.875)]
        columns = [data.uniform(n, torch.float32, *bounds) for n, bounds in enumerate(ranges)]
        kernel = compiled(black_scholes)
        return lambda: kernel(*columns)
    if name == "dot_f32":
        return reduced(dot, data.uniform(0), data.uniform(1))
    if name == "q6":
        day, discount = data.among(0, torch.int32, 8036, 2526), data.among(1, torch.uint8, 0, 11)
        quantity, cents = data.among(2, torch.uint8, 1, 50), data.among(3, torch.int64, 90000, 10**7)
        return reduced(q6, day, discount, quantity, cents)
    if name == "triad_host":
        # Ordinary host tensors in and out. One `add` is one kernel, so nothing needs compiling.
        a, b, out = data.uniform(0).cpu(), data.uniform(1).cpu(), data.zeros().cpu()
        return lambda: [out.copy_(torch.add(a.to(DEVICE), b.to(DEVICE), alpha=0.4))]
    raise LookupError("it has no such workload")


def probes(output):
    count = min(len(output), 64)
    return output[[i * (len(output) - 1) // max(count - 1, 1) for i in range(count)]].tolist()


def serve():
    if not torch.cuda.is_available():
        print("missing PyTorch finds no CUDA device")
        sys.exit(1)
    # Only answers may reach the standard output.
    answers, sys.stdout = sys.stdout, sys.stderr
    print("peer PyTorch", torch.__version__, "on", torch.cuda.get_device_name(), file=answers, flush=True)
    call = None
    for line in sys.stdin:
        verb, *words = line.split()
        if verb == "prepare":
            try:
                call = workload(words[0], Inputs(int(words[1]), int(words[2])))
                answer = ["ready", *(value for output in call() for value in probes(output))]
            except Exception as why:  # One workload's failure must not cost the others.
                answer = ["missing", *str(why).split()]
        elif verb == "time":
            start = time.perf_counter_ns()
            for _ in range(int(words[0])):
                call()
            torch.cuda.synchronize()
            answer = ["took", time.perf_counter_ns() - start]
        elif verb == "release":
            call = None
            torch.cuda.empty_cache()
            answer = ["released"]
        else:
            sys.exit(f"unknown request {verb}")
        print(*answer, file=answers, flush=True)


if __name__ == "__main__":
    serve()
