// The operations that the plain cloud scheme executes at a point, and how its branches fall: count [FOLDER].
#include "microphysics/columns.hpp"
#include "microphysics/parameters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <map>
#include <utility>
#include <vector>

namespace {

enum operation { addition, multiplication, division, exponential, power, root, extremum, operation_count };
std::array<double, operation_count> executed;

/// A condition on data, as opposed to a switch.
struct truth {
    bool holds;
    explicit operator bool() const { return holds; }
    friend truth operator&&(truth a, truth b) { return {a.holds && b.holds}; }
    friend truth operator&&(bool a, truth b) { return {a && b.holds}; }
    friend truth operator||(truth a, truth b) { return {a.holds || b.holds}; }
};

struct real {
    double x;
    real() = default;
    real(double value) : x(value) {}
    explicit operator int() const { return static_cast<int>(x); }
};

real counted(operation kind, double result) {
    ++executed[kind];
    return result;
}

real operator-(real a) { return -a.x; }
real operator+(real a, real b) { return counted(addition, a.x + b.x); }
real operator-(real a, real b) { return counted(addition, a.x - b.x); }
real operator*(real a, real b) { return counted(multiplication, a.x * b.x); }
real operator/(real a, real b) { return counted(division, a.x / b.x); }
real& operator+=(real& a, real b) { return a = a + b; }
real& operator-=(real& a, real b) { return a = a - b; }
real& operator*=(real& a, real b) { return a = a * b; }
real& operator/=(real& a, real b) { return a = a / b; }
truth operator<(real a, real b) { return {a.x < b.x}; }
truth operator>(real a, real b) { return {a.x > b.x}; }
truth operator<=(real a, real b) { return {a.x <= b.x}; }
truth operator>=(real a, real b) { return {a.x >= b.x}; }
real fabs(real a) { return std::abs(a.x); }
real exp(real a) { return counted(exponential, std::exp(a.x)); }
real sqrt(real a) { return counted(root, std::sqrt(a.x)); }
real pow(real a, real b) { return counted(power, std::pow(a.x, b.x)); }
real fmin(real a, real b) { return counted(extremum, std::min(a.x, b.x)); }
real fmax(real a, real b) { return counted(extremum, std::max(a.x, b.x)); }

/// A test is its line, and its turn in a loop.
struct test_record {
    double reached = 0, held = 0, split = 0;
    int held_in_group = 0;
};
std::map<std::pair<int, int>, test_record> tests;
std::map<int, int> turns;

bool noted(int /*line*/, bool is_on) { return is_on; }
bool noted(int line, truth condition) {
    test_record& test = tests[{line, turns[line]++}];
    test.reached += 1;
    test.held += condition.holds ? 1 : 0;
    test.held_in_group += condition.holds ? 1 : 0;
    return condition.holds;
}

// The scheme's source stays as a modeller wrote it.
#ifdef __clang__
#pragma clang diagnostic ignored "-Wkeyword-macro"
#endif
#define if(condition) if (noted(__LINE__, condition))
#include "microphysics/plain.h"
#undef if

constexpr int group = 8;

}  // namespace

int main(int argc, char** argv) try {
    namespace cloud = examples::microphysics;
    cloud::columns const source = argc > 1 ? cloud::read_columns(argv[1]) : cloud::make_columns(100, 137);
    cloud::columns const air = repeated(source, source.count * group);
    std::vector<double> const table = cloud::habit_table();
    std::vector<real> const in(air.values.begin(), air.values.end()), land(air.land.begin(), air.land.end()),
        habits(table.begin(), table.end());
    std::vector<real> out(air.place(NOUT + 1, 0, 0));
    cloud_arrays f{{},
                   {},
                   &in[air.place(IN_PH, air.levels, 0)],
                   land.data(),
                   &out[air.place(NOUT, 0, 0)],
                   habits.data(),
                   static_cast<int>(air.count),
                   static_cast<int>(air.levels),
                   1};
    for (int n = 0; n < NIN; ++n) f.in[n] = &in[air.place(n, 0, 0)];
    for (int n = 0; n < NOUT; ++n) f.out[n] = &out[air.place(n, 0, 0)];
    auto const c = std::bit_cast<cloud_constants>(cloud::parameters<double>{});

    for (int first = 0; first < f.length; first += group) {
        std::array<cloud_carry, group> up{};
        for (int level = 0; level < f.levels; ++level) {
            for (int n = 0; n < group; ++n) {
                turns.clear();
                cloud_point(&f, &c, 0, first + n, level, &up[n]);
            }
            for (auto& [place, test] : tests)
                test.split += std::exchange(test.held_in_group, 0) % group != 0 ? group : 0;
        }
    }

    double const points = static_cast<double>(air.count * air.levels);
    for (int kind = 0;
         char const* name : {"additions", "multiplications", "divisions", "exp", "pow", "sqrt", "min and max"})
        std::printf("%-16s %7.2f\n", name, executed[kind++] / points);
    std::printf("\nline of plain.h  reached    holds  splits a group\n");
    double reached = 0, split = 0;
    int rare = 0;
    for (auto const& [place, test] : tests) {
        std::printf("%15d %8.3f %8.3f %8.3f\n", place.first, test.reached / points, test.held / points,
                    test.split / points);
        reached += test.reached / points;
        split += test.split / points;
        rare += test.held < points / 4 ? 1 : 0;
    }
    std::printf(
        "\n%zu tests of data, of which a point reaches %.1f; %d hold on under a quarter of the points;\n"
        "%.0f%% split a group of %d neighbouring columns\n",
        tests.size(), reached, rare, 100 * split / static_cast<double>(tests.size()), group);
} catch (std::exception const& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return 1;
}
