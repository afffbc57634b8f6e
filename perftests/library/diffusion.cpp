// Isotach's diffusion, on its own fields and on foreign arrays.
#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "library/fields.hpp"
#include "programs.hpp"

namespace perftests {
namespace {

struct on_fields {
    void operator()(auto& fields) const {
        iso::run<diffusion>(backend{}, fields.interior(), iso::into(fields[0]), fields[1], fields[2]);
    }
};

struct on_views {
    void operator()(auto const& fields) const {
        iso::run<diffusion>(backend{}, interior_of(fields.size), iso::into(foreign_view(fields, 0)),
                            foreign_view(fields, 1), foreign_view(fields, 2));
    }
};

bool const enrolled = enrol<owning_fields>("diffusion", "isotach/run", on_fields{}) &&
                      enrol<plain_arrays>("diffusion", "isotach_foreign/run", on_views{});

#ifdef __CUDACC__
bool const launch_enrolled = enrol_for<owning_fields, double>("launch", "isotach/run", on_fields{});
#endif

}  // namespace
}  // namespace perftests
