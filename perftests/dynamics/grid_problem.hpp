// The random fields of a problem on the grid.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "dynamics/fields.hpp"
#include "dynamics/problem.hpp"
#include "dynamics/versions.hpp"

namespace perftests::dynamics {

template <class Real>
class grid_problem : public problem<Real> {
public:
    using arrays_type = grid_arrays<Real>;
    arrays_type arrays{};

    grid_problem(std::string_view name, shape size) {
        constexpr int halo = arrays_type::halo;
        int const count = name.starts_with("les") ? 4 : 1;
        arrays.size = size;
        arrays.fields = &fields_;
        for (int n = 0; n < count; ++n) {
            arrays.in[n] = add_field(size);
            array_ref<Real> lowest = arrays.in[n];
            lowest.zero = &lowest(0, 0, -halo);
            target::fill_random(lowest, {size.ni, size.nj, size.nk + (2 * halo), halo}, n + 1, Real{1});
        }
        for (int n = 0; n < count; ++n) this->add_output(arrays.out[n] = add_field(size), size);
        arrays.spare = add_field(size);
        auto const points = static_cast<double>(size.points());
        this->bytes = points * 2 * count * sizeof(Real);
        this->additions = points * (name == "les_weno" ? 2016 : name == "les_upwind" ? 456 : name == "star" ? 29 : 16);
    }

private:
    array_ref<Real> add_field(shape size) {
        constexpr int halo = arrays_type::halo;
        iso::domain const cells{i.range(0, size.ni), j.range(0, size.nj), k.range(0, size.nk)};
        auto& field = fields_.emplace_back(iso::make_field<Real>(backend{}, cells.grown(halo, i, j, k)));
        return {field.origin() + (halo * (1 + field.stride(j) + field.stride(k))), field.stride(j), field.stride(k)};
    }

    std::vector<grid_field<Real>> fields_;
};

}  // namespace perftests::dynamics
