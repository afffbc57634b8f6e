// Nabla in GridTools' `fn` interface: as two stages with the edge values in memory, and fused by hand.
#include <array>
#include <gridtools/common/hymap.hpp>
#include <gridtools/fn/sid_neighbor_table.hpp>
#include <gridtools/fn/unstructured.hpp>
#include <gridtools/sid/composite.hpp>
#include <gridtools/sid/simple_ptr_holder.hpp>
#include <gridtools/sid/synthetic.hpp>
#include <string>
#ifdef __CUDACC__
#include <gridtools/fn/backend/gpu.hpp>
#else
#include <gridtools/fn/backend/naive.hpp>
#endif

#include "harness/columns.hpp"
#include "harness/mesh.hpp"
#include "harness/mesh_registry.hpp"
#include "harness/mesh_storage.hpp"
#include "peers/nabla_stages.hpp"

namespace perftests::peer_nabla {
namespace {

using fn::unstructured::dim::horizontal;
using fn::unstructured::dim::vertical;

/// All SIDs of one `Kind` have the same strides.
template <class Kind, class T>
auto as_sid(T* zero, auto strides) {
    using gt::sid::property;
    return gt::sid::synthetic()
        .set<property::origin>(gt::sid::host_device::simple_ptr_holder<T*>{zero})
        .template set<property::strides>(strides)
        .template set<property::ptr_diff, int>()
        .template set<property::strides_kind, Kind>();
}

/// The harness's arrays as SIDs, with 32-bit strides, of which the unit one is known to the compiler.
template <class T, fastest Layout>
class peer_arrays : public mesh_arrays<T, Layout, Layout == fastest::levels ? 64 : 128> {
public:
    using peer_arrays::mesh_arrays::mesh_arrays;

    template <class Backend, bool Branches>
    void run_fused() const {
        executor<Backend>(this->p.count)
            .arg(pair<v2e>(this->out))
            .arg(sign())
            .arg(volume())
            .arg(input<v2e>(this->p))
            .arg(input<e2v>(this->normal[0]))
            .arg(input<e2v>(this->normal[1]))
            .assign(number<0>{}, both_stages<Branches>{}, number<1>{}, number<2>{}, number<3>{}, number<4>{},
                    number<5>{})
            .execute();
    }

    template <class Backend>
    void run_staged() {
        for (auto& flux : fluxes_) {
            if (flux.zero == nullptr) flux = this->allocate(this->e2v.count, this->p.levels);
        }
        executor<Backend>(this->e2v.count)
            .arg(pair<e2v>(fluxes_))
            .arg(input<v2e>(this->p))
            .arg(input<e2v>(this->normal[0]))
            .arg(input<e2v>(this->normal[1]))
            .assign(number<0>{}, on_edges{}, number<1>{}, number<2>{}, number<3>{})
            .execute();
        executor<Backend>(this->p.count)
            .arg(pair<v2e>(this->out))
            .arg(sign())
            .arg(volume())
            .arg(input<e2v>(fluxes_[0]))
            .arg(input<e2v>(fluxes_[1]))
            .assign(number<0>{}, on_vertices{}, number<1>{}, number<2>{}, number<3>{}, number<4>{})
            .execute();
    }

private:
    template <class Second>
    static auto strides(auto field) {
        using keys = gt::hymap::keys<horizontal, Second>;
        if constexpr (Layout == fastest::levels) {
            return keys::make_values(static_cast<int>(field.stride), number<1>{});
        } else {
            return keys::make_values(number<1>{}, static_cast<int>(field.stride_k));
        }
    }

    /// A field's kind is the table that has the same rows.
    template <class Kind>
    static auto input(columns_ref<T> field) {
        return as_sid<Kind, T const>(field.zero, strides<vertical>(field));
    }

    template <class Kind>
    static auto pair(std::array<columns_ref<T>, 2> const& fields) {
        auto const part = [&](int n) { return as_sid<Kind>(fields[n].zero, strides<vertical>(fields[n])); };
        return gt::sid::composite::keys<number<0>, number<1>>::make_values(part(0), part(1));
    }

    [[nodiscard]] auto sign() const { return as_sid<slot>(this->signs.zero, strides<slot>(this->signs)); }

    [[nodiscard]] auto volume() const {
        return as_sid<horizontal>(this->volumes, gt::hymap::keys<horizontal>::make_values(number<1>{}));
    }

    template <class Tag, int Slots>
    static auto table(columns_ref<int const> entries) {
        return fn::connectivity<Tag>(fn::sid_neighbor_table::as_neighbor_table<horizontal, slot, Slots>(
            as_sid<Tag>(entries.zero, strides<slot>(entries))));
    }

    /// The first of the domain's sizes gives the innermost loop.
    [[nodiscard]] auto sizes(int count) const {
        if constexpr (Layout == fastest::levels) {
            return gt::hymap::keys<vertical, horizontal>::make_values(this->p.levels, count);
        } else {
            return gt::hymap::keys<horizontal, vertical>::make_values(count, this->p.levels);
        }
    }

    template <class Backend>
    [[nodiscard]] auto executor(int count) const {
        auto const domain =
            fn::unstructured_domain(sizes(count), {}, table<e2v, 2>(this->e2v), table<v2e, mesh::slots>(this->v2e));
        return make_backend(Backend{}, domain).stencil_executor()();
    }

    std::array<columns_ref<T>, 2> fluxes_;
};

template <class T>
using by_level = peer_arrays<T, fastest::levels>;

template <class T>
using by_index = peer_arrays<T, fastest::index>;

template <template <class> class Storage, class Backend, bool Branches = true>
bool enrol_fused(std::string const& variant) noexcept {
    return enrol_on_mesh<Storage>("nabla", (Branches ? "gridtools/fused_" : "gridtools/fused_branchless_") + variant,
                                  [](auto& fields) { fields.template run_fused<Backend, Branches>(); });
}

template <template <class> class Storage, class Backend>
bool enrol_staged(std::string const& variant) noexcept {
    return enrol_on_mesh<Storage>("nabla", "gridtools/staged_" + variant,
                                  [](auto& fields) { fields.template run_staged<Backend>(); });
}

#ifdef __CUDACC__
/// A block has `Columns` by `Rows` threads, each of which takes `Levels` levels.
template <int Columns, int Rows, int Levels>
using gpu = fn::backend::gpu<
    gt::meta::list<gt::meta::list<horizontal, number<Columns>>, gt::meta::list<vertical, number<Rows>>>,
    gt::meta::list<gt::meta::list<vertical, number<Levels>>>>;

template <class Backend>
bool enrol_all_forms(std::string const& variant) noexcept {
    return enrol_staged<by_index, Backend>(variant) && enrol_fused<by_index, Backend>(variant) &&
           enrol_fused<by_index, Backend, false>(variant);
}

bool const enrolled = enrol_all_forms<gpu<32, 8, 5>>("gpu32x8x5") && enrol_all_forms<gpu<32, 8, 10>>("gpu32x8x10") &&
                      enrol_all_forms<gpu<64, 8, 2>>("gpu64x8x2") && enrol_all_forms<gpu<128, 2, 8>>("gpu128x2x8");
#else
// `naive`, which runs on OpenMP's threads, is the one CPU backend of `fn`.
bool const enrolled =
    enrol_staged<by_level, fn::backend::naive>("levels") && enrol_fused<by_level, fn::backend::naive>("levels") &&
    enrol_staged<by_index, fn::backend::naive>("index") && enrol_fused<by_index, fn::backend::naive>("index");
#endif

}  // namespace
}  // namespace perftests::peer_nabla
