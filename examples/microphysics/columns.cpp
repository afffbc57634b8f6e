#include "microphysics/columns.hpp"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <numbers>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>

namespace examples::microphysics {
namespace {

using index = std::ptrdiff_t;

constexpr int liquid = input::water, ice = liquid + 1, rain = liquid + 2, snow = liquid + 3, vapour = liquid + 4;

double bump(double x, double centre, double width) { return std::exp(-std::pow((x - centre) / width, 2)); }

/// Stands in for the rest of a model: radiation, shallow convection under rising air, turbulence and aerosol.
void add_environment(columns& air) {
    for (index x = 0; x < air.count; ++x) {
        double const land = air.land[static_cast<std::size_t>(x)] = 10 * x >= 7 * air.count ? 1 : 0;
        double const ascent = std::max(-air(input::omega, air.levels * 3 / 4, x), 0.0);
        for (index n = 0; n < air.levels; ++n) {
            auto const at = [&](int array) -> double& { return air(array, n, x); };
            double const sigma = at(input::p) / air(input::p_half, air.levels, x);
            double const plume = std::max(1 - std::pow((sigma - 0.82) / 0.12, 2), 0.0);
            at(input::shortwave) = 6e-6 * (1 + at(input::cover));
            at(input::longwave) = -1.5e-5 * sigma * (1 + (2 * at(input::cover)));
            at(input::mass_flux) = 0.1 * ascent * plume;
            at(input::updraught_water) = 2e-4 * plume;
            at(input::detrained_cloud) = sigma < 0.82 ? 2e-8 * ascent * plume : 0;
            at(input::detrained_snow) = at(input::t) < 260 ? 0.1 * at(input::detrained_cloud) : 0;
            at(input::mixing) = 0.1 + (20 * bump(sigma, 0.95, 0.08));
            at(input::droplets) = (60 + (200 * land)) * (0.3 + (0.7 * sigma));
            at(input::nuclei) = 0.5 + (land * sigma);
            at(input::variance) = 1.5 - (0.5 * at(input::cover));

            // The dynamics cool and moisten rising air, and thicken its cloud.
            double const lift = -at(input::omega) / std::max(at(input::p), 1e4);
            at(input::forcing + input::t) = -0.1 * lift * at(input::t);
            for (int array = input::cover; array <= vapour; ++array) at(input::forcing + array) = lift * at(array);
            at(input::forcing + vapour) += at(input::detrained_cloud) + at(input::detrained_snow);
        }
    }
}

struct raw_file {
    std::filesystem::path path;
    std::vector<double> values;

    raw_file(std::filesystem::path const& folder, std::string const& name) : path(folder / ("input_" + name + ".dat")) {
        std::error_code error;
        std::uintmax_t const bytes = std::filesystem::file_size(path, error);
        if (error) throw std::system_error(error, "cannot read " + path.string());
        if (bytes == 0) refuse("is empty");
        if (bytes % sizeof(double) != 0) refuse("is cut: its ", bytes, " bytes are no whole number of float64 values");
        values.resize(bytes / sizeof(double));
        std::ifstream file(path, std::ios::binary);
        if (!file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(bytes)))
            throw std::system_error(errno, std::generic_category(), "cannot read " + path.string());
    }

    [[nodiscard]] index size() const { return std::ssize(values); }

    [[noreturn]] void refuse(auto const&... words) const {
        std::ostringstream message;
        ((message << path.string() << ' ') << ... << words);
        throw std::runtime_error(message.str());
    }

    void require_size(index needed, std::string const& shape) const {
        if (size() != needed)
            refuse(size() < needed ? "is cut or misshapen" : "is misshapen", ": it has ", size(), " values, and ",
                   shape, " need ", needed);
    }

    /// Copies `levels` levels from the level `first` on, which must lie from `least` to `most`.
    void copy_to(columns& air, int array, index first, index levels, double least, double most) const {
        for (index n = 0; n < levels; ++n)
            for (index x = 0; x < air.count; ++x) {
                double const value = air(array, n, x) = values[static_cast<std::size_t>(((first + n) * air.count) + x)];
                if (std::isnan(value) || value < least || value > most)
                    refuse("has ", value, " on level ", n, " of column ", x, ", outside ", least, " to ", most,
                           "; it must hold little-endian float64 in SI units");
            }
    }
};

}  // namespace

columns read_columns(std::filesystem::path const& folder) {
    raw_file const t(folder, "PT"), q(folder, "PQ"), p(folder, "PAP"), p_half(folder, "PAPH"), cover(folder, "PA"),
        omega(folder, "PVERVEL"), condensate(folder, "PCLV");

    // Five files have the same size, so their median exposes one that is cut.
    std::vector sizes{t.size(), q.size(), p.size(), cover.size(), omega.size()};
    std::ranges::sort(sizes);
    index const points = sizes[2];
    for (raw_file const* file : {&t, &q, &p, &cover, &omega})
        file->require_size(points, "the other files on full levels");
    index const count = p_half.size() - points;
    if (count <= 0 || points % count != 0)
        p_half.refuse("is cut or misshapen: its ", p_half.size(), " values are not one level more than the ", points,
                      " of the full levels");
    condensate.require_size(5 * points, "five species");

    columns air{.count = count, .levels = points / count};
    t.copy_to(air, input::t, 0, air.levels, 100, 400);
    q.copy_to(air, vapour, 0, air.levels, -1e-3, 0.1);
    p.copy_to(air, input::p, 0, air.levels, 1e-3, 2e5);
    p_half.copy_to(air, input::p_half, 0, air.levels + 1, 0, 2e5);
    cover.copy_to(air, input::cover, 0, air.levels, -0.01, 1.01);
    omega.copy_to(air, input::omega, 0, air.levels, -1e3, 1e3);
    for (int s = 0; s < 4; ++s) condensate.copy_to(air, liquid + s, s * air.levels, air.levels, -1e-3, 0.1);
    for (index n = 0; n < air.levels; ++n)
        for (index x = 0; x < count; ++x)
            if (air(input::p_half, n, x) >= air(input::p, n, x) || air(input::p, n, x) >= air(input::p_half, n + 1, x))
                p_half.refuse("is cut or misshapen: taken as ", count, " columns of ", air.levels,
                              " levels from the top down, its half levels do not enclose level ", n, " of column ", x,
                              " in ", p.path.filename().string());
    add_environment(air);
    return air;
}

columns make_columns(index count, index levels) {
    columns air{.count = count, .levels = levels};
    for (index x = 0; x < count; ++x) {
        double const north = (static_cast<double>(x) + 0.5) / static_cast<double>(count);
        double const t_ground = 282 - (18 * std::tanh(5 * (north - 0.55)));
        for (index n = 0; n <= levels; ++n) {
            double const share = static_cast<double>(n) / static_cast<double>(levels);
            air(input::p_half, n, x) = (101000 - (1500 * bump(north, 0.45, 0.2))) * share * share * (2 - share);
        }
        for (index n = 0; n < levels; ++n) {
            auto const at = [&](int array) -> double& { return air(array, n, x); };
            double const p = at(input::p) = (air(input::p_half, n, x) + air(input::p_half, n + 1, x)) / 2;
            double const sigma = p / air(input::p_half, levels, x);
            double const t = at(input::t) = std::max(t_ground * std::pow(sigma, 0.18), 212.0);
            // The front leans over the cold air, with a deck of low cloud on either side.
            double const front = bump(north, 0.3 + (0.5 * (1 - sigma)), 0.13) * bump(sigma, 0.6, 0.38);
            double const deck = bump(sigma, 0.88, 0.06) * std::pow(std::cos(2 * std::numbers::pi * (north + 0.1)), 2);
            double const moist = std::min(1.2 * (front + deck), 1.0);
            double const frozen = std::clamp((268 - t) / 25, 0.0, 0.973);
            double const e = 611 * std::exp((17.5 + (2.2 * frozen)) * (t - 273.16) / (t - 32 + (8 * frozen)));
            at(vapour) = std::min(0.622 * e / p * ((0.6 * sigma * (1 - moist)) + moist), 0.02 * sigma * sigma);
            at(input::omega) = (0.03 * std::sin(std::numbers::pi * sigma)) - (0.35 * front) - (0.04 * deck);
            at(input::cover) = std::max((moist - 0.4) / 0.6, 0.0);
            at(liquid) = 2e-4 * at(input::cover) * (1 - frozen);
            at(ice) = 4e-5 * at(input::cover) * frozen;
            at(rain) = at(liquid) / 20;
            at(snow) = at(ice) / 2;
        }
    }
    add_environment(air);
    return air;
}

columns repeated(columns const& source, index count) {
    columns air{.count = count, .levels = source.levels};
    for (int array = 0; array < input::count; ++array)
        for (index n = 0; n <= air.levels; ++n)
            for (index x = 0; x < count; ++x) air(array, n, x) = source(array, n, x % source.count);
    for (std::size_t x = 0; x < air.land.size(); ++x) air.land[x] = source.land[x % source.land.size()];
    return air;
}

std::vector<double> habit_table() {
    std::vector<double> table;
    for (int t = 200; t <= 280; ++t) table.push_back(1 + (0.6 * bump(t, 267, 2)) + (1.5 * bump(t, 258, 3)));
    return table;
}

}  // namespace examples::microphysics
