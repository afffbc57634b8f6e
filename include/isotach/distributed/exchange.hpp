// Moving fields by hand: `halo_exchange`, `check_halos`, `gather` and `scatter`, on grids and meshes alike.
#pragma once

#include <isotach/dispatch/arguments.hpp>
#include <isotach/dispatch/field_walk.hpp>
#include <isotach/dispatch/into.hpp>
#include <isotach/distributed/ownership.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

template <class Backend, class... Fields>
constexpr bool require_arrays(mp::mp_list<Fields...>) {
    static_assert(
        sizeof...(Fields) > 0 && all_hold<array<Fields>...>,
        "isotach: an exchange takes fields or views that have a dimension, or bundles, arrays or lists of them");
    return require_memory<Backend, Fields...>();
}

/// Calls `visit(field, number)`.
template <class Visit, class... Given>
void for_each_numbered(Visit const& visit, Given&... given) {
    int number = 0;
    (for_each_field(given, [&](auto& field) { visit(field, ++number); }), ...);
}

template <class... Given>
void erase_all(std::vector<any_array>& arrays, call_site site, Given&... given) {
    arrays.clear();
    for_each_numbered([&](auto& field, int n) { arrays.push_back(erase(field, "field", n, site.members)); }, given...);
}

/// A decomposition, which notes the caller's line for a variadic function.
struct noted_distribution {
    ownership& owners;
    call_site site;

    template <distribution Given>
    noted_distribution(Given const& given, call_site caller = call_site::here())
        : owners(*internals_of(given)), site(caller) {}
};

/// Visits the fields of `to` with those of `from`. A bundle's numbers stay as they are.
template <class To, class From, class Visit>
void for_each_pair(To& to, From const& from, Visit const& visit) {
    static_assert(structured<To> == structured<From>,
                  "isotach: gather and scatter take two fields, or two bundles or arrays");
    auto const one = [&]<class Field>([[maybe_unused]] Field& written, [[maybe_unused]] auto const& read) {
        if constexpr (!structured<To> || !number<Field>)
            if constexpr (require_output<Field>()) visit(written, read);
    };
    if constexpr (structured<To> == structured<From>) isotach::map(one, to, from);
}

template <class Backend, class Local, class Global>
void collect(Backend const& executor, ownership& owners, Local& local, Global& global, int root, bool gathers,
             call_site site) {
    static_assert(
        require_arrays<Backend>(mp::mp_list<Local>{}) && array<Global> &&
            std::is_same_v<bounds_of<Local>, bounds_of<Global>> &&
            std::is_same_v<element_at<cursor_of<Local>>, element_at<cursor_of<Global>>> &&
            (is_readable_in<Global, host_memory> || is_readable_in<Global, typename Backend::memory_space>),
        "isotach: the global array has the field's element type, and its dimensions in their order, and lies in host "
        "memory or the backend's");
    rank_group const& ranks = owners.ranks;
    owners.steps.meet_for(gathers ? "gather" : "scatter", site,
                          [&] { owners.steps.require_thread_level(executor, site); });
    ranks.require_same(static_cast<std::uint64_t>(root), "root", site);
    if (root < 0 || root >= ranks.size())
        refuse(site, "the root must be from 0 to %d; found %d", ranks.size() - 1, root);
    together(
        ranks.comm(),
        [&] {
            check_array(local, !gathers, "the field", 0, site);
            if (ranks.rank() == root) check_array(global, gathers, "the global array", 0, site);
            wait_on(executor, site);
        },
        site);
    any_array const part[] = {erase(local, "the field", 0)};
    any_array const all[] = {erase(global, "the global array", 0)};
    transfer::arrays const from = gathers ? part : all;
    transfer::arrays const to = gathers ? all : part;
    message_regions const planned = owners.plan_collection(part[0], all[0], root, gathers, site);
    auto const moving = owners.prepare(executor, planned, from, purpose::collection, site, to);
    moving->start(executor, from, site);
    moving->finish(executor, to, site);
    wait_on(executor, site);
}

}  // namespace detail

/// Fills the points of fields that other ranks own, or that are periodic images. It moves, and does not copy.
template <backend Backend>
class halo_exchange {
public:
    template <detail::distribution Parts, class... Fields>
    halo_exchange(Backend const& executor, Parts const& parts, into<Fields...> fields)
        : executor_(executor), owners_(detail::internals_of(parts)) {
        using types = typename detail::fields_among<std::remove_reference_t<Fields>...>::types;
        static_assert(detail::require_arrays<Backend>(types{}) && detail::require_outputs(types{}));
        auto const site = detail::naming_fields<std::remove_reference_t<Fields>...>(detail::internals_of(fields).site);
        owners_->steps.meet_for("halo_exchange", site, [&] {
            owners_->steps.require_thread_level(executor, site);
            detail::internals_of(fields).unpack_as_given([&](detail::call_site, auto&... each) {
                detail::for_each_numbered(
                    [&](auto& field, int n) { detail::check_array(field, true, "field", n, site); }, each...);
            });
        });
        describe_ = [site, held = std::make_shared<into<Fields...>>(std::move(fields))](
                        std::vector<detail::any_array>& arrays) {
            detail::internals_of(*held).unpack_as_given(
                [&](detail::call_site, auto&... each) { detail::erase_all(arrays, site, each...); });
        };
        describe_(arrays_);
        bounds_ = detail::bounds_in(arrays_);
        transfer_ = owners_->prepare(executor, owners_->plan(arrays_, bounds_, detail::coverage::whole_at_least, site),
                                     arrays_, detail::purpose::halo, site);
    }

    void start(detail::call_site site = detail::call_site::here()) {
        if (!transfer_ || is_started_)
            detail::refuse(site, "start() needs an exchange that is finished, and not moved from");
        describe_(arrays_);
        if (arrays_.size() != bounds_.size())
            detail::refuse(site, "the exchange was made for %zu fields, but its lists now give %zu", bounds_.size(),
                           arrays_.size());
        for (std::size_t n = 0; n < arrays_.size(); ++n)
            if (arrays_[n].bounds != bounds_[n])
                detail::refuse(site, "%s has other bounds than when the exchange was made",
                               arrays_[n].called.spelled().text);
        transfer_->start(executor_, arrays_, site);
        is_started_ = true;
    }

    /// Lets MPI move the messages, which many transports do only within its calls. It waits for no rank.
    void progress(detail::call_site site = detail::call_site::here()) {
        if (transfer_) transfer_->progress(site);
    }

    /// The halos are those of the memory that `start` found. On a GPU, they are filled in stream order.
    void finish(detail::call_site site = detail::call_site::here()) {
        if (!transfer_ || !std::exchange(is_started_, false))
            detail::refuse(site, "finish() needs an exchange that is started");
        transfer_->finish(executor_, arrays_, site);
    }

private:
    Backend executor_;
    std::shared_ptr<detail::ownership> owners_;
    std::function<void(std::vector<detail::any_array>&)> describe_;
    std::vector<detail::any_array> arrays_;
    std::vector<detail::any_box> bounds_;
    std::unique_ptr<detail::transfer> transfer_;
    bool is_started_ = false;
};

/// Refuses on all ranks if a point of a halo, within the whole or its periodic images, differs from its owner's.
template <backend Backend, class... Fields>
void check_halos(Backend const& executor, detail::noted_distribution parts, Fields const&... fields) {
    static_assert(detail::require_arrays<Backend>(typename detail::fields_among<Fields const...>::types{}));
    auto const site = detail::naming_fields<Fields const...>(parts.site);
    parts.owners.steps.meet_for("check_halos", site, [&] {
        parts.owners.steps.require_thread_level(executor, site);
        detail::for_each_numbered([&](auto& field, int n) { detail::check_array(field, false, "field", n, site); },
                                  fields...);
    });
    std::vector<detail::any_array> arrays;
    detail::erase_all(arrays, site, fields...);
    detail::message_regions const planned =
        parts.owners.plan(arrays, detail::bounds_in(arrays), detail::coverage::whole_only, site);
    parts.owners.prepare(executor, planned, arrays, detail::purpose::comparison, site)
        ->require_equal(executor, arrays, site);
}

/// These two have finished when they return.
template <backend Backend, detail::distribution Parts, class Global, class Field>
void gather(Backend const& executor, Parts const& parts, into<Global> global, Field const& field, int root = 0) {
    detail::for_each_pair(detail::internals_of(global).template output<0>(), field, [&](auto& all, auto const& part) {
        detail::collect(executor, *detail::internals_of(parts), part, all, root, true,
                        detail::internals_of(global).site);
    });
}

template <backend Backend, detail::distribution Parts, class Field, class Global>
void scatter(Backend const& executor, Parts const& parts, into<Field> field, Global const& global, int root = 0) {
    detail::for_each_pair(detail::internals_of(field).template output<0>(), global, [&](auto& part, auto const& all) {
        detail::collect(executor, *detail::internals_of(parts), part, all, root, false,
                        detail::internals_of(field).site);
    });
}

}  // namespace isotach
