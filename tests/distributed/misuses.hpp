// Calls that take no decomposition. Each mark names the words of one error; misuse.cmake compares.
#include <isotach/distributed/distributed.hpp>
#include <isotach/explain/explain.hpp>
#include <isotach/isotach.hpp>

namespace iso = isotach;
using iso::dims::i;
using line = decltype(iso::domain{i.range(0, 1)});

inline constexpr iso::stencil same = [](auto u) { return u(); };

inline void misuse(iso::decomposition<line> const& cells, iso::field<double, iso::host_memory, line>& u) {
    iso::naive const host;
    iso::explain<same>(host, cells, iso::into(u), 1.0);                            // <- explain describes one rank
    iso::reduce<same>(host, cells, iso::into(u), iso::op::sum, 1.0);               // <- a reduction into fields
    iso::inclusive_prefix<same>(host, cells, i, iso::into(u), iso::op::sum, 1.0);  // <- a prefix stays on one rank
    iso::exclusive_prefix<same>(host, cells, i, iso::into(u), iso::op::sum, 1.0);  // <- a prefix stays on one rank
}
