// The MPI ranks of an example. Unless a launcher started the program, MPI stays off and there is one rank.
#pragma once

#include <functional>
#include <string>

namespace examples::ranks {

/// Starts MPI if a launcher started the program, shares out the cores, and silences all ranks but the first.
class session {
public:
    session();
    session(session const&) = delete;
    session& operator=(session const&) = delete;
    ~session();
};

/// Whether MPI is running, even if on one rank.
bool are_launched();
bool is_first();
int count();
int count_on_node();

/// Calls `work`, which must not communicate, and throws on every rank if it throws on any.
void together(std::function<void()> const& work);

/// The same for work that the first rank does alone.
inline void on_first(std::function<void()> const& work) {
    together([&] {
        if (is_first()) work();
    });
}

/// Calls `work`. An exception that does not come from `together` would leave other ranks waiting, so it ends them all.
void abort_on_failure(char const* name, std::function<void()> const& work);

/// Picks a GPU by the rank within the node, unless `backend` names one for CPUs.
void pick_gpu(std::string const& backend);

}  // namespace examples::ranks
