// Isotach's vertical advection, in place, on its own fields and on foreign arrays.
#include "advection_program.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "library/fields.hpp"

namespace perftests {
namespace {

struct on_fields {
    void operator()(auto& fields) const {
        auto& stage = fields[0];
        iso::run<advection>(backend{}, fields.interior(), iso::into(stage), stage, fields[1], fields[2], fields[3],
                            fields[4]);
    }
};

struct on_views {
    void operator()(auto const& fields) const {
        auto stage = foreign_view(fields, 0);
        iso::run<advection>(backend{}, interior_of(fields.size), iso::into(stage), stage, foreign_view(fields, 1),
                            foreign_view(fields, 2), foreign_view(fields, 3), foreign_view(fields, 4));
    }
};

bool const enrolled = enrol<owning_fields>("advection", "isotach/run", on_fields{}) &&
                      enrol<plain_arrays>("advection", "isotach_foreign/run", on_views{});

}  // namespace
}  // namespace perftests
