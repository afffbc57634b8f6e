// What is measured. Each case gives implementations that share its fields, with a way to check each of them.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <isotach/distributed/distributed.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "harness/array.hpp"
#include "harness/reference.hpp"
#include "programs.hpp"
#include "ranks/fields.hpp"
#include "ranks/patch.hpp"
#ifdef __CUDACC__
#include "ranks/twin_gpu.hpp"
#else
#include "ranks/twin_cpu.hpp"
#endif

namespace perftests::ranks {

using decomposition = iso::decomposition<cube>;

struct implementation {
    std::string name;
    std::function<void()> run;
    std::function<void()> reset;              ///< Makes wrong all that `run` must write.
    std::function<std::size_t()> mismatches;  ///< On this rank, after a run.
};

/// The halos of one field of each type, by the library and by hand.
template <class... T>
std::vector<implementation> exchanges(decomposition const& cells) {
    constexpr double amplitude = 1e9;  // Integers keep most of their bits.
    auto const all = std::make_shared<std::tuple<known_field<T>...>>(known_field<T>(cells.part(), 0, amplitude)...);
    std::vector<implementation> found;
    auto const add = [&](char const* name, std::function<void()> const& run) {
        found.push_back({name, run, [all] { (std::get<known_field<T>>(*all).fill(false), ...); },
                         [all] { return (std::get<known_field<T>>(*all).mismatches() + ...); }});
    };
    auto const add_twin = [&](char const* name, auto... options) {
        auto const by_hand = std::make_shared<twin<T...>>(MPI_COMM_WORLD, patch_of(cells.part()), options...,
                                                          std::get<known_field<T>>(*all).array()...);
        add(name, [by_hand] { by_hand->exchange(); });
    };

    auto const make = [&] {
        return iso::halo_exchange(backend{}, cells, iso::into(std::get<known_field<T>>(*all).data...));
    };
    std::shared_ptr<decltype(make())> const halos(new auto(make()));
    add("isotach", [halos] {
        halos->start();
        halos->finish();
    });
#ifdef __CUDACC__
    add_twin("twin_mapped", staging::mapped);
    add_twin("twin_copied", staging::copied);
    if (cells.ranks() == 1) {
        add_twin("staged_mapped", staging::all_mapped);
        add_twin("staged_copied", staging::all_copied);
        add_twin("buffered", staging::all_on_device);
    }
#else
    add_twin("twin");
#endif
    return found;
}

/// One step of diffusion, from `u` into `out`.
class diffusion_step {
public:
    explicit diffusion_step(cube const& part)
        : u(part, 1), nu(part, 2, 0.05), out(part, 3), size_(patch_of(part).size) {}

    void reset(bool with_halo) {
        if (expected_.empty()) compute_expected();
        u.fill(with_halo);
        out.fill(false);
    }

    /// Leaves out a rim of these widths.
    std::size_t mismatches(int rim_i = 0, int rim_j = 0) {
        array_ref<double> const found = out.on_host();
        array_ref<double> const wanted = expected();
        return sum_over({size_.ni - 2 * rim_i, size_.nj - 2 * rim_j, size_.nk}, 0, [&](int x, int y, int z) {
            return !is_close(found(x + rim_i, y + rim_j, z), wanted(x + rim_i, y + rim_j, z), 1e-12);
        });
    }

    known_field<double> u, nu, out;

private:
    array_ref<double> expected() { return {expected_.data(), size_.ni, std::ptrdiff_t{size_.ni} * size_.nj}; }

    void compute_expected() {
        u.fill(true);
        nu.fill(true);
        expected_.resize(size_.points());
        std::array const inputs{u.on_host(), nu.on_host()};
        array_ref<double> const wanted = expected();
        sum_over(size_, 0, [&](int x, int y, int z) {
            wanted(x, y, z) = reference::diffusion<double>(inputs, x, y, z);
            return 0;
        });
    }

    shape size_;
    std::vector<double> expected_;
};

inline implementation stepping(char const* name, std::shared_ptr<diffusion_step> const& step, bool fills_halo,
                               std::function<void(diffusion_step&)> const& run) {
    return {name, [=] { run(*step); }, [=] { step->reset(!fills_halo); }, [=] { return step->mismatches(); }};
}

/// Diffusion on all ranks, with and without overlap, and on each rank's part alone, whose halo is right already.
inline std::vector<implementation> distributed_steps(decomposition const& cells) {
    auto const step = std::make_shared<diffusion_step>(cells.part());
    auto const run_on = [](auto const& where) {
        return [where, executor = backend{}](diffusion_step& s) {
            iso::run<diffusion>(executor, where, iso::into(s.out.data), s.u.data, s.nu.data);
        };
    };
    return {stepping("overlap", step, true, run_on(cells)),
            stepping("no_overlap", step, true, run_on(cells.without_overlap())),
            stepping("no_exchange", step, false, run_on(cells.part()))};
}

/// What overlap costs in arithmetic: a part in one run, in the five that the library cuts it into, and its interior
/// alone. A distributed run on one rank cannot show this, since it has no messages and so does not cut.
inline std::vector<implementation> cut_steps(cube const& part) {
    // The library's rims. It leaves small parts whole, so their narrower rims do not enter the model.
    int const columns = std::min(32, static_cast<int>(part.hi(i) - part.lo(i)) / 4);
    constexpr int rows = 8;
    cube const inner = part.grown(-columns, i).grown(-rows, j);
    if (inner.empty()) throw std::invalid_argument("a part of that size has no interior");
    auto const box = [&](iso::index lo_i, iso::index hi_i, iso::index lo_j, iso::index hi_j) {
        return cube(i.range(lo_i, hi_i), j.range(lo_j, hi_j), k.range(part.lo(k), part.hi(k)));
    };
    std::vector<cube> const pieces{inner, box(part.lo(i), part.hi(i), part.lo(j), inner.lo(j)),
                                   box(part.lo(i), part.hi(i), inner.hi(j), part.hi(j)),
                                   box(part.lo(i), inner.lo(i), inner.lo(j), inner.hi(j)),
                                   box(inner.hi(i), part.hi(i), inner.lo(j), inner.hi(j))};

    auto const step = std::make_shared<diffusion_step>(part);
    auto const run_on = [](std::vector<cube> const& boxes) {
        return [boxes, executor = backend{}](diffusion_step& s) {
            for (cube const& where : boxes)
                iso::run<diffusion>(executor, where, iso::into(s.out.data), s.u.data, s.nu.data);
        };
    };
    implementation interior = stepping("interior", step, false, run_on({inner}));
    interior.mismatches = [step, columns] { return step->mismatches(columns, rows); };
    return {stepping("whole", step, false, run_on({part})), stepping("pieces", step, false, run_on(pieces)), interior};
}

/// The same step as a model without MPI takes it, on all the threads of one process.
inline std::vector<implementation> threaded_step(cube const& whole) {
    auto const run = [whole, executor = backend{}](diffusion_step& s) {
        iso::fill_halo(executor, whole, iso::into(s.u.data), iso::periodic(i), iso::periodic(j));
        iso::run<diffusion>(executor, whole, iso::into(s.out.data), s.u.data, s.nu.data);
    };
    return {stepping("isotach", std::make_shared<diffusion_step>(whole), true, run)};
}

}  // namespace perftests::ranks
