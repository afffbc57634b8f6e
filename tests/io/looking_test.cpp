// Reading one element, and printing.
#include <array>
#include <cstdint>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::looking {

tuned_backend const backend;
constexpr box odd{-3, 9, 2, 7, -1, 3};

template <class... Items>
std::string printed(Items const&... items) {
    std::ostringstream out;
    (out << ... << items);
    return out.str();
}

TEST(at, reads_each_element_in_any_layout) {
    auto const u = make(backend, odd, ramp);
    odd.for_each([&](int x, int y, int z) { EXPECT_EQ(u.at(x, y, z), ramp(x, y, z)); });
    for (layout const& shape : foreign_layouts()) {
        foreign<float> const given(odd, shape, ramp);
        odd.for_each([&](int x, int y, int z) { EXPECT_EQ(given.view.at(x, iso::index{y}, short(z)), ramp(x, y, z)); });
    }
    EXPECT_EQ(iso::sliced(u, j, 4).at(-3, 2), ramp(-3, 4, 2));
    EXPECT_EQ(iso::sliced(iso::sliced(iso::sliced(u, j, 4), i, 8), k, 0).at(), ramp(8, 4, 0));
    EXPECT_TRUE(make<bool>(backend, odd, [](int x, int, int) { return x == 5; }).at(5, 2, 0));
}

TEST(at, refuses_an_index_outside_the_bounds) {
    auto const u = make(backend, odd, ramp, "100%s");
    auto const beyond = [&] { u.at(0, 7, 0); };
    EXPECT_TRUE(is_refused(beyond, {previous_line(), "\"100%s\" has no element at j = 7", "[2, 7)"}));
    EXPECT_TRUE(is_refused([&] { u.at(-4, 2, 0); }, {"i = -4", "[-3, 9)"}));
    EXPECT_TRUE(is_refused([&] { decltype(u)().at(0, 0, 0); }, {"[0, 0)"}));
    EXPECT_TRUE(is_refused([&] { view_of<double>(nullptr, odd, {1, 12, 60}).at(0, 3, 0); }, {"pointer is null"}));
}

TEST(at, takes_the_position_of_an_extreme) {
    auto const u = make(backend, odd, [](int x, int y, int z) { return x == 4 && y == 3 && z == 1 ? 9 : x; });
    auto const other = make(backend, odd, ramp);
    auto const place = iso::reduce(backend, domain_of(odd), iso::op::argmax, u);
    EXPECT_EQ(u.at(place), 9);
    EXPECT_EQ(iso::sliced(other, j, 6).at(place), ramp(4, 6, 1));
    EXPECT_TRUE(is_refused([&] { u.at(iso::reduce(backend, domain_of({}), iso::op::argmax, u)); }, {"is none"}));
}

#ifdef __CUDACC__
__global__ void write_late(double* place) {
    for (long long const start = clock64(); clock64() - start < 200'000'000;) {
    }
    *place = 7;
}

TEST(at, waits_for_any_stream_and_is_refused_in_a_capture) {
    cudaStream_t stream = nullptr;
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    auto u = make(backend, odd, ramp);
    write_late<<<1, 1, 0, stream>>>(u.origin());
    EXPECT_EQ(u.at(-3, 2, -1), 7);
    EXPECT_TRUE(is_refused([&] { (void)iso::cuda{stream}.capture([&] { u.at(0, 2, 0); }); }, {"cannot capture"}));
    cudaStreamDestroy(stream);
}

std::string const place = " in device memory";
#else
constexpr char const* place = "";
#endif

TEST(print, domains) {
    EXPECT_EQ(printed(domain_of(odd)), "{i [-3, 9), j [2, 7), k [-1, 3)}");
    EXPECT_EQ(printed(iso::domain{}), "{}");
    EXPECT_EQ(printed(iso::domain{k.range(1, 2)}.within(iso::domain{k.range(0, 5)})), "{k [1, 2)} within {k [0, 5)}");
}

TEST(print, a_small_field_in_full) {
    auto const u = make(backend, {-1, 2, 9, 11, 0, 2}, ramp, "u");
    EXPECT_EQ(printed(u), printed("\"u\": double on {i [-1, 2), j [9, 11), k [0, 2)}", place, R"(
           i =     -1      0      1
 j = 9, k = 0:    899    900    901
j = 10, k = 0:    999   1000   1001
 j = 9, k = 1:  10899  10900  10901
j = 10, k = 1:  10999  11000  11001)"));
    EXPECT_EQ(printed(make(backend, {}, ramp, "")), printed("double on {i [0, 0), j [0, 0), k [0, 0)}", place));
    EXPECT_TRUE(printed(iso::sliced(iso::sliced(iso::sliced(u, j, 9), i, 1), k, 0)).ends_with("\n901"));
}

TEST(print, a_large_field_by_its_ends) {
    auto const u = make<int>(backend, {0, 90, 0, 80, 0, 1}, ramp, "u");
    EXPECT_EQ(printed(iso::sliced(u, k, 0)), printed("\"u\": int32 on {i [0, 90), j [0, 80)}", place, R"(
    i =     0     1     2  ...    87    88    89
 j = 0:     0     1     2  ...    87    88    89
 j = 1:   100   101   102  ...   187   188   189
 j = 2:   200   201   202  ...   287   288   289
...
j = 77:  7700  7701  7702  ...  7787  7788  7789
j = 78:  7800  7801  7802  ...  7887  7888  7889
j = 79:  7900  7901  7902  ...  7987  7988  7989)"));
}

TEST(print, a_long_row_continues_below) {
    std::istringstream lines(printed(make(backend, {0, 100, 0, 1, 0, 1}, [](int x, int, int) { return 1000 + x; })));
    std::string line;
    std::vector<int> values;
    while (std::getline(lines, line)) {
        EXPECT_LE(line.size(), 120U);
        std::istringstream row(line.starts_with("j = 0") ? line.substr(line.find(':') + 1) : "");
        for (int value = 0; row >> value;) values.push_back(value);
    }
    ASSERT_EQ(values.size(), 100U);
    for (int x = 0; x < 100; ++x) EXPECT_EQ(values[x], 1000 + x);
}

TEST(print, follows_the_streams_format) {
    constexpr box one{0, 1, 0, 1, 0, 1};
    auto const third = make(backend, one, [](int, int, int) { return 100 / 3.0; });
    auto const agrees = [&](auto const& field, auto value, auto... format) {
        EXPECT_TRUE(printed(format..., field).ends_with(printed(" ", format..., value))) << printed(format..., field);
    };
    agrees(third, 100 / 3.0);
    agrees(third, 100 / 3.0, std::setprecision(17));
    agrees(third, 100 / 3.0, std::fixed, std::setprecision(2), std::showpos);
    agrees(third, 100 / 3.0, std::scientific, std::uppercase);
    agrees(third, 100 / 3.0, std::hexfloat);
    agrees(make<std::int8_t>(backend, one, [](int, int, int) { return -65; }), -65);
    agrees(make<bool>(backend, one, [](int, int, int) { return 1; }), true, std::boolalpha);
    agrees(iso::make_field<float>(backend, domain_of(one)), "nan");
}

ISOTACH_BUNDLE(wind, u, v);

struct setup {
    wind<float> mean;
    std::array<std::int8_t, 2> flags;
    std::vector<decltype(make(backend, odd))> tracers;
    std::string title;
    ISOTACH_MEMBERS(mean, flags, tracers, title);
};

TEST(print, a_bundle_by_its_members) {
    setup given{{1.5F, -2}, {65, 0}, {}, "calm"};
    EXPECT_EQ(printed(given), "mean.u = 1.5\nmean.v = -2\nflags[0] = 65\nflags[1] = 0\ntracers = []\ntitle = calm");
    given.tracers.push_back(make(backend, odd, ramp, "q"));
    EXPECT_NE(printed(given).find("\ntracers[0] = " + printed(given.tracers[0]) + "\ntitle"), std::string::npos);
    EXPECT_EQ(printed(std::setprecision(2), wind<double>{1 / 3.0, 2}), "u = 0.33\nv = 2");
}

}  // namespace tests::looking
