// Isotach's nabla in both layouts: on its own fields, on foreign arrays, with the edge stage stored, and on a shuffled
// mesh before and after renumbering.
#include <string>
#include <utility>

#include "harness/mesh_registry.hpp"
#include "harness/mesh_storage.hpp"
#include "library/fields.hpp"
#include "library/mesh_fields.hpp"
#include "nabla_program.hpp"

namespace perftests::library_nabla {
namespace {

template <bool IsStored>
struct run {
    void operator()(auto& fields) const {
        fields.with_arguments([](auto const& where, auto outputs, auto const&... inputs) {
            if constexpr (IsStored) {
                iso::run<nabla>(iso::hinted(backend{}, iso::stored<>), where, std::move(outputs), inputs...);
            } else {
                iso::run<nabla>(backend{}, where, std::move(outputs), inputs...);
            }
        });
    }
};

template <fastest Layout>
struct in_layout {
    template <class T>
    using owning = owning_mesh_fields<T, Layout>;
    template <class T>
    using foreign = foreign_mesh_fields<T, Layout>;
    template <class T>
    using renumbered = renumbered_mesh_fields<T, Layout>;

    static bool enrol(std::string const& variant) noexcept {
        return enrol_on_mesh<owning>("nabla", "isotach/" + variant, run<false>{}) &&
               enrol_on_mesh<foreign>("nabla", "isotach_foreign/" + variant, run<false>{}) &&
               enrol_on_mesh<owning>("nabla", "isotach_stored/" + variant, run<true>{}) &&
               enrol_on_mesh<owning>("nabla_shuffled", "isotach/" + variant, run<false>{}) &&
               enrol_on_mesh<renumbered>("nabla_shuffled", "isotach_renumbered/" + variant, run<false>{});
    }
};

bool const enrolled = in_layout<fastest::levels>::enrol("levels") && in_layout<fastest::index>::enrol("index");

}  // namespace
}  // namespace perftests::library_nabla
