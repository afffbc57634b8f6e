// A fill on panels in a step that is reversed.
#pragma once

#include <isotach/derivative/taping.hpp>
#include <isotach/panels/fill.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class Backend, class Where, class Links, class Into, bool IsPair>
void record_panel_fill(tape<Backend>& written, Where const& where, Links const& links,
                       panel_group<Into, IsPair>& group) {
    call_site const site = internals_of(group.fields).site;
    auto const record = [&, places = group.places, is_vector = group.is_vector](auto&... data) {
        auto const reverse = [&]<class... Views>(std::pair<Views, int>... each) {
            written.record([=, &written] {
                into<Views...> gradients(written.gradient_of(each.first, each.second)..., site);
                fill_panels(written.executor, where, links, true,
                            panel_group<into<Views...>, IsPair>{std::move(gradients), places, is_vector});
            });
        };
        reverse(std::pair(isotach::view(data), written.note_written(data, site))...);
    };
    if constexpr (IsPair)
        internals_of(group.fields).pointers().unpack([&](auto*... each) { record(*each...); });
    else
        group.for_each([&](auto& field, panel_role const&) { record(field); });
}

template <class Backend, class Where, class Links, class... Groups>
void fill_panels_on_tape(tape<Backend>& written, Where const& where, Links const& links, Groups... groups) {
    written.perform([&] {
        (record_panel_fill(written, where, links, groups), ...);
        fill_panels(written.executor, where, links, false, std::move(groups)...);
    });
}

}  // namespace detail

template <class Backend, class... Own, class... Dims, class... Groups>
void fill_halo(detail::taping<Backend> const& executor, domain<Own...> const& interior, panels<Dims...> links,
               Groups... groups) {
    detail::fill_panels_on_tape(*executor.written, interior, links, detail::as_panel_group(std::move(groups))...);
}

}  // namespace isotach
