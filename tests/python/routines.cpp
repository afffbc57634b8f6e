// What the Python tests call. They share this one module, since most of a module's cost is in reading headers.
#include <isotach/interop/python.hpp>
#include <isotach/isotach.hpp>

#ifdef WITH_MPI
#include <isotach/interop/communicator.hpp>
#endif

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;

/// No two offsets have the same weight, so that a transposed or shifted array gives another result.
inline constexpr iso::stencil skew = [](auto u, auto gain) {
    return gain() * (u(i - 1) + 2 * u(i + 1) + 4 * u(j - 1) + 8 * u(j + 1));
};
inline constexpr iso::stencil add = [](auto total, auto u) { return total() + u(); };
inline constexpr iso::stencil to_faces = [](auto u, auto v) { return u() - u(i - 1) + 100 * v(); };
inline constexpr iso::stencil same = [](auto u) { return u(); };
inline constexpr auto accumulate = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto q, auto gain) {
    for (int n = levels.lo() + 1; n < levels.hi(); ++n) q[n] += gain() * q[n - 1];
});

namespace {

std::atomic<bool> is_answered;

using plane = decltype(iso::domain{i.range(0, 0), j.range(0, 0)});

template <class Backend>
auto numbered(Backend const& backend, int nx, int ny) {
    auto made = iso::make_field<double>(backend, iso::domain{i.range(-1, nx - 1), j.range(2, ny + 2)});
    iso::run<add>(backend, made.bounds(), iso::into(made), iso::position(i), iso::position(j));
    return made;
}

struct model {
    iso::field<double, iso::host_memory, plane> state = numbered(iso::naive{}, 3, 2);
};

/// These bodies launch nothing, so they are cheap to compile.
void add_probes(iso::python_module& m) {
    auto const indices = [](auto, auto cells, auto a, auto b, auto found) {
        if constexpr (std::is_same_v<typename decltype(found)::memory_space, iso::host_memory>) {
            iso::index const all[] = {cells.lo(i),      cells.hi(i),      cells.lo(j),      cells.hi(j),
                                      a.bounds().lo(i), a.bounds().lo(j), b.bounds().lo(i), b.bounds().lo(j)};
            for (int n = 0; n < 8; ++n) found.origin()[n * found.stride(k)] = all[n];
        }
    };
    auto const a = iso::in<double>("a", i, j);
    m.add("indices", indices, a, iso::in<double>("b", j, i), iso::out<std::int64_t>("found", k));
    m.add("indices_inside", indices, a.with_halo(2, i).with_halo(1, j), iso::in<double>("b", j, i),
          iso::out<std::int64_t>("found", k));
    auto const found = iso::out<std::int64_t>("found", k);
    m.add("indices_of_faces", indices, a.staggered(i), iso::in<double>("b", j, i).with_halo(2, i), found);
    m.add("indices_of_cells", indices, a, iso::in<double>("b", j, i).staggered(i).with_halo(1, j), found);
    m.add(
        "numbers",
        [](auto, auto, auto, std::uint8_t small, bool negates, float& real, std::int64_t& wide) {
            real *= negates ? -1.0F : 1.0F;
            wide = std::int64_t{small} << 40;
        },
        iso::in<bool>("any", i), iso::in<std::uint8_t>("small"), iso::in<bool>("negates"), iso::inout<float>("real"),
        iso::out<std::int64_t>("wide"));
    m.add(
        "await_answer",
        [](auto, auto, auto started, bool& heard) {
            *started.origin() = 1;
            for (int n = 0; n < 20000 && !is_answered; ++n) std::this_thread::sleep_for(std::chrono::milliseconds(1));
            heard = is_answered;
        },
        iso::out<int>("started", i), iso::out<bool>("heard"));
    m.module().def("answer", [] { is_answered = true; });
}

void add_fields(nanobind::module_& m) {
    m.def("numbered", [](int nx, int ny) { return numbered(iso::naive{}, nx, ny); });
#ifdef __NVCC__
    m.def("numbered_on_gpu", [](int nx, int ny) { return numbered(iso::cuda{}, nx, ny); });
#endif
    m.def("dangling", [] {
        model const local;
        return iso::view(local.state);
    });
    nanobind::class_<model>(m, "Model")
        .def(nanobind::init<>())
        .def_prop_ro("state", [](model& self) -> auto& { return self.state; })
        .def_prop_ro("fixed", [](model const& self) { return iso::view(self.state); })
        .def("viewed", [](model& self) { return iso::view(self.state); })
        .def("copied", [](model& self) -> auto& { return self.state; });
}

}  // namespace

void routines(iso::python_module& m) {
    m.add<skew>("skew", iso::out<double>("out", i, j, k), iso::in<double>("u", i, j, k), iso::in<double>("gain"));
    m.add<add>("add", iso::inout<double>("total", i), iso::in<double>("u", i));
    m.add<add>("add", iso::inout<float>("total", i), iso::in<float>("u"));
    m.add<to_faces>("to_faces", iso::out<double>("out", i), iso::in<double>("u", i), iso::in<double>("v", i));
    m.add<accumulate>("accumulate", iso::inout<double>("q", k), iso::in<double>("gain"));
    m.add(
        "total",
        [](auto backend, auto cells, auto u, double& sum) { sum = iso::reduce<same>(backend, cells, iso::op::sum, u); },
        iso::in<double>("u", i, j), iso::out<double>("sum"));
#ifdef WITH_MPI
    m.add(
        "skew_on_ranks",
        [](auto backend, auto cells, auto out, auto u) { iso::run<skew>(backend, cells, iso::into(out), u, 1.0); },
        iso::out<double>("out", i, j), iso::inout<double>("u", i, j).with_halo(1, i, j),
        iso::communicator("comm", iso::periodic(i), iso::periodic(j)));
    m.add("idle_on_ranks", [](auto, auto, auto) {}, iso::out<double>("out", i), iso::communicator("comm"));
#endif
    add_probes(m);
    add_fields(m.module());
    // A declaration's mistakes show when it is made, so the tests make them in a module of their own.
    m.module().def("declare_halos", [](nanobind::module_ target, int first, int second) {
        iso::python_module(std::move(target))
            .add(
                "f", [](auto...) {}, iso::in<double>("u", i).with_halo(first, i),
                iso::in<double>("v", i).with_halo(second, i));
    });
    m.module().def("declare", [](nanobind::module_ target, char const* name, char const* first, char const* second) {
        iso::python_module other(std::move(target));
        char const* const numbers[] = {first, second};
        for (char const* number : numbers)
            other.add(name, [](auto...) {}, iso::in<double>("u", i), iso::in<double>(number));
    });
}
