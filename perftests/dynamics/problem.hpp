// What the problems on grids and on meshes share: their outputs, which are checked against the plain version's.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/array.hpp"
#include "harness/target.hpp"

namespace perftests::dynamics {

template <class Real>
class problem {
public:
    double bytes = 0;      ///< Of its arguments, each once.
    double additions = 0;  ///< Of its stages, each once at each point, as `explain` counts them.

    /// Runs `plain`, and keeps its results.
    void expect(std::function<void()> const& plain) {
        plain();
        for (output& each : outputs_) {
            each.kept = target::allocate(static_cast<std::size_t>(each.size.points()) * sizeof(Real));
            target::copy(each.expected(), each.array, each.size);
        }
    }

    void check(std::function<void()> const& run) const {
        for (output const& each : outputs_) target::poison(each.array, each.size);
        run();
        target::wait();
        // Results reach a few hundred, and WENO's weights magnify the rounding of smooth data.
        Real const tolerance = 20000 * std::numeric_limits<Real>::epsilon();
        for (output const& each : outputs_)
            if (std::size_t const wrong = target::mismatches(each.array, each.expected(), each.size, tolerance))
                throw std::runtime_error(std::to_string(wrong) + " points differ from plain loops");
    }

protected:
    void add_output(array_ref<Real> array, shape size) { outputs_.push_back({array, size, {}}); }

private:
    struct output {
        array_ref<Real> array;
        shape size;
        buffer kept;

        [[nodiscard]] array_ref<Real> expected() const {
            return {static_cast<Real*>(kept.get()), size.ni, std::ptrdiff_t{size.ni} * size.nj};
        }
    };

    std::vector<output> outputs_;
};

}  // namespace perftests::dynamics
