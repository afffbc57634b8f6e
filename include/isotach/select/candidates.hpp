// The backends that can be chosen by name, and how each is tried.
#pragma once

#include <isotach/backend/checked/checked.hpp>
#include <isotach/backend/naive/naive.hpp>
#include <isotach/backend/openmp/openmp.hpp>
#include <isotach/core/environment.hpp>

#ifdef __NVCC__
#include <isotach/backend/cuda/cuda.hpp>
#include <isotach/backend/cuda/trial.hpp>
#endif

#include <string>

namespace isotach {
namespace detail {

/// Each has a `name`, and `obstacle()`, which says why it cannot run here or is empty. "auto" tries those that are
/// automatic.
template <class Backend>
struct candidate {
    static_assert(never<Backend>, "isotach: only naive, openmp, cuda and their checked forms have names");
};

template <class Backend>
struct plain_candidate {
    static constexpr bool is_automatic = true;
    static std::string obstacle() { return ""; }
    static Backend make(call_site) { return {}; }
};

template <>
struct candidate<naive> : plain_candidate<naive> {
    static constexpr char const* name = "naive";
    static constexpr char const* checked_name = "checked";
};

template <>
struct candidate<openmp> : plain_candidate<openmp> {
    static constexpr char const* name = "openmp";
    static constexpr char const* checked_name = "checked";
};

template <class Inner>
struct candidate<checked<Inner>> : candidate<Inner> {
    static constexpr char const* name = candidate<Inner>::checked_name;
    static constexpr bool is_automatic = false;

    static checked<Inner> make(call_site site) {
        return checked<Inner>{}.stopping_at_nan(is_switched_on("ISOTACH_STOP_AT_NAN", site));
    }
};

/// Stands for a backend that this source's compiler or flags leave out.
template <bool OnGpu, bool Checked>
struct left_out {};

template <bool OnGpu, bool Checked>
struct candidate<left_out<OnGpu, Checked>> {
    static constexpr char const* name = !OnGpu ? "openmp" : Checked ? "checked-cuda" : "cuda";
    static constexpr bool is_automatic = !Checked;
    static std::string obstacle() { return OnGpu ? "not compiled with nvcc" : "not compiled with -fopenmp"; }
};

#ifdef __NVCC__
template <>
struct candidate<cuda> : plain_candidate<cuda> {
    static constexpr char const* name = "cuda";
    static constexpr char const* checked_name = "checked-cuda";

    template <class Word = int>
    static std::string obstacle() {
        return gpu_obstacle<Word>();
    }
};
using gpu_candidates = mp::mp_list<cuda, checked<cuda>>;
#else
using gpu_candidates = mp::mp_list<left_out<true, false>, left_out<true, true>>;
#endif

#ifdef _OPENMP
using cpu_candidates = mp::mp_list<openmp, naive, checked<openmp>>;
#else
using cpu_candidates = mp::mp_list<left_out<false, false>, naive, checked<naive>>;
#endif

}  // namespace detail

/// The name by which `with_backend` chooses this backend.
template <backend Backend>
constexpr char const* backend_name(Backend const&) {
    return detail::candidate<Backend>::name;
}

}  // namespace isotach
