// Enrols the versions in C and Fortran at several block lengths, and the memory floor of a CPU.
#include "microphysics/parameters.hpp"
#include "physics/versions.hpp"

#include <cstddef>
#include <string>

namespace perftests::physics {

template <class Real>
using entry = void(arrays<Real> const*, examples::microphysics::parameters<Real> const*, int chunk);

extern "C" entry<double> cloud_c_double, cloud_fortran_double;
extern "C" entry<float> cloud_c_float, cloud_fortran_float;

namespace {

template <class Real>
bool enrol_plain(std::string const& family, entry<Real>* run) {
    static examples::microphysics::parameters<Real> const constants;
    for (int const chunk : {32, 128, 512})
        enrol<Real>(
            {layout::flat, family, [=](arrays<Real> const& a) { run(&a, &constants, chunk); }, std::to_string(chunk)});
    return enrol<Real>({layout::blocked, family, [=](arrays<Real> const& a) { run(&a, &constants, a.length); }});
}

/// Reads each input and writes each output once, two or three arrays at a time.
template <class Real>
void move_bytes(arrays<Real> const& a) {
    std::ptrdiff_t const points = std::ptrdiff_t{a.length} * a.levels * a.blocks;
    for (int m = 0; m < 24; ++m) {
        Real const* const first = a.in[m];
        Real const* const second = a.in[m < 3 ? m + 24 : m];
        Real* const sum = a.out[m];
#pragma omp parallel for simd schedule(static)
        for (std::ptrdiff_t n = 0; n < points; ++n) sum[n] = first[n] + second[n];
    }
}

template <class Real>
bool enrol_floor() {
    return enrol<Real>({layout::flat, "floor", move_bytes<Real>}) &&
           enrol<Real>({layout::blocked, "floor", move_bytes<Real>});
}

bool const has_floor = enrol_floor<double>() && enrol_floor<float>();
bool const has_c = enrol_plain("plain_c", cloud_c_double) && enrol_plain("plain_c", cloud_c_float);
#ifdef PERFTESTS_HAVE_FORTRAN
bool const has_fortran =
    enrol_plain("plain_fortran", cloud_fortran_double) && enrol_plain("plain_fortran", cloud_fortran_float);
#endif

}  // namespace
}  // namespace perftests::physics
