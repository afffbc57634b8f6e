// Stands in for CUDA's driver. An address holds the number of its GPU, or -1 for the host, or -2 for managed memory.

extern "C" int cuPointerGetAttributes(unsigned count, int const* attributes, int** answers, double const* address) {
    int const place = static_cast<int>(*address);
    for (unsigned n = 0; n < count; ++n) {
        if (attributes[n] == 2) *answers[n] = place == -1 ? 0 : 2;  // The memory's type.
        if (attributes[n] == 8) *answers[n] = place == -2 ? 1 : 0;  // Whether it is managed.
        if (attributes[n] == 9) *answers[n] = place;                // The device.
    }
    return 0;
}
