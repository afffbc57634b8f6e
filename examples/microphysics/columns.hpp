// Columns of air on the host: read from files or made up, with all that the cloud scheme needs to know of them.
#pragma once

#include <cstddef>
#include <filesystem>
#include <vector>

namespace examples::microphysics {

/// The numbers of the input arrays, in the order of `inputs`.
namespace input {
enum : int {
    t,
    cover,
    water,
    forcing = 7,
    p = 14,
    omega,
    shortwave,
    longwave,
    mass_flux,
    updraught_water,
    detrained_cloud,
    detrained_snow,
    mixing,
    droplets,
    nuclei,
    variance,
    p_half,
    count
};
}  // namespace input

/// Each array has the column fastest, and room for the half levels.
struct columns {
    std::ptrdiff_t count = 0, levels = 0;
    std::vector<double> values = std::vector<double>(static_cast<std::size_t>(input::count * (levels + 1) * count));
    std::vector<double> land = std::vector<double>(static_cast<std::size_t>(count));

    [[nodiscard]] std::size_t place(int array, std::ptrdiff_t level, std::ptrdiff_t column) const {
        return static_cast<std::size_t>((((array * (levels + 1)) + level) * count) + column);
    }
    double& operator()(int array, std::ptrdiff_t level, std::ptrdiff_t column) {
        return values[place(array, level, column)];
    }
    double operator()(int array, std::ptrdiff_t level, std::ptrdiff_t column) const {
        return values[place(array, level, column)];
    }
};

/// Reads `input_PT.dat` and its six companions, whose sizes give the shape. Throws if one is missing, cut or misshapen.
columns read_columns(std::filesystem::path const& folder);

/// A section through a front, from the tropics to polar air.
columns make_columns(std::ptrdiff_t count, std::ptrdiff_t levels);

/// `count` columns that go through those of `source` again and again.
columns repeated(columns const& source, std::ptrdiff_t count);

/// The table of crystal habits: growth peaks for needles at -6 C and for dendrites at -15 C.
std::vector<double> habit_table();

}  // namespace examples::microphysics
