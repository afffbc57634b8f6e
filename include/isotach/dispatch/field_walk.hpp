// Going through the fields of an operation that treats each on its own, such as a fill. Besides fields, it takes
// bundles and arrays, whose numbers it leaves out, and lists whose length only the run knows.
#pragma once

#include <isotach/core/member_names.hpp>
#include <isotach/core/number.hpp>
#include <isotach/sid/concept.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach::detail {

template <class T>
concept field_list = !structured<T> && requires(T& list) { list.begin() != list.end(); };

inline constexpr int uncounted = -1;

/// `types` has the type of each field, and once that of a list's. `count` is `uncounted` if there is a list.
template <class... Given>
struct fields_among {
    using types = mp::mp_append<typename fields_among<Given>::types...>;
    static constexpr int count =
        any_holds < fields_among<Given>::count == uncounted... > ? uncounted : int{mp::mp_size<types>::value};
};

template <class Field>
struct fields_among<Field> {
    using types = mp::mp_list<Field>;
    static constexpr int count = 1;
};

template <field_list List>
struct fields_among<List> : fields_among<std::remove_reference_t<decltype(*std::declval<List&>().begin())>> {
    static constexpr int count = uncounted;
};

template <class Member>
using is_number = std::bool_constant<number<Member>>;

template <class Whole, class Members = mp::mp_remove_if<components_of<Whole>, is_number>>
using members_but_numbers =
    std::conditional_t<std::is_const_v<Whole>, mp::mp_transform<std::add_const_t, Members>, Members>;

template <structured Whole>
struct fields_among<Whole> : mp::mp_apply<fields_among, members_but_numbers<Whole>> {};

template <class Given, class Visit>
void for_each_field(Given& given, Visit const& visit) {
    if constexpr (field_list<Given>) {
        for (auto&& each : given) for_each_field(each, visit);
    } else if constexpr (structured<Given>) {
        for_each_number(each_component<Given>{}, [&](auto n) {
            if constexpr (!number<component_type<Given, n>>) for_each_field(component_in<n>(given), visit);
        });
    } else {
        visit(given);
    }
}

/// As `member_spellers` asks, of the fields that `for_each_field` visits.
template <class... Given>
[[gnu::cold]] int spell_field(int field, std::string& name) {
    using all = mp::mp_list<std::remove_cv_t<Given>...>;
    int component = 0;
    mp::mp_for_each<mp::mp_transform<mp::mp_identity, components_of<tuple<Given...>>>>(
        [&]<class Member>(mp::mp_identity<Member>) {
            field -= number<Member> ? 0 : 1;
            component += field > 0 ? 1 : 0;
        });
    int const argument = starts_of<all>.part_holding(component);
    name_appenders<all>[argument](name, component - starts_of<all>.of[argument]);
    return argument + 1;
}

template <class... Given>
inline constexpr member_spellers field_spellers{spell_field<Given...>, nullptr};

/// Messages then name the members, if there are any and no list.
template <class... Given>
constexpr call_site naming_fields(call_site site) {
    if constexpr (any_holds<structured<Given>...> && fields_among<Given...>::count != uncounted)
        site.members = &field_spellers<Given...>;
    return site;
}

/// An element for each field.
template <class T, int Count>
auto one_for_each([[maybe_unused]] int count) {
    if constexpr (Count == uncounted)
        return std::vector<T>(static_cast<std::size_t>(count));
    else
        return std::array<T, Count>{};
}

}  // namespace isotach::detail
