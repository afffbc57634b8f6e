// The names of a structure's components, such as `wind.u` and `tracers[2]`, for messages, files and checks.
#pragma once

#include <isotach/core/structure.hpp>
#include <isotach/core/type_at.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace isotach::detail {

/// The name in place `n` of a list with commas.
constexpr std::string_view listed_name(std::string_view names, int n) {
    for (; n > 0; --n) names.remove_prefix(names.find(',') + 1);
    names = names.substr(0, names.find(','));
    while (names.starts_with(' ')) names.remove_prefix(1);
    while (names.ends_with(' ')) names.remove_suffix(1);
    return names;
}

template <class T>
void append_member_name(std::string& path, int component);

template <class Parts>
inline constexpr std::nullptr_t name_appenders{};
template <class... Parts>
inline constexpr void (*name_appenders<mp::mp_list<Parts...>>[])(std::string&, int) = {append_member_name<Parts>...};

template <class T>
void append_member_name([[maybe_unused]] std::string& path, [[maybe_unused]] int component) {
    if constexpr (structured<T>) {
        int const part = starts_of<parts_of<T>>.part_holding(component);
        if constexpr (bundle<T>)
            path.append(path.empty() ? "" : ".").append(listed_name(T::isotach_names(), part));
        else
            path.append("[").append(std::to_string(part)).append("]");
        name_appenders<parts_of<T>>[part](path, component - starts_of<parts_of<T>>.of[part]);
    }
}

/// Empty if `T` is no structure.
template <class T>
std::string member_name(int component) {
    std::string path;
    append_member_name<std::remove_cvref_t<T>>(path, component);
    return path;
}

/// The hashes of the members' names that lead to a component, from the innermost. The rest are 0.
struct name_chain {
    static constexpr int most = 4;
    std::uint32_t hashes[most]{};
    int depth = 0;
};

template <class T>
constexpr void note_names([[maybe_unused]] name_chain* chains) {
    if constexpr (structured<T>) {
        using parts = parts_of<T>;
        for_each_number(std::make_integer_sequence<int, mp::mp_size<parts>::value>{},
                        [&](auto n) { note_names<type_at<parts, n>>(chains + starts_of<parts>.of[n]); });
    }
    if constexpr (bundle<T>) {
        char const* letter = T::isotach_names();
        for (int part = 0; part < int{mp::mp_size<parts_of<T>>::value}; ++part, ++letter) {
            std::uint32_t hash = 1;
            for (; *letter != ',' && *letter != '\0'; ++letter)
                if (*letter != ' ') hash = (hash ^ static_cast<unsigned char>(*letter)) * 0x01000193U;
            for (int n = starts_of<parts_of<T>>.of[part]; n < starts_of<parts_of<T>>.of[part + 1]; ++n)
                if (chains[n].depth < name_chain::most) chains[n].hashes[chains[n].depth++] = hash;
        }
    }
}

/// Whether the components of `A` can stand for those of `B`: they are as many, and where both have names, those agree.
template <class A, class B>
constexpr bool components_match() {
    if constexpr (component_count<A> == component_count<B> && structured<A> && structured<B> && !std::is_same_v<A, B>) {
        name_chain a[component_count<A> + 1];
        name_chain b[component_count<A> + 1];
        note_names<std::remove_cvref_t<A>>(a);
        note_names<std::remove_cvref_t<B>>(b);
        for (int n = 0; n < component_count<A>; ++n)
            for (int level = 0; level < a[n].depth && level < b[n].depth; ++level)
                if (a[n].hashes[level] != b[n].hashes[level]) return false;
    }
    return component_count<A> == component_count<B>;
}

template <class A, class B>
inline constexpr bool have_same_members = components_match<A, B>();

}  // namespace isotach::detail
