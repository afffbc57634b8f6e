// The backend that a sweep's sources are compiled for, and how they tell the timed program's jobs from others.
// A problem is a class template on the backend, with a constructor from a backend and a shape, and `step()`.
#pragma once

#include <isotach/isotach.hpp>

namespace perftests::plans {

namespace iso = isotach;

#ifdef __CUDACC__
using backend = iso::cuda;
#else
using backend = iso::openmp;
#endif

template <auto const& Program, class ProgramGraph>
inline constexpr bool captures = false;

template <auto const& Program, class Domain, int Arguments>
inline constexpr bool captures<Program, iso::detail::captured_graph<Program, Domain, Arguments>> = true;

template <auto const& Program, class Job>
concept job_of = captures<Program, typename Job::program::captured>;

}  // namespace perftests::plans
