// Isotach's weno.
#include "harness/registry.hpp"
#include "library/fields.hpp"
#include "programs.hpp"

namespace perftests {
namespace {

struct on_fields {
    void operator()(auto& fields) const {
        iso::run<weno>(backend{}, fields.interior(), iso::into(fields[0]), fields[1], fields[2], fields[3]);
    }
};

bool const enrolled = enrol<owning_fields>("weno", "isotach/run", on_fields{});

}  // namespace
}  // namespace perftests
