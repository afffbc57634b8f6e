// The kernels and the sizes. A new kernel takes an entry here, a reference, and an `enrol` per implementation.
// Those on meshes are in mesh_problem.hpp.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "harness/array.hpp"
#include "harness/reference.hpp"

namespace perftests {

/// What a kernel does with the first of its arrays.
enum class output : std::uint8_t {
    field,     ///< Writes the interior.
    in_place,  ///< Reads the interior too.
    sum,       ///< Writes one number, at (0, 0, 0).
};

template <class T>
struct kernel {
    std::string_view name;
    std::size_t inputs = 0;  ///< Not counting an output that is updated in place.
    int halo = 0;
    int fields_moved = 0;
    /// Runs on the host. `interior` has no halo.
    void (*reference)(array_ref<T> out, std::span<array_ref<T> const> inputs, shape interior) = nullptr;
    output result = output::field;
    std::array<T, 4> amplitudes{1, 1, 1, 1};  ///< Of each input's noise.
};

/// `c = a + b`, timed beside every other kernel to give its floor.
template <class T>
inline constexpr kernel<T> floor_kernel{"add", 2, 0, 3, reference::at_each_point<T, reference::add<T>>};

/// Diffusion on a tiny domain, of which only the host's time to enqueue is taken.
template <class T>
inline constexpr kernel<T> launch_kernel{"launch", 2, 2, 3, reference::at_each_point<T, reference::diffusion<T>>};
inline constexpr shape launch_size{32, 8, 2};

template <class T>
inline constexpr std::array kernels{
    kernel<T>{"copy", 1, 0, 2, reference::at_each_point<T, reference::copy<T>>},
    kernel<T>{"diffusion", 2, 2, 3, reference::at_each_point<T, reference::diffusion<T>>},
    kernel<T>{"weno", 3, 3, 4, reference::at_each_point<T, reference::weno<T>>},
    kernel<T>{"four_steps", 1, 4, 2, reference::four_steps<T>},
    // With |w| <= 1/16 the system is diagonally dominant, and a run multiplies `stage` by less than two.
    kernel<T>{"advection", 4, 1, 6, reference::advection<T>, output::in_place, {1, T{1} / 16, 1, 1}},
    kernel<T>{"dot", 2, 0, 2, reference::dot<T>, output::sum},
};

/// The last has ten times the points of the first. run.py takes it only when asked.
inline constexpr std::array sizes{shape{512, 512, 80}, shape{499, 371, 61},   shape{128, 128, 80},
                                  shape{32, 32, 80},   shape{1024, 1024, 80}, shape{1620, 1620, 80}};

}  // namespace perftests
