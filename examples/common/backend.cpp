#include "common/backend.hpp"

#include <iostream>
#include <isotach/select/with_backend.hpp>

namespace examples {

std::string choose_backend(std::string const& requested) {
    std::string chosen = isotach::with_backend(requested, [](auto backend) { return isotach::backend_name(backend); });
    std::cerr << "backend: " << chosen << '\n';
    return chosen;
}

}  // namespace examples
