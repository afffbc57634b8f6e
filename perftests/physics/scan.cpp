// The cloud scheme as Isotach's scan, in one precision and layout.
#include "physics/views.hpp"

namespace perftests::physics {
namespace {

bool const is_enrolled = enrol_calls<layout::LAYOUT, REAL>("scan", [](backend const& where, auto const& a) {
    cloud::run_scheme(where, a.in.now.t.bounds(), a, cloud::parameters<REAL>{});
});

}  // namespace
}  // namespace perftests::physics
