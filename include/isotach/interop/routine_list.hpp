// What a module of either language offers its author: `add`, for a program or for a body.
#pragma once

#include <isotach/dispatch/run.hpp>
#include <isotach/interop/routine.hpp>
#include <isotach/plan/argument_reach.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The body that runs a program: it writes the `out` and `inout` parameters, and reads the `in` and `inout` ones.
template <class Source, auto const& Program, class... Declared>
struct program_body {
    static_assert(!(is_communicator<Declared>::value || ...),
                  "isotach: with a communicator, write a body that calls run, and declare as inout the arrays whose "
                  "halos are exchanged");
    static_assert(((Declared::use == intent::in || is_array_parameter<Declared>::value) && ...),
                  "isotach: a program writes arrays; to give back a number, write a body that calls reduce");

    template <intent Left>
    struct all_but {
        template <class N>
        using fn = std::bool_constant<mp::mp_at<mp::mp_list<Declared...>, N>::use != Left>;
    };
    template <intent Left>
    using places = mp::mp_filter_q<all_but<Left>, mp::mp_iota_c<sizeof...(Declared)>>;

    call_site site;

    /// Null for a column kernel, which chooses its indices as it runs.
    static constexpr region_finder regions() {
        if constexpr (column_kernel<decltype(unnamed<Program>)>)
            return nullptr;
        else
            return &touched;
    }

    static foreign_box touched(std::size_t parameter, foreign_box const& where) {
        using domain_type = typename signature<Declared...>::domain_type;
        using inputs = places<intent::out>;
        constexpr int count = mp::mp_size<inputs>::value;
        foreign_box found = where;
        // Otherwise `run` says what is wrong.
        if constexpr (takes_arguments<unnamed<Program>, domain<>, count>)
            mp::mp_for_each<mp::mp_iota_c<count>>([&]<class N>(N) {
                using declared = mp::mp_at<mp::mp_list<Declared...>, mp::mp_at<inputs, N>>;
                if constexpr (declared::use == intent::in && is_array_parameter<declared>::value) {
                    if (mp::mp_at<inputs, N>::value != parameter) return;
                    auto const read = reach<unnamed<Program>, N::value, count>.around(as_domain<domain_type>(where));
                    for (int axis = 0; axis < domain_type::rank; ++axis)
                        found.lo[axis] = read.box.lo[axis], found.hi[axis] = read.box.hi[axis];
                }
            });
        return found;
    }

    template <class Backend, class Domain, class... Arguments>
    void operator()(Backend const& executor, Domain const& where, Arguments const&... arguments) const {
        // A column kernel reads its outputs without having them as inputs.
        if constexpr (column_kernel<decltype(unnamed<Program>)>)
            call(executor, where, places<intent::in>{},
                 mp::mp_set_difference<places<intent::out>, places<intent::in>>{}, arguments...);
        else
            call(executor, where, places<intent::in>{}, places<intent::out>{}, arguments...);
    }

    template <class Backend, class Domain, class... Out, class... In, class... Arguments>
    void call(Backend const& executor, Domain const& where, mp::mp_list<Out...>, mp::mp_list<In...>,
              Arguments const&... arguments) const {
        isotach::run<Program>(
            executor, where,
            into<decltype(argument_at<Out::value>(arguments...))...>(argument_at<Out::value>(arguments...)..., site),
            argument_at<In::value>(arguments...)...);
    }
};

/// `Module::take(routine)` gets each.
template <class Module, bool EitherOrder>
class routine_list {
public:
    /// `body(backend, domain, arguments...)` is generic over the backend and the views.
    template <class Body, parameter_declaration... Declared, class Gpu = gpu_backend>
    Module& add(noted_name const& name, Body const& body, Declared const&... declared) {
        static_assert(
            !parameter_declaration<Body>,
            "isotach: a routine needs a program, as in add<program>(\"name\", ...), or a body after its name");
        auto& self = static_cast<Module&>(*this);
        if constexpr (!parameter_declaration<Body>) self.take(make_routine<EitherOrder, Gpu>(name, body, declared...));
        return self;
    }

    template <auto const& Program, parameter_declaration... Declared, class Gpu = gpu_backend,
              class Source = this_source>
    Module& add(noted_name const& name, Declared const&... declared) {
        auto& self = static_cast<Module&>(*this);
        using body = program_body<Source, Program, Declared...>;
        routine made = make_routine<EitherOrder, Gpu>(name, body{name.site}, declared...);
        made.find_region = body::regions();
        self.take(std::move(made));
        return self;
    }
};

}  // namespace isotach::detail
