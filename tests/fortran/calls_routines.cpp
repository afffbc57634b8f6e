// The routines of calls_test.f90 and of the modules that it uses.
#include "programs.hpp"

#include <cstdint>
#include <new>
#include <stdexcept>
#include <string>

namespace {

constexpr iso::stencil numbered = [](auto u, auto x, auto y) { return u() + x() + 100 * y(); };

void fail(int how) {
    if (how == 1) throw std::runtime_error("short");
    if (how == 2) throw iso::out_of_memory("no room");
    if (how == 3) throw std::bad_alloc();
    if (how == 4) throw std::runtime_error(std::string(10000, 'x'));
    if (how == 5) throw 5;
}

}  // namespace

extern "C" bool holds_on_threads(bool (*test)(int), int count) {
    bool holds = true;
#pragma omp parallel for num_threads(4) reduction(&& : holds) schedule(static, 1)
    for (int n = 1; n <= count; ++n) holds = test(n) && holds;
    return holds;
}

void calls_routines(iso::fortran_module& m) {
    m.add<smooth>("smooth", iso::out<double>("next", i, j, k), iso::in<double>("u", i, j, k), iso::in<double>("nu"));
    m.add<smooth>("smooth", iso::out<float>("next", i, j, k), iso::in<float>("u", i, j, k), iso::in<float>("nu", k));
    m.add<smooth>("smooth_inside", iso::out<double>("next", i, j, k).with_halo(3, i, j), iso::in<double>("u", i, j, k),
                  iso::in<double>("nu"));
    m.add<smooth>("smooth_from_halo", iso::out<double>("next", i, j, k),
                  iso::in<double>("u", i, j, k).with_halo(3, i, j), iso::in<double>("nu"));
    m.add(
        "number",
        [](auto backend, auto cells, auto next, auto u) {
            iso::run<numbered>(backend, cells, iso::into(next), u, iso::position(i), iso::position(j));
        },
        iso::out<double>("next", i, j), iso::in<double>("u", i, j));
    m.add(
        "mass",
        [](auto backend, auto cells, auto u, double& total) {
            total = iso::reduce<itself>(backend, cells, iso::op::sum, u);
        },
        iso::in<double>("u", i, j), iso::out<double>("total"));
    m.add(
        "locate",
        [](auto, auto, auto u, std::int64_t& address) { address = reinterpret_cast<std::intptr_t>(u.origin()); },
        iso::in<double>("u", i, j), iso::out<std::int64_t>("address"));
    m.add("throw", [](auto, auto, auto, int how) { fail(how); }, iso::in<double>("u", i), iso::in<int>("how"));
    m.add(
        "all_types",
        [](auto, auto, auto mask, std::int8_t a, std::int16_t b, auto c, float& x, bool& flag) {
            x += static_cast<float>(a * b + c.origin()[c.stride(i)]);
            flag = mask.origin()[mask.stride(i)];
        },
        iso::in<bool>("mask", i), iso::in<std::int8_t>("class"), iso::in<std::int16_t>("int"),
        iso::in<std::int64_t>("real", i), iso::inout<float>("x"), iso::out<bool>("flag"));
    // The longest names, for the generated lines' length.
    m.add(
        std::string(63, 'r'), [](auto, auto cells, auto, auto, std::int64_t& count) { count = cells.hi(k); },
        iso::inout<std::int64_t>(std::string(57, 'a'), i, j, k), iso::in<std::int16_t>(std::string(57, 'b'), k),
        iso::out<std::int64_t>(std::string(63, 'c')));
}
