// Choosing a backend by name, from the environment, and automatically.
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::selection {

#ifdef __CUDACC__
constexpr bool has_cuda = true;
#else
constexpr bool has_cuda = false;
#endif

constexpr auto own_name = [](auto const& backend) { return std::string(iso::backend_name(backend)); };

struct with_backend : testing::Test {
    void SetUp() override { TearDown(); }
    void TearDown() override {
        unsetenv("ISOTACH_BACKEND");
        unsetenv("ISOTACH_STOP_AT_NAN");
        iso::set_logger(nullptr);
    }
};

TEST_F(with_backend, takes_a_name_before_the_environment) {
    setenv("ISOTACH_BACKEND", "naive", 1);
    EXPECT_EQ(iso::with_backend(own_name), "naive");
    EXPECT_EQ(iso::with_backend("", own_name), "naive");
    for (char const* name :
         {"naive", "openmp", "checked", has_cuda ? "cuda" : "naive", has_cuda ? "checked-cuda" : "naive"})
        EXPECT_EQ(iso::with_backend(name, own_name), name);
}

TEST_F(with_backend, says_once_why_auto_passed_one_over) {
    static std::vector<std::string> said;
    iso::set_logger([](std::string_view line) { said.emplace_back(line); });
    EXPECT_EQ(iso::with_backend(own_name), has_cuda ? "cuda" : "openmp");
    EXPECT_EQ(iso::with_backend("auto", own_name), has_cuda ? "cuda" : "openmp");
    EXPECT_EQ(said, std::vector<std::string>(has_cuda ? 0 : 1, "cuda: not compiled with nvcc; using openmp"));
}

TEST_F(with_backend, never_falls_back_from_a_name) {
    EXPECT_TRUE(is_refused([] { iso::with_backend("opnmp", own_name); },
                           {"with_backend_test.cpp", "\"opnmp\"", "auto, cuda, checked-cuda, openmp, naive, checked"}));
    setenv("ISOTACH_BACKEND", "%s gpu", 1);
    EXPECT_TRUE(is_refused([] { iso::with_backend(own_name); }, {"\"%s gpu\" in ISOTACH_BACKEND", "naive"}));
    if (!has_cuda) {
        EXPECT_TRUE(is_refused([] { iso::with_backend("cuda", own_name); }, {"\"cuda\" cannot run", "nvcc"}));
    }
}

TEST_F(with_backend, keeps_to_the_listed_backends) {
    EXPECT_EQ((iso::with_backend<iso::naive, iso::openmp>(own_name)), "naive");
    EXPECT_EQ(iso::with_backend<iso::checked<iso::naive>>(own_name), "checked");
    EXPECT_TRUE(is_refused([] { iso::with_backend<iso::naive>("openmp", own_name); }, {"are auto, naive"}));
}

TEST_F(with_backend, checks_an_unchanged_model_from_the_environment) {
    box const row{0, 5, 0, 1, 0, 1};
    auto const model = [&](auto const& backend) {
        auto u = make(backend, row, [](int, int, int) { return 1e200; });
        iso::run<product>(backend, domain_of(row), iso::into(u), u, u);
        backend.wait();
    };
    auto const run = [&] { iso::with_backend<iso::checked<tuned_backend>>(model); };
    setenv("ISOTACH_BACKEND", has_cuda ? "checked-cuda" : "checked", 1);
    EXPECT_NO_THROW(run());
    setenv("ISOTACH_STOP_AT_NAN", "1", 1);
    EXPECT_TRUE(is_refused(run, {"stage 0", "makes an infinity"}));
    setenv("ISOTACH_STOP_AT_NAN", "yes", 1);
    EXPECT_TRUE(is_refused(run, {"ISOTACH_STOP_AT_NAN", "\"yes\""}));
}

}  // namespace tests::selection
