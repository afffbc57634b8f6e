// The arrays that all versions of the cloud scheme work on, and the list to which each source adds its own.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace perftests::physics {

/// Level arrays are (length, levels or levels + 1, blocks), with the first index fastest, and flat ones have one block.
/// C and Fortran declare the same layout.
template <class Real>
struct arrays {
    Real* in[27];
    Real* out[24];
    Real* surface[3];  ///< The pressure, the share of land and the precipitation
    Real* habits;
    int length, levels, blocks;
};

enum class layout { flat, blocked };

template <class Real>
struct version {
    layout takes;
    std::string family;
    std::function<void(arrays<Real> const&)> run;
    std::string setting = {};  ///< Tells the versions of a family apart. The tables take the fastest.
};

template <class Real>
std::vector<version<Real>>& versions() {
    static std::vector<version<Real>> all;
    return all;
}

/// Returns true, to initialise a constant at namespace scope.
template <class Real>
bool enrol(version<Real> const& added) {
    versions<Real>().push_back(added);
    return true;
}

}  // namespace perftests::physics
