// Isotach's four steps of diffusion: as one program on a halo of four, and as four runs on a halo of one.
#include "four_steps.hpp"

#include <cstddef>

#include "harness/array.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "library/fields.hpp"
#include "programs.hpp"

namespace perftests {

inline constexpr iso::stencil one_step = [](auto u, auto nu) {
    return u() + nu() * (u(i + 1) + u(i - 1) + u(j + 1) + u(j - 1) - 4 * u());
};

inline constexpr auto four_steps = [](auto u, auto nu) {
    return iso::repeat<step_count>([=](auto state) { return one_step(state, nu); }, u);
};

namespace {

template <auto const& Program>
void fill_and_run(box const& interior, auto& out, auto& u) {
    iso::fill_halo(backend{}, interior, iso::into(u), iso::periodic(i), iso::periodic(j));
    iso::run<Program>(backend{}, interior, iso::into(out), u, diffusivity);
}

struct on_fields {
    void operator()(auto& fields) const { fill_and_run<four_steps>(fields.interior(), fields[0], fields[1]); }
};

struct on_views {
    void operator()(auto const& fields) const {
        auto out = foreign_view(fields, 0);
        auto u = foreign_view(fields, 1);
        fill_and_run<four_steps>(interior_of(fields.size), out, u);
    }
};

/// A halo of one, and a spare field, so that the input keeps its values.
template <class T>
struct narrow_fields : owning_fields<T> {
    narrow_fields(shape wide, std::size_t count) : owning_fields<T>({wide.ni, wide.nj, wide.nk, 1}, count + 1) {}
};

struct step_by_step {
    void operator()(auto& fields) const {
        auto& out = fields[0];
        auto& spare = fields[2];
        fill_and_run<one_step>(fields.interior(), spare, fields[1]);
        fill_and_run<one_step>(fields.interior(), out, spare);
        fill_and_run<one_step>(fields.interior(), spare, out);
        fill_and_run<one_step>(fields.interior(), out, spare);
    }
};

bool const enrolled = enrol<owning_fields>("four_steps", "isotach/run", on_fields{}) &&
                      enrol<plain_arrays>("four_steps", "isotach_foreign/run", on_views{}) &&
                      enrol<narrow_fields>("four_steps", "isotach_stepwise/run", step_by_step{});

}  // namespace
}  // namespace perftests
