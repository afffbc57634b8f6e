// Lesson 5: one source for CPUs and GPUs, and a look at its plan. Compiled by nvcc, this file also offers `cuda`.
#include <isotach/explain/explain.hpp>
#include <isotach/isotach.hpp>

#include <cmath>
#include <iostream>
#include <vector>

#include "check.hpp"

namespace iso = isotach;
using iso::dims::i, iso::dims::j;

constexpr iso::stencil upwind = [](auto q, auto courant) { return q() - courant() * (q() - q(j - 1)); };

// Two time steps as one program pass over memory once. `stage` gives them a name in the plan.
constexpr auto two_steps = [](auto q, auto courant) {
    return iso::repeat<2>([=](auto state) { return iso::stage("upwind", upwind(state, courant)); }, q);
};

// Write a model as a template on its backend. Its fields then lie in that backend's memory, which the host may be
// unable to read, so data comes and goes by `copy`.
void advect(auto const& backend, auto const& start, auto const& end, double courant) {
    auto q = iso::make_field<double>(backend, start.bounds(), "q");
    auto next = iso::make_field<double>(backend, end.bounds(), "next");
    iso::copy(backend, iso::into(q), start);
    iso::run<two_steps>(backend, next.bounds(), iso::into(next), q, courant);
    iso::copy(backend, iso::into(end), next);
    backend.wait();  // A GPU has only queued the work so far.

    // `explain` takes the arguments of a run, and says what becomes of each stage on this backend.
    std::cout << iso::explain<two_steps>(backend, next.bounds(), iso::into(next), q, courant);
}

int main() {
    constexpr iso::index nx = 37, ny = 20;
    constexpr double c = 0.3;
    iso::domain const cells{i.range(0, nx), j.range(0, ny)};
    auto const with_inflow = iso::reach<two_steps, 0>.around(cells);  // j starts at -2.
    std::vector<double> before(with_inflow.size()), after(cells.size());
    for (int n = 0; n < with_inflow.size(); ++n) before[n] = std::sin(0.01 * n * n);
    auto const start = iso::view(before.data(), with_inflow, {1, nx});
    auto const end = iso::view(after.data(), cells, {1, nx});

    // Takes the backend that ISOTACH_BACKEND names, or else the fastest that can run.
    iso::with_backend([&](auto backend) {
        std::cout << "Running on " << iso::backend_name(backend) << '\n';
        advect(backend, start, end, c);
    });

    for (int n = 0; n < cells.size(); ++n) {
        double const* q = &before[n + 2 * nx];
        check_close("q", after[n], (1 - c) * (1 - c) * q[0] + 2 * c * (1 - c) * q[-nx] + c * c * q[-2 * nx]);
    }
}
