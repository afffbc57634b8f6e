// The device being measured. Each executable links one definition: target_cpu.cpp or target_gpu.cu.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

#include "harness/array.hpp"

namespace perftests {

template <class T>
struct columns_ref;

}  // namespace perftests

namespace perftests::target {

/// "cpu" or "gpu".
std::string name();

/// The hardware, for the report. Throws if there is none.
std::string description();

/// Aligned to 256 bytes.
buffer allocate(std::size_t bytes);

/// The bytes of the device's memory that are in use.
double memory_in_use();

/// Moves host memory to the device.
buffer upload(buffer host_data, std::size_t bytes);

template <class T>
void fill_random(array_ref<T> array, shape size, int seed, T amplitude);

/// Fills `array` with NaN, so that a point which is never written fails the check.
template <class T>
void poison(array_ref<T> array, shape size);

/// Counts the interior points that differ by more than `tolerance`.
template <class T>
std::size_t mismatches(array_ref<T> found, array_ref<T> expected, shape size, T tolerance);

/// Counts the interior points that are neither equal nor both NaN.
template <class T>
std::size_t differences(array_ref<T> found, array_ref<T> expected, shape size);

template <class T>
void copy(array_ref<T> to, array_ref<T> from, shape size);

/// An amplitude of NaN poisons the field.
template <class T>
void fill_random(columns_ref<T> field, int seed, T amplitude);

/// `expected` is in the old numbering.
template <class T>
std::size_t mismatches(columns_ref<T> found, columns_ref<T> expected, T tolerance);

/// Returns when all queued work is done, and throws if any of it failed.
void wait();

/// A job of this many points leaves nothing in a cache for the next run, so its samples take the fewest runs.
inline constexpr std::ptrdiff_t beyond_any_cache = 80'000'000;

/// One sample of the seconds that the device spends on `run`, a job of `points` points.
double seconds_per_run(std::function<void()> const& run, std::ptrdiff_t points);

}  // namespace perftests::target
