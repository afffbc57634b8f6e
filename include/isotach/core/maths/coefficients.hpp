// Written by scripts/coefficients.py. A constant in numbered parts is their sum, and a part with few bits
// has exact products with small integers. A polynomial's error is the relative one that it gives a result.
#pragma once

#include <isotach/core/maths/lanes.hpp>

#include <cstdint>

namespace isotach::detail::maths {

inline constexpr double ln2_1 = 0x1.62e42fefa3800p-1;  // 42 bits
inline constexpr double ln2_2 = 0x1.ef35793c76730p-45;
inline constexpr double over_ln2 = 0x1.71547652b82fep+0;
inline constexpr double over_ln10_1 = 0x1.bcb7b1526e50ep-2;
inline constexpr double over_ln10_2 = 0x1.95355baaafad3p-57;
inline constexpr double two_thirds_1 = 0x1.5555555555555p-1;
inline constexpr double two_thirds_2 = 0x1.5555555555555p-55;
inline constexpr double sqrt_half = 0x1.6a09e667f3bcdp-1;
inline constexpr double cbrt_half = 0x1.965fea53d6e3dp-1;
inline constexpr double cbrt_two = 0x1.428a2f98d728bp+0;
inline constexpr double tan_eighth_pi = 0x1.a827999fcef32p-2;
inline constexpr double two_over_pi = 0x1.45f306dc9c883p-1;
inline constexpr double half_pi_1 = 0x1.921fb54442d18p+0;  // 50 bits
inline constexpr double half_pi_2 = 0x1.1a62633145c07p-54;
inline constexpr double quarter_turn_1 = 0x1.921fb54400000p+0;   // 33 bits
inline constexpr double quarter_turn_2 = 0x1.0b4611a600000p-34;  // 33 bits
inline constexpr double quarter_turn_3 = 0x1.3198a2e000000p-69;  // 33 bits
inline constexpr double quarter_turn_4 = 0x1.b839a252049c1p-104;

/// The binary digits of 2 / pi, of which the first word is the integer part.
struct two_over_pi_digits {
    std::uint64_t word[20] = {0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
                              0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
                              0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
                              0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
                              0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
};

/// (exp(x) - 1 - x) / x^2, for x from -0.3467 to 0.3467.
template <class Real, class V>
[[gnu::always_inline]] constexpr V exp_tail(V x) {
    if constexpr (is_single<Real>) {
        // Error 2^-31.9
        return polynomial(x, 0x1.000000281070bp-1, 0x1.555555000fc15p-3, 0x1.5554adabee7e5p-5, 0x1.11117258a0fc1p-7,
                          0x1.6d7496222144ap-10, 0x1.a0517475b57fep-13);
    } else {
        // Error 2^-61.5
        return polynomial(x, 0x1.0000000000000p-1, 0x1.5555555555559p-3, 0x1.555555555554cp-5, 0x1.111111110f655p-7,
                          0x1.6c16c16c1b324p-10, 0x1.a01a01b00361cp-13, 0x1.a01a018b459a1p-16, 0x1.71ddf80fc3466p-19,
                          0x1.27e5197d81067p-22, 0x1.af5f2baf230adp-26, 0x1.1f1041ec64f7bp-29);
    }
}

/// (2 atanh(s) - 2 s) / s^3 with s^2 = x, for x from 0 to 0.02944.
template <class Real, class V>
[[gnu::always_inline]] constexpr V log_tail(V x) {
    if constexpr (is_single<Real>) {
        // Error 2^-37.6
        return polynomial(x, 0x1.555554fba05d8p-1, 0x1.999a7d341eb20p-2, 0x1.24384c9fb0233p-2, 0x1.e3082349d8531p-3);
    } else {
        // Error 2^-59.4
        return polynomial(x, 0x1.5555555555594p-1, 0x1.999999997f72ep-2, 0x1.249249423c5aap-2, 0x1.c71c51d52a896p-3,
                          0x1.7466485abee29p-3, 0x1.39a0dec3b57d7p-3, 0x1.2f0d55470728ep-3);
    }
}

/// (2 atanh(s) - 2 s - 2 s^3 / 3) / s^5 with s^2 = x, for x from 0 to 0.02944.
template <class V>
[[gnu::always_inline]] constexpr V precise_log_tail(V x) {
    // Error 2^-73.2
    return polynomial(x, 0x1.9999999999995p-2, 0x1.2492492493150p-2, 0x1.c71c71c564452p-3, 0x1.745d183dec2f9p-3,
                      0x1.3b135fff9be14p-3, 0x1.112112a37a93cp-3, 0x1.de26220f8dd9dp-4, 0x1.eb761d17b8900p-4);
}

/// cbrt(1 + x), for x from -0.293 to 0.415.
template <class Real, class V>
[[gnu::always_inline]] constexpr V cbrt_guess(V x) {
    if constexpr (is_single<Real>) {
        // Error 2^-10.5
        return polynomial(x, 0x1.ffdf35007524bp-1, 0x1.5a91862714bb0p-2, -0x1.ae6ebc66b15fep-4);
    } else {
        // Error 2^-22.3
        return polynomial(x, 0x1.fffffafe9cdc7p-1, 0x1.5555c7e22d9a8p-2, -0x1.c6fe242230fe4p-4, 0x1.f88ee4cd58b80p-5,
                          -0x1.5767c7f1a8ceap-5, 0x1.0ff972a6d6ae3p-5, -0x1.4194ceac9807dp-6);
    }
}

/// (sin(r) - r) / r^3 with r^2 = x, for x from 0 to 0.617.
template <class Real, class V>
[[gnu::always_inline]] constexpr V sin_tail(V x) {
    if constexpr (is_single<Real>) {
        // Error 2^-37.5
        return polynomial(x, -0x1.5555554c7dae7p-3, 0x1.111108765dcf0p-7, -0x1.a00f893ce83d3p-13,
                          0x1.6cd448fd4c648p-19);
    } else {
        // Error 2^-57.9
        return polynomial(x, -0x1.5555555555548p-3, 0x1.111111110f77cp-7, -0x1.a01a019bf7b91p-13, 0x1.71de3564945b5p-19,
                          -0x1.ae5e591111ef6p-26, 0x1.5d8f94b7016a8p-33);
    }
}

/// (cos(r) - 1 + r^2 / 2) / r^4 with r^2 = x, for x from 0 to 0.617.
template <class Real, class V>
[[gnu::always_inline]] constexpr V cos_tail(V x) {
    if constexpr (is_single<Real>) {
        // Error 2^-33.2
        return polynomial(x, 0x1.55554a5b6bd2fp-5, -0x1.6c0c5db876b11p-10, 0x1.99f6ce31a741bp-16);
    } else {
        // Error 2^-64.0
        return polynomial(x, 0x1.555555555554bp-5, -0x1.6c16c16c1504ap-10, 0x1.a01a019c974c2p-16,
                          -0x1.27e4f7f8c131ap-22, 0x1.1ee9e13d0b8f2p-29, -0x1.8fa980da25145p-37);
    }
}

/// (atan(t) - t) / t^3 with t^2 = x, for x from 0 to 0.1716.
template <class Real, class V>
[[gnu::always_inline]] constexpr V atan_tail(V x) {
    if constexpr (is_single<Real>) {
        // Error 2^-30.4
        return polynomial(x, -0x1.555548bd22649p-2, 0x1.99916d6915c7cp-3, -0x1.23b2954cb64a0p-3, 0x1.b1cadc6651f0cp-4,
                          -0x1.f154d08ad65c3p-5);
    } else {
        // Error 2^-59.3
        return polynomial(x, -0x1.555555555553bp-2, 0x1.99999999954eap-3, -0x1.249249229af2fp-3, 0x1.c71c70dfc90cbp-4,
                          -0x1.745cf83af34f6p-4, 0x1.3b110ee4d2448p-4, -0x1.10eb4d3051e8bp-4, 0x1.df09a0758aedcp-5,
                          -0x1.9cbac9bcc0fc3p-5, 0x1.379c388708678p-5, -0x1.24f310f67bee2p-6);
    }
}

/// erf(r) / r - 1 + r^2 / 4 with r^2 = x, for x from 0 to 1.
template <class Real, class V>
[[gnu::always_inline]] constexpr V erf_tail(V x) {
    if constexpr (is_single<Real>) {
        // Error 2^-29.6
        return polynomial(x, 0x1.06eba7f7972b3p-3, -0x1.024e7d4566f81p-3, 0x1.ce2d184de7d73p-4, -0x1.b7fb37fbd991ap-6,
                          0x1.54163515259d6p-8, -0x1.a46b3ff4da8afp-11, 0x1.4a9dab124df55p-14);
    } else {
        // Error 2^-56.2
        return polynomial(x, 0x1.06eba8214db69p-3, -0x1.024e8d606f3fbp-3, 0x1.ce2f21a043685p-4, -0x1.b82ce312ad5e9p-6,
                          0x1.565bcd12cae9ep-8, -0x1.c02db4a32844cp-11, 0x1.f9a336124c4c4p-14, -0x1.f4d342b4b29bcp-17,
                          0x1.b9ef4ba2eb8ebp-20, -0x1.5f9dd6871e190p-23, 0x1.fcb29ded0d662p-27, -0x1.472335916a515p-30,
                          0x1.2b2eb9f8d6d6ep-34);
    }
}

/// exp(r^2) erfc(r) with (r - 1) / (r + 1) = x, for x from 0 to 0.715.
template <class Real, class V>
[[gnu::always_inline]] constexpr V scaled_erfc(V x) {
    if constexpr (is_single<Real>) {
        // Error 2^-34.5
        return polynomial(x, 0x1.b5d878106be37p-2, -0x1.17c4e475be0b3p-1, 0x1.2312e889fdc0cp-4, 0x1.c04550d7b078dp-5,
                          0x1.7de32fae9931bp-8, -0x1.0a6e765b88030p-7, -0x1.6b3027b8f11d5p-8);
    } else {
        // Error 2^-57.0
        return polynomial(x, 0x1.b5d8780f956b2p-2, -0x1.17c4e3f17c00cp-1, 0x1.231222559f91ap-4, 0x1.c05ecfe96695dp-5,
                          0x1.7873806af016dp-8, -0x1.03bb21e3377d1p-7, -0x1.6177100526497p-8, -0x1.3c365d156ea60p-10,
                          0x1.623048668892dp-11, 0x1.f47f6ef986d41p-11, 0x1.0048feb549792p-12, 0x1.79048126c2d93p-12,
                          -0x1.3854a53356f15p-12, -0x1.ee995eeff7dc4p-14);
    }
}

}  // namespace isotach::detail::maths
