"""The seven whole programs of examples/src/bin, in PyTorch, eager and through torch.compile.

Usage: torch_programs.py PROGRAM SIZE [TIMED_RUNS]

SIZE means what it does to the Rust program, and times cover the same work: from inputs on the
device to the answer. The NAS programs have the Rust programs' inputs, and check the published
answers. The others draw theirs from the same distributions, and hold the compiled answer against
the eager one.
"""

import statistics
import sys
import time

import numpy as np
import torch
import torch.nn.functional as F

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def nas_random(count):
    states = np.cumprod(np.full(count, 5**13, np.uint64)) * np.uint64(314159265)
    return (states & np.uint64(2**46 - 1)) / 2.0**46


def csr(rows, columns, values, order):
    """With 32-bit indices, which halve what a product reads of them."""
    places = torch.stack([rows, columns])
    matrix = torch.sparse_coo_tensor(places, values, (order, order)).coalesce().to_sparse_csr()
    starts, columns = matrix.crow_indices().int(), matrix.col_indices().int()
    return torch.sparse_csr_tensor(starts, columns, matrix.values(), (order, order))


def nas_cg(size):
    order, entries, iterations, shift, zeta = {
        "S": (1400, 7, 15, 10.0, 8.5971775078648),
        "A": (14000, 11, 15, 20.0, 17.130235054029),
        "C": (150000, 15, 75, 110.0, 28.973605592845),
    }[size]
    random = iter(nas_random(5 * order * entries)[1:].tolist())
    span, terms = 1 << (order - 1).bit_length(), []
    for own in range(order):
        vector = {}
        while len(vector) < entries:
            value, place = next(random), int(next(random) * span)
            if place < order:
                vector.setdefault(place, value)
        vector[own] = 0.5
        places, values = np.array(list(vector)), np.array(list(vector.values()))
        outer = 0.1 ** (own / order) * np.outer(values, values).ravel()
        terms.append((places.repeat(len(places)), np.tile(places, len(places)), outer))
    terms.append((np.arange(order), np.arange(order), np.full(order, 0.1 - shift)))
    matrix = csr(*(torch.tensor(np.concatenate(part)) for part in zip(*terms)), order)

    def step(z, r, p, q, rho):
        alpha = rho / p.dot(q)
        r = r - alpha * q
        following = r.dot(r)
        return z + alpha * p, r, r + following / rho * p, following

    def run(step):
        x = torch.ones(order, dtype=torch.float64)
        for _ in range(iterations):
            z, r, p, rho = torch.zeros_like(x), x, x.clone(), x.dot(x)
            for _ in range(25):
                z, r, p, rho = step(z, r, p, matrix @ p, rho)
            residual, found = (x - matrix @ z).norm(), shift + 1 / x.dot(z)
            x = z / z.norm()
        assert abs(found / zeta - 1) < 1e-10 and residual < 1e-10, (found, residual)
        return found

    return run, [step]


def nas_mg(size):
    side, cycles, smoother, norm = {
        "S": (32, 4, (-3 / 8, 1 / 32, -1 / 64, 0), 0.5307707005734e-4),
        "A": (256, 4, (-3 / 8, 1 / 32, -1 / 64, 0), 0.2433365309069e-5),
        "C": (512, 20, (-3 / 17, 1 / 33, -1 / 61, 0), 0.5706732285740e-6),
    }[size]
    random = torch.tensor(nas_random(side**3))
    charges = torch.zeros_like(random)
    charges[random.topk(10).indices] = 1
    charges[random.topk(10, largest=False).indices] = -1
    charges = charges.view(side, side, side)

    def stencil(weights, cube):
        def beside(cube, axis):
            return cube.roll(1, axis) + cube.roll(-1, axis)

        across = beside(cube, 0)
        sides, corners = across + beside(cube, 1), beside(across, 1)
        sums = cube, sides + beside(cube, 2), corners + beside(sides, 2), beside(corners, 2)
        return sum(weight * cells for weight, cells in zip(weights, sums) if weight)

    def residual(u, v):
        return v - stencil((-8 / 3, 0, 1 / 6, 1 / 12), u)

    def smooth(u, r):
        return u + stencil(smoother, r)

    def restrict(r):
        return stencil((1 / 2, 1 / 4, 1 / 8, 1 / 16), r)[1::2, 1::2, 1::2].contiguous()

    def prolong(u, coarse):
        for axis in range(3):
            between = (coarse.roll(1, axis) + coarse) / 2
            coarse = torch.stack([between, coarse], axis + 1).flatten(axis, axis + 1)
        return u + coarse

    def run(residual, smooth, restrict, prolong):
        def v_cycle(u, v, r):
            if len(u) > 2:
                coarse = restrict(r)
                u = prolong(u, v_cycle(torch.zeros_like(coarse), coarse, coarse))
                r = residual(u, v)
            return smooth(u, r)

        u, r = torch.zeros_like(charges), charges
        for _ in range(cycles):
            u = v_cycle(u, charges, r)
            r = residual(u, charges)
        found = r.norm() / side**1.5
        assert abs(found / norm - 1) < 1e-8, found
        return found

    return run, [residual, smooth, restrict, prolong]


def q3(size):
    def uniform(least, most, count, dtype=torch.int32):
        return torch.randint(least, most + 1, (count,), dtype=dtype)

    customers = int(150_000 * float(size))
    orders, day = 10 * customers, 9204
    customer_keys = torch.arange(1, customers + 1, dtype=torch.int32)
    segments = uniform(0, 4, customers, torch.uint8)
    numbers = torch.arange(1, orders + 1, dtype=torch.int32)
    order_keys, buyers = numbers // 8 * 32 + numbers % 8, uniform(1, customers, orders)
    order_days = uniform(8035, 10440, orders)
    owners = torch.repeat_interleave(uniform(1, 7, orders, torch.int64))
    items = len(owners)
    item_orders, item_days = order_keys[owners], order_days[owners] + uniform(1, 121, items)
    cents = uniform(1, 50, items, torch.int64) * uniform(90_000, 209_900, items)
    discounts = uniform(0, 10, items, torch.uint8)

    def look_up(sorted_keys, keys, wanted):
        places = torch.searchsorted(sorted_keys, keys).clamp(max=len(sorted_keys) - 1)
        return places, wanted & (sorted_keys[places] == keys)

    def run(look_up):
        builders = customer_keys[segments == 0].sort().values
        is_open = look_up(builders, buyers, order_days < day)[1]
        open_keys, by_key = order_keys[is_open].sort()
        places, unshipped = look_up(open_keys, item_orders, item_days > day)
        rows = unshipped.nonzero()[:, 0]
        revenues = torch.zeros(len(open_keys), dtype=torch.int64)
        revenues.index_add_(0, places[rows], cents[rows] * (100 - discounts[rows]))
        days = order_days[is_open][by_key]
        top = (revenues * 2**14 - days).topk(10).indices
        return torch.stack([open_keys[top], revenues[top], days[top]]).cpu()

    return run, [look_up]


def kmeans(size):
    count, clusters = int(size), 16
    points = 3 * torch.randn(clusters, 8)[torch.arange(count) % clusters] + torch.randn(count, 8)

    def step(points, centres):
        labels = (points[:, None] - centres).square().sum(2).argmin(1)
        # A product, since atomic additions to so few places are slow.
        members = (labels[:, None] == torch.arange(clusters, device=labels.device)).float()
        counts = members.sum(0)[:, None]
        return torch.where(counts > 0, members.T @ points / counts, centres)

    def run(step):
        centres = points[:clusters].clone()
        for _ in range(10):
            centres = step(points, centres)
        return centres.cpu()

    return run, [step]


def pagerank(size):
    pages = 1 << int(size)
    sources = targets = torch.zeros(16 * pages, dtype=torch.int64)
    for _ in range(int(size)):
        quarter = torch.bucketize(torch.rand(16 * pages), torch.tensor([0.57, 0.76, 0.95]))
        sources, targets = 2 * sources + quarter // 2, 2 * targets + quarter % 2
    links = csr(targets, sources, torch.ones(len(sources)), pages)
    degrees = sources.bincount(minlength=pages).int()

    def share_out(ranks):
        return ranks / degrees.clamp(min=1), torch.where(degrees == 0, ranks, 0).sum()

    def gather(inflows, stranded):
        return (0.15 + 0.85 * stranded) / pages + 0.85 * inflows

    def run(share_out, gather):
        ranks = torch.full((pages,), 1 / pages)
        for _ in range(20):
            shares, stranded = share_out(ranks)
            ranks = gather(links @ shares, stranded)
        return ranks

    return run, [share_out, gather]


def softmax(size):
    rows, width = int(size), 1024
    spreads = 0.5 + 4 * torch.rand(rows, 1)
    activations = (torch.randn(rows, 1) + spreads * torch.randn(rows, width)).bfloat16()
    gain, bias = 0.5 + torch.rand(width), torch.randn(width)

    def layer(x):
        return F.layer_norm(x.float(), (width,), gain, bias).softmax(1).bfloat16()

    return lambda layer: layer(activations), [layer]


def nbody(size):
    count, tick = int(size), 0.01
    start = torch.randn(count, 3), 0.3 * torch.randn(count, 3)
    masses = (0.5 + torch.rand(count)) / count

    def step(places, velocities):
        places = places + velocities * (tick / 2)
        apart = [axis[None] - axis[:, None] for axis in places.unbind(1)]
        pulls = masses * (sum(axis * axis for axis in apart) + 0.01).rsqrt() ** 3
        velocities = velocities + torch.stack([(axis * pulls).sum(1) for axis in apart], 1) * tick
        return places + velocities * (tick / 2), velocities

    def run(step):
        state = start
        for _ in range(10):
            state = step(*state)
        return state[0]

    return run, [step]


def timed(name, program, runs):
    answer, times = program(), []
    for _ in range(runs):
        torch.get_device_module(DEVICE).synchronize()
        start = time.perf_counter()
        program()
        torch.get_device_module(DEVICE).synchronize()
        times.append((time.perf_counter() - start) * 1e3)
    median = statistics.median(times)
    print(f"Time of {name}: median {median:.3f} ms, least {min(times):.3f} ms", flush=True)
    return answer


def main(name, size, runs="5"):
    programs = {f.__name__: f for f in (nas_cg, nas_mg, q3, kmeans, pagerank, softmax, nbody)}
    if name not in programs:
        sys.exit(f"no program is called `{name}`; choose from: {' '.join(programs)}")
    torch.manual_seed(1)
    if DEVICE != "cpu":
        torch.set_default_device(DEVICE)
    # Multigrid compiles each of its steps for every level.
    torch._dynamo.config.recompile_limit = 32
    run, steps = programs[name](size)
    eager = timed("torch", lambda: run(*steps), int(runs))
    steps = [torch.compile(step, dynamic=False) for step in steps]
    compiled = timed("torch.compile", lambda: run(*steps), int(runs))
    scale = eager.double().abs().mean().item()
    torch.testing.assert_close(compiled.double(), eager.double(), rtol=1e-2, atol=1e-2 * scale)


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) in (3, 4) else sys.exit(__doc__)
