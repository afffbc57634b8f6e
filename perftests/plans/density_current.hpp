// A step of the density current: three Runge-Kutta stages, each a run and a fill of the walls.
#pragma once

#include "density_current/model.hpp"
#include "harness/array.hpp"

namespace perftests::plans {

inline constexpr auto const& program = examples::density_current::advance;

template <class Backend>
class problem {
public:
    problem(Backend executor, shape size)
        : dx_(height / size.nj), air_(executor, examples::rectangle(size.ni, size.nj), dx_) {}

    void step() { air_.step(dx_ / fastest_signal); }

private:
    static constexpr double height = 6400;         // m
    static constexpr double fastest_signal = 800;  // m/s, as in the example

    double dx_;
    examples::density_current::model<Backend> air_;
};

}  // namespace perftests::plans
