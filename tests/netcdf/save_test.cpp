// What is saved comes back, in any type, layout and memory.
#include <array>
#include <cstdint>
#include <vector>

#include "netcdf/model.hpp"

namespace tests::files::alone {

TEST_F(saved, a_bundle_comes_back) {
    iso::load(backend, domain_of(cells), file, iso::into(state));
    expect_model(state, true);
    EXPECT_EQ(home.size(), 1);
}

TEST_F(saved, the_sample_of_version_1_opens) {
    iso::load(backend, ISOTACH_TESTS_FOLDER "/release/state_version_1.nc", iso::into(state));
    expect_model(state, true);
}

TEST_F(saved, any_layout_serves_in_slabs_of_any_size) {
    constexpr box odd{-3, 8, 2, 9, -1, 4};
    std::vector<layout> const layouts = foreign_layouts();
    for (std::size_t n = 0; n < layouts.size(); ++n) {
        SCOPED_TRACE(layouts[n].name);
        foreign<double> const from(odd, layouts[n], seventh), to(odd, layouts[(n + 1) % layouts.size()]);
        small_slabs const first(std::array{32, 200, 1300}[n % 3]);
        iso::save(backend, file, from.view);
        small_slabs const second(std::array{700, 24}[n % 2]);
        iso::load(backend, file, iso::into(to.view));
        EXPECT_TRUE(holds(to.view, odd, seventh));
        EXPECT_TRUE(to.gaps_are_untouched());
    }
    // On the host, whatever the backend, and with the dimensions in another order.
    std::vector<double> plain(std::size_t{11} * 7 * 5);
    auto const turned = iso::view(plain.data(), iso::domain{k.range(-1, 4), i.range(-3, 8), j.range(2, 9)}, {1, 5, 55});
    iso::load(backend, file, iso::into(turned));
    odd.for_each([&](int x, int y, int z) { EXPECT_EQ(plain[z + 1 + 5 * (x + 3) + 55 * (y - 2)], seventh(x, y, z)); });
}

/// The bytes include NaNs with payloads, signalling ones, and NetCDF's own fill values.
template <class T>
void expect_same_bits(path const& file) {
    constexpr int count = 256;
    std::vector<unsigned char> given(count * sizeof(T)), found(given.size());
    for (std::size_t n = 0; n < given.size(); ++n) given[n] = n % 24 > 21 ? 0xff : n * n / 3 + n / 8;
    auto const memory = allocate(given.size());
    auto const data = view_of(reinterpret_cast<T*>(memory.get()), {0, count, 0, 1, 0, 1}, {1, 0, 0});
    transfer(memory.get(), given.data(), given.size());
    iso::save(backend, file, data);
    transfer(memory.get(), found.data(), found.size());
    iso::load(backend, file, iso::into(data));
    transfer(found.data(), memory.get(), found.size());
    EXPECT_EQ(found, given) << sizeof(T);
}

TEST_F(saved, every_type_keeps_its_bits) {
    [&]<class... T>(T...) { (expect_same_bits<T>(file), ...); }(0.0, 0.0F, std::int8_t{}, std::uint8_t{},
                                                                std::int16_t{}, std::uint16_t{}, 0, 0U, 0LL, 0UL);
}

TEST_F(saved, empty_fields_and_fields_without_dimensions_come_back) {
    auto const u = make(backend, cells, ramp);
    auto const point_of = [](auto& field) { return iso::sliced(iso::sliced(iso::sliced(field, i, 2), j, 1), k, 3); };
    auto const none = make(backend, {0, 4, 3, 3, 0, 2});
    iso::save(backend, file, iso::tuple(iso::view(none), point_of(u)));
    cube<double> empty;
    iso::load(backend, file, iso::into(iso::tuple(iso::view(empty), point_of(state.flow.u))));
    EXPECT_TRUE(holds(state.flow.u, {2, 3, 1, 2, 3, 4}, ramp));
}

}  // namespace tests::files::alone
