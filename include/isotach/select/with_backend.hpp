// Choosing a backend at run time. A model is generic code over a backend, so the choice is a call of it with one.
#pragma once

#include <isotach/select/candidates.hpp>
#include <isotach/select/logger.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// Whether "auto" has said why it passes a backend over.
template <class Backend>
inline bool is_explained = false;

struct named_backend {
    char const* name;
    bool is_automatic;
    std::string (*obstacle)();
    bool* is_explained;
};

/// The place of the backend to use.
inline std::size_t choose_backend(std::string_view name, named_backend const* all, std::size_t count, call_site site) {
    char const* const origin = name.empty() ? " in ISOTACH_BACKEND" : "";
    if (name.empty()) name = environment("ISOTACH_BACKEND");
    bool const automatic = name.empty() || name == "auto";
    std::string valid = "auto";
    std::string passed_over;
    bool is_news = false;
    for (std::size_t n = 0; n < count; ++n) {
        valid += std::string(", ") + all[n].name;
        if (automatic ? !all[n].is_automatic : name != all[n].name) continue;
        std::string const obstacle = all[n].obstacle();
        if (obstacle.empty()) {
            if (is_news) remark(passed_over + "using " + all[n].name);
            return n;
        }
        if (!automatic)
            refuse(site, "the backend \"%s\"%s cannot run: %s; \"auto\" takes one that can", all[n].name, origin,
                   obstacle.c_str());
        passed_over += all[n].name + (": " + obstacle) + "; ";
        is_news |= !__atomic_exchange_n(all[n].is_explained, true, __ATOMIC_RELAXED);
    }
    if (automatic) refuse(site, "%sno other backend is left for \"auto\"", passed_over.c_str());
    refuse(site, "there is no backend \"%.100s\"%s; the valid names are %s", std::string(name).c_str(), origin,
           valid.c_str());
}

template <class Backend>
using is_compiled = std::bool_constant<backend<Backend>>;

template <class Model, class... Backends>
decltype(auto) call_with_backend(mp::mp_list<Backends...> listed, std::string_view name, Model& model, call_site site) {
    using result = decltype(model(std::declval<mp::mp_first<mp::mp_filter<is_compiled, decltype(listed)>>&>()));
    constexpr bool has_automatic = (candidate<Backends>::is_automatic || ...);
    named_backend const all[] = {{candidate<Backends>::name, candidate<Backends>::is_automatic || !has_automatic,
                                  [] { return candidate<Backends>::obstacle(); }, &is_explained<Backends>}...};
    return mp::mp_with_index<sizeof...(Backends)>(
        choose_backend(name, all, sizeof...(Backends), site), [&](auto n) -> result {
            using chosen = mp::mp_at<decltype(listed), decltype(n)>;
            if constexpr (backend<chosen>) {
                chosen executor = candidate<chosen>::make(site);
                static_assert(
                    std::is_same_v<decltype(model(executor)), result>,
                    "isotach: a model returns the same type on every backend; copy its fields to the host first");
                return model(executor);
            } else {
                __builtin_unreachable();
            }
        });
}

}  // namespace detail

/// Calls `model(backend)` and returns its result. An empty name stands for ISOTACH_BACKEND, or else for "auto".
/// Listing `Backends` compiles the model for those alone, and "auto" then tries them in that order.
template <class... Backends, class Model,
          class All = detail::mp::mp_append<detail::gpu_candidates, detail::cpu_candidates>>
decltype(auto) with_backend(std::string_view name, Model&& model, detail::call_site site = detail::call_site::here()) {
    using listed = std::conditional_t<sizeof...(Backends) == 0, All, detail::mp::mp_list<Backends...>>;
    return detail::call_with_backend(listed{}, name, model, site);
}

template <class... Backends, class Model>
decltype(auto) with_backend(Model&& model, detail::call_site site = detail::call_site::here()) {
    return with_backend<Backends...>({}, model, site);
}

}  // namespace isotach
