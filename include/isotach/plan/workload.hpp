// A kernel's work for one point, and the time that a machine is expected to take over it.
#pragma once

#include <isotach/plan/cost_model.hpp>

namespace isotach::detail {

struct workload {
    double operations = 0;   // The stages' own arithmetic.
    double reads = 0;        // Of values in memory, which is mostly cache.
    double indirection = 0;  // The further cost of those at neighbours.
    double windowed = 0;     // The values that pass through windows.
    double argument_bytes = 0, temporary_bytes = 0;
    double held_bytes = 0;  // The rows at one x that windows and loads span.
    int halo_width = 0, halo_rows = 0;
    bool slides = false, scans = false;

    constexpr double traffic(cost_model const& model) const {
        double const cost =
            model.byte_cost * argument_bytes + model.store_cost * temporary_bytes / (2 * sizeof(double));
        return slides ? cost * model.windows.traffic : cost;
    }

    /// `real_size` is that of the program's reals, over a double's.
    constexpr double arithmetic(cost_model const& model, double real_size) const {
        double const cost =
            real_size * (operations + model.read_cost * reads + indirection + model.windows.cost * windowed);
        if (scans) return cost * model.scan_factor;
        if (!slides || model.windows.kind == window_kind::rings) return cost;
        auto const crowding = [&](double bytes) {
            return 1 + model.windows.crowding * max_of(bytes - model.windows.free_bytes, 0.0);
        };
        if (model.windows.kind == window_kind::planes) return cost * crowding(held_bytes);
        // A warp's outer lanes and a strip's first rows only serve the others. Past its share of the registers, a
        // thread displaces others that would have hidden its waits.
        constexpr double lanes = 32;
        constexpr double strip_rows = 48;
        return cost * (1 + halo_rows / strip_rows) * lanes / (lanes - 1 - 1.0 * halo_width / model.width) *
               crowding(held_bytes / real_size);
    }

    /// The two overlap, but not perfectly.
    constexpr double time(cost_model const& model, double real_size) const {
        double const computing = arithmetic(model, real_size);
        return max_of(computing, traffic(model)) + model.serial_share * min_of(computing, traffic(model));
    }
};

}  // namespace isotach::detail
