// A routine: a body and its parameters behind one function that takes plain data. Fortran and Python share it.
#pragma once

#include <isotach/backend/openmp/openmp.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/dispatch/column.hpp>
#include <isotach/dispatch/named.hpp>
#include <isotach/interop/body.hpp>
#include <isotach/interop/placement.hpp>
#include <isotach/storage/view.hpp>

#ifdef __NVCC__
#include <isotach/backend/cuda/cuda.hpp>
#endif

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <exception>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach::detail {

/// A name, which notes the caller's line for a variadic function.
struct noted_name {
    std::string text;
    call_site site;

    noted_name(char const* given, call_site caller = call_site::here()) : text(given), site(caller) {}
    noted_name(std::string given, call_site caller = call_site::here()) : text(std::move(given)), site(caller) {}
};

struct routine {
    std::string name;
    call_site site;
    std::vector<foreign_parameter> parameters;
    std::size_t first_array = 0;
    bool has_gpu_code = false;
    std::function<void(routine const&, foreign_call&)> body{};
    arrays_by_dimension dimensions{};
    region_finder find_region = nullptr;  // Null if it is not known what the body reads.
    /// With a communicator: makes one rank's failure every rank's, and finds the decomposition.
    void (*join_ranks)(routine const&, foreign_call&) = nullptr;

    /// Comes before the call itself. The front end hands on what this throws as `call.failure`.
    void prepare(foreign_call& call) const {
        if (call.device >= 0 && !has_gpu_code)
            refuse(site, "%s got arrays on a GPU, but nvcc did not compile it", name.c_str());
        place_arrays(parameters, dimensions, find_region, call, site);
    }

    /// With `call.failure` set, it reads no argument but the communicator.
    void operator()(foreign_call& call) const {
        if (join_ranks != nullptr) join_ranks(*this, call);
        if (call.failure) std::rethrow_exception(call.failure);
        body(*this, call);
    }
};

inline void require_identifier(std::string const& name, call_site site) {
    if (!is_identifier(name))
        refuse(site, "a name starts with a letter, and has only letters, digits and underscores; found \"%.100s\"",
               name.c_str());
}

inline void require_declaration(routine const& made) {
    require_identifier(made.name, made.site);
    for (foreign_parameter const& each : made.parameters) {
        require_identifier(each.name, made.site);
        for (int const width : each.halo.along)
            if (width < 0)
                refuse(made.site, "with_halo takes a width of 0 or more; found %d for %s", width, each.name.c_str());
    }
}

/// A view, a number, or a reference to a number that is written. Loops follow a view's first dimension.
template <class Declared, class Memory, bool Reversed>
decltype(auto) bind_foreign(foreign_argument const& given, [[maybe_unused]] std::string const& name) {
    using element = typename Declared::element_of;
    constexpr int rank = Declared::bounds::rank;
    if constexpr (rank == 0) {
        return *static_cast<element*>(given.data);
    } else {
        using bounds_type =
            std::conditional_t<Reversed, mp::mp_reverse<typename Declared::bounds>, typename Declared::bounds>;
        bounds_type bounds;
        point<rank> strides;
        for (int axis = 0; axis < rank; ++axis) {
            int const from = Reversed ? rank - 1 - axis : axis;
            bounds.box.lo[axis] = given.lower[from];
            bounds.box.hi[axis] = given.lower[from] + given.sizes[from];
            strides[axis] = given.strides[from];
        }
        return strided<element, Memory, bounds_type, false>(static_cast<element*>(given.data), bounds, strides, name);
    }
}

#ifdef __NVCC__
/// A template argument, so that a routine from nvcc and the same from another compiler are two functions.
using gpu_backend = cuda;

inline cuda backend_for(std::type_identity<cuda>, foreign_call const& call, call_site site) {
    return cuda(cuda_options{.stream = static_cast<cudaStream_t>(call.stream), .device = call.device}, site);
}
#else
using gpu_backend = void;
#endif

template <class Declared>
using is_array_parameter = std::bool_constant<(Declared::bounds::rank > 0)>;
template <class Declared>
using is_communicator = std::bool_constant<Declared::use == intent::communicator>;

template <class... Declared>
struct signature {
    using all = mp::mp_list<Declared...>;
    static constexpr std::size_t first_array = mp::mp_find_if<all, is_array_parameter>::value;
    static constexpr std::size_t ranks = mp::mp_find_if<all, is_communicator>::value;
    static constexpr bool has_ranks = ranks < sizeof...(Declared);
    static_assert(first_array < sizeof...(Declared), "isotach: a routine needs an array, which gives it its domain");
    static_assert(!has_ranks || ranks + 1 == sizeof...(Declared), "isotach: the communicator is the last parameter");
    using domain_type = typename type_at<all, first_array>::bounds;

    template <bool Reversed, class Body, class Backend, std::size_t... N>
    static void call_as(Body const& body, Backend const& executor, routine const& self, foreign_call const& call,
                        std::index_sequence<N...>) {
        auto const where = [&] {
            if constexpr (has_ranks)
                return mp::mp_back<all>::template found_in<domain_type>(call);
            else
                return domain_called_on<domain_type>(call);
        }();
        // Naming the arguments lets a body take them by reference.
        [&](auto&&... arguments) {
            if constexpr (require_body<Body const&, Backend const&, decltype(where)&, decltype(arguments)&...>(
                              std::make_index_sequence<2 + sizeof...(N)>{}))
                body(executor, where, arguments...);
        }(bind_foreign<type_at<all, N>, typename Backend::memory_space, Reversed>(call.arguments[N],
                                                                                  self.parameters[N].name)...);
    }

    template <bool EitherOrder, class Body, class Backend>
    static void call_on(Body const& body, Backend const& executor, routine const& self, foreign_call const& call) {
        if constexpr (EitherOrder && domain_type::rank > 1)
            if (call.last_is_fastest)
                return call_as<true>(body, executor, self, call, std::make_index_sequence<ranks>{});
        call_as<false>(body, executor, self, call, std::make_index_sequence<ranks>{});
    }
};

/// With `EitherOrder`, the body is also compiled for arrays whose last subscript is the contiguous one.
template <bool EitherOrder, class Gpu, class Body, class... Declared>
routine make_routine(noted_name const& name, Body const& body, Declared const&... declared) {
    using shape = signature<Declared...>;
    routine made{name.text, name.site, {declared.described()...}, shape::first_array, !std::is_void_v<Gpu>};
    require_declaration(made);
    made.dimensions = group_by_dimension(made.parameters);
    if constexpr (shape::has_ranks)
        made.join_ranks = &mp::mp_back<typename shape::all>::template join<typename shape::domain_type>;
    made.body = [body](routine const& self, foreign_call& call) {
        if constexpr (!std::is_void_v<Gpu>) {
            if (call.device >= 0) {
                Gpu const executor = backend_for(std::type_identity<Gpu>{}, call, self.site);
                shape::template call_on<EitherOrder>(body, executor, self, call);
                if (call.waits) executor.wait(self.site);
                return;
            }
        }
        shape::template call_on<EitherOrder>(body, openmp{}, self, call);
    };
    return made;
}

}  // namespace isotach::detail
