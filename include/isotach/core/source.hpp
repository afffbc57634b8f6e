// Keeping apart the code of different source files. The linker merges functions of equal names, and would mix up
// sources that have other flags or instruction sets, or that give one name to different stencils.
#pragma once

namespace isotach::detail {
namespace {  // NOLINT(misc-anonymous-namespace-in-header)

/// What has this among its template arguments belongs to one source file. So does every template that takes a user's
/// program: a class has this as a last parameter, and a function or a variable is `static`.
struct this_source {};

#ifdef ISOTACH_REPRODUCIBLE
inline constexpr bool is_reproducible = true;
#else
inline constexpr bool is_reproducible = false;
#endif

}  // namespace
}  // namespace isotach::detail

/// An inline namespace for the types that reach a user's own generic helpers, whose code then differs between modes.
#ifdef ISOTACH_REPRODUCIBLE
#define ISOTACH_DETAIL_MODE reproducible_mode
#else
#define ISOTACH_DETAIL_MODE plain_mode
#endif
