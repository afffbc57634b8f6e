// Bundles: a user's structs, whose members the library can list and rebuild in other types. A stencil gets a bundle of
// fields as a struct of accessors with the same names, and only a macro can write that struct.
#pragma once

#include <isotach/core/arithmetic.hpp>
#include <isotach/core/member_names.hpp>

#include <iosfwd>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class A, class B>
constexpr bool require_same_members() {
    static_assert(have_same_members<A, B>,
                  "isotach: these bundles or arrays do not match; they need as many members, with the same names in "
                  "the same order");
    return have_same_members<A, B>;
}

template <class To, class From>
[[gnu::always_inline]] constexpr To& assign_members(To& to, From const& from) {
    if constexpr (require_same_members<To, From>())
        for_each_number(each_component<To>{}, [&](auto n) { component_in<n>(to) = component_in<n>(from); });
    return to;
}

/// The value of a member that is left out.
template <class T>
constexpr T omitted_member() {
    if constexpr (std::is_same_v<T, symbol>)
        if (std::is_constant_evaluated())
            throw error("isotach: a bundle that a stencil makes needs all of its members");
    return T{};
}

/// It is defined in io/print.hpp.
template <class Bundle>
struct bundle_printer;

/// The result of the `<<` that is a friend of the bundle whose `isotach_with<>` is `Own`.
template <class Traits, class Bundle, class Own>
using stream_for =
    std::enable_if_t<std::is_same_v<typename Bundle::template isotach_with<>, Own>, std::basic_ostream<char, Traits>&>;

}  // namespace detail

/// `function` of each member of the structures among `given`, in the first one's structure. It gets any other argument
/// whole. If it returns nothing, so does this.
template <class Function, class... Given>
[[gnu::always_inline]] constexpr auto map(Function const& function, Given&&... given) {
    using shapes = detail::mp::mp_append<
        std::conditional_t<detail::structured<Given>, detail::mp::mp_list<Given>, detail::mp::mp_list<>>...>;
    if constexpr (detail::mp::mp_empty<shapes>::value) {
        return function(given...);
    } else {
        using shape = std::remove_cvref_t<detail::mp::mp_first<shapes>>;
        auto const at = [&]<int N>(std::integral_constant<int, N>) {
            return function(detail::component_in<N>(given)...);
        };
        if constexpr (!(detail::require_same_members<shape, std::conditional_t<detail::structured<Given>,
                                                                               std::remove_cvref_t<Given>, shape>>() &&
                        ...))
            return shape{};
        else if constexpr (std::is_void_v<decltype(at(std::integral_constant<int, 0>{}))>)
            detail::for_each_number(detail::each_component<shape>{}, at);
        else
            return detail::shaped_like<shape>(at);
    }
}

namespace detail {

template <class T>
using is_operand = std::bool_constant<operand<T>>;

/// At least one is a structure, and all of their components are operands.
template <class... A>
concept member_operands = (structured<A> || ...) && mp::mp_all_of<components_of<tuple<A...>>, is_operand>::value;

#define ISOTACH_DETAIL_MEMBERWISE(sign)                                      \
    template <class A, class B>                                              \
        requires member_operands<A, B>                                       \
    [[gnu::always_inline]] constexpr auto operator sign(A a, B b) {          \
        return isotach::map([](auto x, auto y) { return x sign y; }, a, b);  \
    }                                                                        \
    template <structured A, class B>                                         \
        requires member_operands<A, B>                                       \
    [[gnu::always_inline]] constexpr A& operator sign##=(A & a, B b) {       \
        return isotach::map([](auto& x, auto y) { x sign## = y; }, a, b), a; \
    }
ISOTACH_DETAIL_MEMBERWISE(+)
ISOTACH_DETAIL_MEMBERWISE(-)
ISOTACH_DETAIL_MEMBERWISE(*)
ISOTACH_DETAIL_MEMBERWISE(/)
#undef ISOTACH_DETAIL_MEMBERWISE

template <member_operands A>
[[gnu::always_inline]] constexpr auto operator-(A const& a) {
    return isotach::map([](auto x) { return -x; }, a);
}

template <class Condition, class A, class B>
    requires member_operands<Condition, A, B>
[[gnu::always_inline]] constexpr auto where(Condition condition, A a, B b) {
    return isotach::map([](auto... each) { return operate<operations::choose>(each...); }, condition, a, b);
}

}  // namespace detail

using detail::where;

}  // namespace isotach

// clang-format off
// `each(first, name)` for each name. Every scan of the text takes one more, and there are over 300.
#define ISOTACH_DETAIL_EACH(each, first, ...) \
    __VA_OPT__(ISOTACH_DETAIL_SCAN_256(ISOTACH_DETAIL_EACH_NEXT(each, first, __VA_ARGS__)))
#define ISOTACH_DETAIL_EACH_NEXT(each, first, name, ...) \
    each(first, name) __VA_OPT__(ISOTACH_DETAIL_EACH_AGAIN ISOTACH_DETAIL_PARENTHESES(each, first, __VA_ARGS__))
#define ISOTACH_DETAIL_EACH_AGAIN() ISOTACH_DETAIL_EACH_NEXT
#define ISOTACH_DETAIL_PARENTHESES ()
#define ISOTACH_DETAIL_SCAN_256(...) ISOTACH_DETAIL_SCAN_64(ISOTACH_DETAIL_SCAN_64(ISOTACH_DETAIL_SCAN_64(ISOTACH_DETAIL_SCAN_64(__VA_ARGS__))))
#define ISOTACH_DETAIL_SCAN_64(...) ISOTACH_DETAIL_SCAN_16(ISOTACH_DETAIL_SCAN_16(ISOTACH_DETAIL_SCAN_16(ISOTACH_DETAIL_SCAN_16(__VA_ARGS__))))
#define ISOTACH_DETAIL_SCAN_16(...) ISOTACH_DETAIL_SCAN_4(ISOTACH_DETAIL_SCAN_4(ISOTACH_DETAIL_SCAN_4(ISOTACH_DETAIL_SCAN_4(__VA_ARGS__))))
#define ISOTACH_DETAIL_SCAN_4(...) ISOTACH_DETAIL_SCAN(ISOTACH_DETAIL_SCAN(ISOTACH_DETAIL_SCAN(ISOTACH_DETAIL_SCAN(__VA_ARGS__))))
#define ISOTACH_DETAIL_SCAN(...) __VA_ARGS__

#define ISOTACH_DETAIL_PARAMETER(first, name) , class name##_type_ = first##_type_
#define ISOTACH_DETAIL_OTHER_PARAMETER(first, name) , class name##_other_
#define ISOTACH_DETAIL_MEMBER(first, name) name##_type_ name = ::isotach::detail::omitted_member<name##_type_>();
#define ISOTACH_DETAIL_OTHER_MEMBER(first, name) name##_other_ name;
#define ISOTACH_DETAIL_POINTER(first, name) , &IsotachSelf::name

// What core/structure.hpp asks of a bundle. The structured binding fails if the struct has a member that is not listed.
#define ISOTACH_DETAIL_LISTING(rebuilt, first, ...)                                                           \
    static constexpr char const* isotach_names() { return #first __VA_OPT__("," #__VA_ARGS__); }              \
    template <class... IsotachTypes>                                                                          \
    struct isotach_with : ::std::type_identity<rebuilt<IsotachTypes...>> {};                                  \
    template <class IsotachTraits, class IsotachSelf>                                                         \
    friend ::isotach::detail::stream_for<IsotachTraits, IsotachSelf, isotach_with<>> operator<<(              \
        ::std::basic_ostream<char, IsotachTraits>& isotach_out, IsotachSelf const& isotach_self) {            \
        return ::isotach::detail::bundle_printer<IsotachSelf>::print(isotach_out, isotach_self);              \
    }                                                                                                         \
    template <class IsotachSelf>                                                                              \
    static constexpr auto isotach_members() {                                                                 \
        auto const isotach_all = [](IsotachSelf const& isotach_lists_every_member_of_the_struct) {            \
            [[maybe_unused]] auto const& [first __VA_OPT__(, __VA_ARGS__)] = isotach_lists_every_member_of_the_struct; \
        };                                                                                                    \
        static_cast<void>(isotach_all);                                                                       \
        return ::isotach::detail::member_list<&IsotachSelf::first ISOTACH_DETAIL_EACH(ISOTACH_DETAIL_POINTER, first, __VA_ARGS__)>{}; \
    }

#define ISOTACH_DETAIL_ASSIGNMENT(self)                                                                       \
    template <::isotach::detail::structured IsotachOther>                                                     \
    [[gnu::always_inline]] constexpr self& operator=(IsotachOther const& isotach_other) {                     \
        return ::isotach::detail::assign_members(*this, isotach_other);                                       \
    }

/// Inside a struct, makes it a bundle. It lists all of the struct's members.
#define ISOTACH_MEMBERS(first, ...)                                                                           \
    template <class first##_other_ ISOTACH_DETAIL_EACH(ISOTACH_DETAIL_OTHER_PARAMETER, first, __VA_ARGS__)>   \
    struct isotach_mirror {                                                                                   \
        ISOTACH_DETAIL_OTHER_MEMBER(first, first)                                                             \
        ISOTACH_DETAIL_EACH(ISOTACH_DETAIL_OTHER_MEMBER, first, __VA_ARGS__)                                  \
        ISOTACH_DETAIL_LISTING(isotach_mirror, first, __VA_ARGS__)                                            \
        ISOTACH_DETAIL_ASSIGNMENT(isotach_mirror)                                                             \
    };                                                                                                        \
    ISOTACH_DETAIL_LISTING(isotach_mirror, first, __VA_ARGS__)                                               \
    static_assert(true)

/// Defines the struct template `name`, a bundle with a type parameter for each member. Each defaults to the first.
#define ISOTACH_BUNDLE(name, first, ...)                                                                      \
    template <class first##_type_ ISOTACH_DETAIL_EACH(ISOTACH_DETAIL_PARAMETER, first, __VA_ARGS__)>          \
    struct name {                                                                                             \
        ISOTACH_DETAIL_MEMBER(first, first)                                                                   \
        ISOTACH_DETAIL_EACH(ISOTACH_DETAIL_MEMBER, first, __VA_ARGS__)                                        \
        ISOTACH_DETAIL_LISTING(name, first, __VA_ARGS__)                                                      \
        ISOTACH_DETAIL_ASSIGNMENT(name)                                                                       \
    }
// clang-format on
