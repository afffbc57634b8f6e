// Backends, hints, the tuner, the profiler and their files. Never edit this to follow a break; see README.md.
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <isotach/explain/explain.hpp>
#include <isotach/profile/profiler.hpp>
#include <isotach/tuning/tuned.hpp>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>

#include "release/model.hpp"

namespace release::tools {

using nlohmann::json;

inline std::filesystem::path const samples = ISOTACH_TESTS_FOLDER;

inline json read(std::filesystem::path const& file) {
    std::string const text = (std::ostringstream() << std::ifstream(file).rdbuf()).str();
    return json::parse(text);
}

struct release_files : testing::Test {
    release_files() { std::filesystem::create_directory(folder); }
    ~release_files() override { std::filesystem::remove_all(folder); }

    std::filesystem::path const folder = testing::TempDir() + "isotach_release_" + std::to_string(getpid());
};

inline std::string remarks;
inline void note(std::string_view remark) { remarks += remark; }

TEST(release, choosing_a_backend) {
    auto const name = [](auto backend) -> std::string { return iso::backend_name(backend); };
    EXPECT_EQ(iso::with_backend("openmp", name), "openmp");
    setenv("ISOTACH_BACKEND", "naive", 1);
    EXPECT_EQ(iso::with_backend(name), "naive");
    unsetenv("ISOTACH_BACKEND");

    iso::openmp const threaded{3};
    EXPECT_EQ(threaded.threads(), 3);
    EXPECT_EQ(iso::checked(threaded).inner().threads(), 3);
    threaded.wait();
}

TEST(release, checking) {
    numbers in{1, 2, NAN, 4}, out(4);
    auto const step = [&](iso::checked<iso::naive> backend) {
        iso::run<same>(backend, four, iso::into(line(out)), line(in));
    };
    EXPECT_THROW(step(iso::checked(serial).stopping_at_nan()), iso::error);
    setenv("ISOTACH_STOP_AT_NAN", "1", 1);
    EXPECT_THROW(iso::with_backend<iso::checked<iso::naive>>("checked", step), iso::error);
    unsetenv("ISOTACH_STOP_AT_NAN");
    step({});
    EXPECT_EQ(out[3], 4);
}

inline constexpr auto twice = [](auto u) { return difference(iso::stage("inner", difference(u))); };

TEST(release, looking) {
    numbers in{0, 0, 1, 2, 4, 8, 0, 0}, out(4), seen(4);
    iso::run<twice>(iso::checked(serial).probing("inner", line(seen)), four, iso::into(line(out)), line(in, -2));
    EXPECT_EQ(line(seen).at(2), 6);
    EXPECT_NE((testing::Message() << line(seen) << four).GetString().find("-4"), std::string::npos);
}

TEST(release, hints) {
    numbers in(8), out(4);
    auto const backend = iso::hinted(iso::openmp{}, iso::inlined<>, iso::windowed<0>, iso::stored<"inner">,
                                     iso::tile_size{.columns = 64, .rows = 2});
    iso::explanation const plan = iso::explain<twice>(backend, four, iso::into(line(out)), line(in, -2));
    EXPECT_NE(plan.text().find("stored"), std::string::npos);
    EXPECT_NE(plan.graphviz().find("inner"), std::string::npos);
    EXPECT_EQ((std::ostringstream() << plan).str(), plan.text());
}

TEST(release, explaining_passes_and_a_gpus_plan) {
    numbers in(8), out(4);
    EXPECT_NE(iso::explain_passes<twice>(serial, four, iso::into(line(out)), line(in, -2)).find("subtract"),
              std::string::npos);
    EXPECT_NE(iso::explain<twice>(iso::gpu_model{}, four, iso::into(line(out)), line(in, -2)).text().find("inlined"),
              std::string::npos);
}

struct fusing : iso::naive {};

}  // namespace release::tools

template <>
struct isotach::backend_traits<release::tools::fusing> : isotach::cpu_traits<release::tools::fusing> {
    static int threads(release::tools::fusing const&) { return 2; }
    static void in_parallel(release::tools::fusing const&, int threads, isotach::thread_task const& task) {
        for (int n = threads - 1; n >= 0; --n) task(n, threads);
    }
};

namespace release::tools {

TEST(release, a_backend_that_fuses_on_adapted_fields) {
    numbers in{0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121}, out(4);
    using iso::dims::j, iso::dims::k;
    auto const row = iso::sliced(iso::blocked(iso::renamed(line(in), i, j), j, 6, k), k, 1);
    iso::run<difference>(fusing{}, four, iso::into(line(out)), iso::stepped(iso::renamed(row, j, i), i, 1, 1));
    EXPECT_EQ(out, (numbers{28, 32, 36, 40}));
}

TEST_F(release_files, a_tuning_file_of_version_1_opens_and_keeps_its_entries) {
    std::filesystem::copy(samples / "tuning/version_1.json", folder / "plans.json");
    iso::set_logger(note);
    numbers in{1, 2, 4, 8, 16, 32}, out(4);
    iso::run<difference>(iso::tuned(iso::openmp{1}, folder / "plans.json"), four, iso::into(line(out)), line(in, -1));
    EXPECT_EQ(out, (numbers{3, 6, 12, 24}));
    EXPECT_EQ(remarks, "");
    json const before = read(samples / "tuning/version_1.json")["entries"];
    json const after = read(folder / "plans.json")["entries"];
    EXPECT_EQ(after.size(), before.size() + 1);
    for (json const& entry : before) EXPECT_EQ(std::count(after.begin(), after.end(), entry), 1) << entry.dump();

    std::ofstream(folder / "cut.json") << "{";
    iso::run<difference>(iso::tuned(iso::openmp{1}, folder / "cut.json"), four, iso::into(line(out)), line(in, -1));
    iso::set_logger(nullptr);
    EXPECT_NE(remarks.find("cut.json"), std::string::npos);
}

TEST_F(release_files, a_trace_has_the_members_of_version_1) {
    numbers in{1, 2, 4, 8}, out(4);
    static_assert(std::is_constructible_v<iso::profiler, iso::openmp, iso::profile_options>);
    iso::profiler const profiler(iso::profile_options{.host_limit = 1e9, .device_limit = 1e12, .most_traced_calls = 1});
    for (int n = 0; n < 3; ++n) iso::run<same>(serial, four, iso::into(line(out)), line(in));

    iso::profile_row const row = profiler.rows().at(0);
    EXPECT_EQ(row.program + " " + row.operation, "release::same run");
    EXPECT_TRUE(!row.on_device && row.calls == 3 && row.bytes == 192 && row.bytes_to_device + row.bytes_to_host == 0);
    EXPECT_DOUBLE_EQ(row.bandwidth.value_or(0), 192 / row.seconds);
    EXPECT_DOUBLE_EQ(row.share_of_limit.value_or(0), 192 / row.seconds / 1e9);
    EXPECT_NE(profiler.table().find("release::same"), std::string::npos);

    profiler.write_trace(folder / "trace.json");
    json const found = read(folder / "trace.json").flatten();
    json const sample = read(samples / "release/trace_version_1.json").flatten();
    for (auto const& [path, value] : sample.items()) {
        ASSERT_TRUE(found.contains(path)) << path;
        bool varies = false;
        for (char const* end : {"/pid", "/tid", "/ts", "/dur", "/site", "/args/name"}) varies |= path.ends_with(end);
        EXPECT_TRUE(varies ? found[path].type() == value.type() : found[path] == value) << path;
    }
}

}  // namespace release::tools
