// Isotach's dot product, as a rounded and as an exact sum. The result stays in the backend's memory.
#include "harness/registry.hpp"
#include "library/fields.hpp"
#include "programs.hpp"

namespace perftests {
namespace {

void dot(auto& fields, auto operation) {
    auto result = iso::view<backend::memory_space>(fields.arrays[0].zero, iso::domain{}, {});
    iso::reduce<product>(backend{}, fields.interior(), iso::into(result), operation, fields[1], fields[2]);
}

struct rounded {
    void operator()(auto& fields) const { dot(fields, iso::op::sum); }
};

struct exact {
    void operator()(auto& fields) const { dot(fields, iso::op::exact_sum); }
};

bool const enrolled =
    enrol<owning_fields>("dot", "isotach/run", rounded{}) && enrol<owning_fields>("dot", "isotach_exact/run", exact{});

}  // namespace
}  // namespace perftests
