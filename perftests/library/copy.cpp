// Isotach's copy, as a program like any other and as `iso::copy`.
#include "harness/registry.hpp"
#include "library/fields.hpp"
#include "programs.hpp"

namespace perftests {
namespace {

struct as_program {
    void operator()(auto& fields) const {
        iso::run<identity>(backend{}, fields.interior(), iso::into(fields[0]), fields[1]);
    }
};

struct as_call {
    void operator()(auto& fields) const { iso::copy(backend{}, iso::into(fields[0]), fields[1]); }
};

bool const enrolled = enrol<owning_fields>("copy", "isotach/run", as_program{}) &&
                      enrol<owning_fields>("copy", "isotach_copy/call", as_call{});

}  // namespace
}  // namespace perftests
