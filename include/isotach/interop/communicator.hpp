// A routine's parameter that takes the caller's communicator, and gives its body a decomposition. It needs MPI.
#pragma once

#include <isotach/distributed/distributed.hpp>
#include <isotach/interop/routine.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

/// The latest decompositions of a communicator, in the same order on all ranks. They hang on it, and end with it.
template <class Domain, class... Periodic>
struct kept_decompositions {
    static constexpr std::size_t most = 30;
    std::vector<decomposition<Domain>> all;

    static kept_decompositions& of(MPI_Comm comm, call_site site) {
        static int const key = [&] {
            int made = MPI_KEYVAL_INVALID;
            check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, &release, &made, nullptr), site);
            return made;
        }();
        void* found = nullptr;
        int is_found = 0;
        check_mpi(MPI_Comm_get_attr(comm, key, static_cast<void*>(&found), &is_found), site);
        if (is_found != 0) return *static_cast<kept_decompositions*>(found);
        auto made = std::make_unique<kept_decompositions>();
        check_mpi(MPI_Comm_set_attr(comm, key, made.get()), site);
        return *made.release();
    }

    static int release(MPI_Comm, int, void* kept, void*) {
        delete static_cast<kept_decompositions*>(kept);
        return MPI_SUCCESS;
    }

    /// A bit for each that has this part on this rank.
    std::uint32_t with_part(Domain const& part) const {
        std::uint32_t matches = 0;
        for (std::size_t n = 0; n < all.size(); ++n)
            if (part.empty() ? all[n].part().empty() : all[n].part() == part) matches |= 1U << n;
        return matches;
    }

    /// The whole is the box round all parts.
    decomposition<Domain> const& add(MPI_Comm comm, Domain const& part, call_site site) {
        std::int64_t least[2][Domain::rank];
        for (int axis = 0; axis < Domain::rank; ++axis) {
            least[0][axis] = part.empty() ? largest_index : part.box.lo[axis];
            least[1][axis] = part.empty() ? largest_index : -part.box.hi[axis];
        }
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, least, 2 * Domain::rank, MPI_INT64_T, MPI_MIN, comm), site);
        Domain whole;
        for (int axis = 0; axis < Domain::rank; ++axis)
            if (least[0][axis] < -least[1][axis])
                whole.box.lo[axis] = least[0][axis], whole.box.hi[axis] = -least[1][axis];
        auto const made = decompose_at(site, comm, part.within(whole), Periodic{}...);
        // The caller may catch an error and go on, which would leave the other ranks waiting.
        internals_of(made)->always_agrees = true;
        if (all.size() == most) all.erase(all.begin());
        return all.emplace_back(made);
    }
};

template <class... Periodic>
struct declared_communicator {
    static constexpr intent use = intent::communicator;
    using bounds = domain<>;

    std::string name;

    foreign_parameter described() const { return {name, use, element_type_of<int>, 0, dimension_names<bounds>}; }

    /// The ranks agree in one reduction: on a decomposition, on the backend, on the order of the loops, and that
    /// none has failed.
    template <class Domain>
    static void join(routine const& self, foreign_call& call) {
        if (call.arguments.back().data == nullptr) return;  // The failure is that there is no communicator.
        if (!is_mpi_running()) require_communicator(MPI_COMM_NULL, self.site);
        auto const comm = MPI_Comm_f2c(*static_cast<int const*>(call.arguments.back().data));
        require_communicator(comm, self.site);
        auto& kept = kept_decompositions<Domain, Periodic...>::of(comm, self.site);
        auto const part = domain_called_on<Domain>(call);
        constexpr std::uint64_t sound = 1ULL << 32, reversed = sound << 1, on_host = sound << 2, on_gpu = sound << 3;
        std::uint64_t const places = (call.device < 0 ? on_host : on_gpu) | (call.spare_device < 0 ? 0 : on_gpu);
        std::uint64_t const own =
            call.failure ? 0 : sound | places | (call.last_is_fastest ? reversed : 0) | kept.with_part(part);
        // A name's code and its complement both keep all their bits only if every rank has that name.
        std::uint64_t const code = code_of_name(self.name);
        std::uint64_t words[] = {own, code, ~code};
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, words, 3, MPI_UINT64_T, MPI_BAND, comm), self.site);
        if (words[1] != code || words[2] != ~code)
            refuse(self.site, "the ranks are in different calls; this one is in %s", self.name.c_str());
        std::uint64_t const agreed = words[0];
        if ((agreed & sound) == 0)
            together(comm, [&] { call.failure ? std::rethrow_exception(call.failure) : void(); }, self.site);
        if ((agreed & (on_host | on_gpu)) == 0)
            refuse(self.site, "%s got arrays on the host on some ranks, and on a GPU on others", self.name.c_str());
        if ((agreed & on_host) == 0 && call.device < 0) call.device = call.spare_device;
        call.last_is_fastest = (agreed & reversed) != 0;
        auto const place = static_cast<std::size_t>(std::countr_zero(agreed));
        call.decomposed = place < kept.all.size() ? &kept.all[place] : &kept.add(comm, part, self.site);
    }

    template <class Domain>
    static decomposition<Domain> found_in(foreign_call const& call) {
        return *static_cast<decomposition<Domain> const*>(call.decomposed);
    }
};

}  // namespace detail

/// Each rank's domain is then its part of a decomposition. The options are `periodic(i)`.
template <class... Periodic>
detail::declared_communicator<Periodic...> communicator(std::string name, Periodic const&...) {
    static_assert(((detail::grid_option<Periodic> && !detail::is_split<Periodic>) && ...),
                  "isotach: a communicator takes a name and then periodic(i); the caller has split the domain");
    return {std::move(name)};
}

}  // namespace isotach
