// The choice of an example's backend.
#pragma once

#include <string>

namespace examples {

/// The name of the backend that `isotach::with_backend` takes for `requested`, which also goes to standard error.
std::string choose_backend(std::string const& requested);

/// Whether a backend keeps every stage of a program in host memory.
inline bool stores_stages(std::string const& backend) { return backend == "naive" || backend == "checked"; }

}  // namespace examples
