// Needs `Value compute(uint)` and `STORE(uint, Value)`. All loads come before any store.
void main() {
    Value values[ITEMS_PER_THREAD];
    for (uint step = 0; step < ITEMS_PER_THREAD; step++) values[step] = compute(item(step));
    for (uint step = 0; step < ITEMS_PER_THREAD; step++) STORE(item(step), values[step]);
}
