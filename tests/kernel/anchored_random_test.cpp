// Random programs of scans, pieces and levels give what plain recursion gives, on the whole domain and on parts.
#include <cstdint>
#include <type_traits>

#include "support/anchored_program.hpp"
#include "support/programs.hpp"

namespace tests::random_programs {

inline box box_of(auto const& bounds) {
    return {int(bounds.lo(i)), int(bounds.hi(i)), int(bounds.lo(j)),
            int(bounds.hi(j)), int(bounds.lo(k)), int(bounds.hi(k))};
}

/// With `Views`, guard pages lie next to the inputs.
template <std::uint32_t Seed, int Steps, unsigned Anchored, class T, class Backend, bool Views = false>
void expect_as_recursion() {
    SCOPED_TRACE(Seed);
    constexpr auto const& program = anchored_program<Seed, Steps, Anchored>;
    std::vector<layout> const layouts = foreign_layouts();
    std::size_t n = 0;
    for (box const whole : {box{0, 3, 0, 3, 0, 3}, box{-2, 19, 0, 5, -1, 18}, box{1, 140, -3, 16, 0, 5}}) {
        int const end = 2 + int(n % 4);
        auto const [first, second] =
            wire_at_random<Seed, Steps, Anchored>(plain_steps<0>(whole), plain_steps<1>(whole), plain_steps<2>(whole),
                                                  whole_numbers(1), whole_numbers(2), end);
        box const corner{whole.x0, whole.x0 + 2, whole.y1 - 1, whole.y1, whole.z0, whole.z0 + 1};
        for (box const part : {whole, whole.grown(-1, -1, -1), corner}) {
            auto const backend = varied<Backend>(++n);
            auto const where = domain_of(part).within(domain_of(whole));
            box const for_u = box_of(iso::reach<program, 0>.around(where));
            box const for_v = box_of(iso::reach<program, 1>.around(where));
            auto a = make<T>(backend, whole);
            auto b = make<T>(backend, whole);
            auto const run = [&](auto const& u, auto const& v) {
                iso::run<anchored_program<Seed, Steps, Anchored>>(backend, where, iso::into(a, b), u, v, end);
                backend.wait();
            };
            if constexpr (Views) {
                layout const& shape = layouts[n % 2 == 0 ? n / 2 % 3 : n % layouts.size()];
                auto const some = [](box bounds) { return bounds.empty() ? box{0, 1, 0, 1, 0, 1} : bounds; };
                run(foreign<T>(some(for_u), shape, whole_numbers(1)).view,
                    foreign<T>(some(for_v), shape, whole_numbers(2)).view);
            } else {
                run(make<T>(backend, for_u, whole_numbers(1)), make<T>(backend, for_v, whole_numbers(2)));
            }
            ASSERT_TRUE(holds(a, part, first)) << part;
            ASSERT_TRUE(holds(b, part, second)) << part;
        }
    }
}

BACKEND_SUITE(anchored_program_at_random);

TYPED_TEST(anchored_program_at_random, along_k) { expect_as_recursion<1, 6, 4, double, TypeParam>(); }
TYPED_TEST(anchored_program_at_random, along_i_and_j) { expect_as_recursion<2, 5, 3, float, TypeParam>(); }

}  // namespace tests::random_programs
