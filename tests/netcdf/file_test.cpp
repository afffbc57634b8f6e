// Names, paths, failures and refusals. test_xarray.py runs the disabled tests, on files that it reads and writes.
#include <sys/resource.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "netcdf/model.hpp"

namespace tests::files::alone {

TEST_F(saved, a_lone_field_takes_its_namesake_or_the_only_member) {
    auto tracer = make(backend, cells, sentinel, "tracers[1]");
    iso::load(backend, file, iso::into(tracer));
    EXPECT_TRUE(holds(tracer, cells, seventh));
    for (std::string const& name : std::vector<std::string>{"", "i", "a/b", "%s%n", " u", "u ", "\xff\n",
                                                            "_NCProperties", "CLASS", std::string(300, 'u')}) {
        iso::save(backend, file, make(backend, cells, ramp, name.c_str()));
        auto other = make(backend, cells, sentinel, "next");
        iso::load(backend, file, iso::into(other));
        EXPECT_TRUE(holds(other, cells, ramp)) << name;
    }
}

TEST_F(saved, a_path_is_only_a_path) {
    create_directories(home.where / "file:");
    path const before = std::filesystem::current_path();
    current_path(home.where);
    for (char const* const name : {"file://x#mode=nczarr,file", "[log]100%s θ?.nc"}) {
        iso::save(backend, name, model_of(true));
        EXPECT_TRUE(is_regular_file(home.where / name));
        iso::load(backend, name, iso::into(state));
    }
    current_path(before);
    EXPECT_TRUE(is_refused([&] { iso::save(backend, "", state); }, {"no path"}));
    EXPECT_TRUE(is_refused([&] { iso::save(backend, home.where / "a\\b", state); }, {"backslash"}));
}

TEST_F(saved, a_save_follows_a_link_and_keeps_permissions) {
    create_symlink(file, home.where / "latest.nc");
    permissions(file, std::filesystem::perms(0640));
    iso::save(backend, home.where / "latest.nc", state);
    EXPECT_TRUE(is_symlink(home.where / "latest.nc"));
    EXPECT_EQ(status(file).permissions(), std::filesystem::perms(0640));
    model again = model_of(true);
    iso::load(backend, file, iso::into(again));
    expect_model(again, false);
}

TEST_F(saved, a_failed_save_leaves_the_old_file_and_no_other) {
    std::string const old = bytes_of(file);
    state.tracers.push_back(make(backend, {0, 100, 0, 100, 0, 20}));
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    for (rlim_t const bytes : {100, 1'000'000}) {
        rlimit const low{bytes, limit.rlim_max};
        setrlimit(RLIMIT_FSIZE, &low);
        auto const outcome =
            is_refused([&] { iso::save(backend, file, state); }, {"cannot save", "state.nc", "no room"});
        setrlimit(RLIMIT_FSIZE, &limit);
        EXPECT_TRUE(outcome);
    }
    EXPECT_TRUE(is_refused([&] { iso::save(backend, file, view_of<double>(nullptr, cells, {1, 5, 20})); }, {"null"}));
    EXPECT_TRUE(is_refused([&] { iso::save(backend, home.where, state); }, {"not a plain file"}));
    EXPECT_TRUE(is_refused([&] { iso::save(backend, home.where / "no/u.nc", state); }, {"in its folder", "No such"}));
    EXPECT_TRUE(bytes_of(file) == old);
    EXPECT_EQ(home.size(), 1);
}

TEST_F(saved, a_missing_cut_or_foreign_file_is_refused) {
    std::string const whole = bytes_of(file);
    for (std::size_t const size :
         {std::size_t{3}, std::size_t{63}, std::size_t{64}, whole.size() / 2, whole.size() - 1}) {
        write_bytes(file, whole.substr(0, size));
        expect_refusal({"state.nc", "has been cut", "only " + std::to_string(size)});
    }
    write_bytes(file, "");
    expect_refusal({"it is empty"});
    write_bytes(file, "u,v\n1,2\n");
    expect_refusal({"not a NetCDF file"});
    write_bytes(file, whole.substr(0, 64) + std::string(whole.size(), '\0'));
    expect_refusal({"damaged"});
    remove(file);
    auto const load = [&] { iso::load(backend, file, iso::into(state)); };
    EXPECT_TRUE(is_refused(load, {previous_line(), "cannot load", "No such file"}));
    expect_model(state, false);
}

TEST_F(saved, a_damaged_value_is_found_before_any_member_changes) {
    std::string bytes = bytes_of(file);
    double const row[] = {double(ramp(0, 0, 2)), double(ramp(1, 0, 2))};
    bytes.at(bytes.find(reinterpret_cast<char const*>(row), 0, sizeof row)) ^= 1;
    write_bytes(file, bytes);
    expect_refusal({"the values of \"tracers[0]\" are damaged"});

    iso::save(backend, file, model_of(true));
    bytes = bytes_of(file);
    double const number = 0.1;
    bytes.at(bytes.find(reinterpret_cast<char const*>(&number), 0, sizeof number)) ^= 1;
    write_bytes(file, bytes);
    expect_refusal({"damaged"});
}

TEST_F(saved, members_that_do_not_match_are_refused) {
    state.tracers.push_back(make(backend, cells));
    expect_refusal({"no member \"tracers[2]\"", R"(it has "flow.u", "flow.v", "tracers[0]")"});
    state.tracers.clear();
    expect_refusal({"its list \"tracers\" has 2 items", "has 0"});
    state = model_of(false);
    state.land = make<bool>(backend, {0, 5, -1, 3, 1, 4});
    expect_refusal({"\"land\" has other bounds: [-2, 2) along j", "has [-1, 3)"});
    state.land = {};
    expect_refusal({"\"land\" has other bounds", "no indices"});

    auto const refuses = [&](auto&& field, std::vector<std::string> const& words) {
        EXPECT_TRUE(is_refused([&] { iso::load(backend, file, iso::into(field)); }, words));
    };
    refuses(make<float>(backend, cells, sentinel, "tracers[0]"), {"holds double", "holds float"});
    refuses(make<std::int8_t>(backend, cells, sentinel, "land"), {"holds bool", "holds int8"});
    refuses(make(backend, cells, sentinel, "k"), {"has the dimensions ()", "has (i, j, k)"});
    refuses(make(backend, cells, sentinel, "i"), {"no member \"i\""});
    refuses(view_of(state.flow.u.origin(), cells, {1, 0, 5}), {"needs an element of its own"});
    refuses(std::array{iso::view(state.flow.u), iso::view(state.flow.u)}, {"need separate elements"});
}

TEST(DISABLED_outside, saves) { iso::save(backend, std::getenv("STATE_FILE"), model_of(true)); }

TEST(DISABLED_outside, loads) {
    model state = model_of(false);
    try {
        iso::load(backend, std::getenv("STATE_FILE"), iso::into(state));
        expect_model(state, true);
    } catch (iso::error const& refusal) {
        std::printf("%s\n", refusal.what());
        expect_model(state, false);
    }
}

}  // namespace tests::files::alone
