#include "common/backend.hpp"

#include <iostream>
#include <isotach/select/with_backend.hpp>
#include <stdexcept>

namespace examples {

std::string choose_backend(std::string const& requested) {
    try {
        std::string chosen =
            isotach::with_backend(requested, [](auto backend) { return isotach::backend_name(backend); });
        std::cerr << "backend: " << chosen << '\n';
        return chosen;
    } catch (isotach::error const& error) {
        std::string const message = error.what();
        std::string const source = ": isotach";
        throw std::runtime_error("--backend or ISOTACH_BACKEND" + message.substr(message.find(source) + source.size()));
    }
}

}  // namespace examples
