// The parts of the profiler that are the same for every backend: names, the table, the trace's file, NVTX and refusals.
#include <functional>
#include <limits>
#include <optional>

#include "profile/reading.hpp"

namespace tests::profiles {

/// Calls a function in the middle of each operation.
struct interrupted : iso::naive {
    std::function<void()> interruption;

    void wait() const { interruption(); }
};

/// Stands for an operation, with any text that a compiler could give.
inline void observe(char const* spelling, char const* file) {
    iso::detail::observation seen;
    seen.begin({iso::detail::call_kind::run, spelling, {file, 7}});
}

TEST(profile_names, come_from_each_compilers_spelling) {
    auto const name = [](std::string const& argument) { return iso::detail::program_name("f() [" + argument + "]"); };
    EXPECT_EQ(iso::detail::program_name(""), "");
    EXPECT_EQ(iso::detail::program_name("unknown"), "unknown");
    EXPECT_EQ(name("with const auto& Program = a::{anonymous}::b"), "a::b");
    EXPECT_EQ(name("Program = (anonymous namespace)::b"), "b");
    EXPECT_EQ(name("with const auto& Program = a::_GLOBAL__N__21a6ce0e_5_n_cu_main::b"), "a::b");
    EXPECT_EQ(name("with const auto& Program = flux<isotach::detail::dim<'i'>()>"), "flux<dim<'i'>()>");
    EXPECT_EQ(name("with const auto& Program = without_names<a::b<3> >::program"), "a::b<3>");
    EXPECT_EQ(name("Program = isotach::detail::without_names<a::detail::b>::program"), "a::detail::b");
    EXPECT_EQ(name("Program = my_isotach::b"), "my_isotach::b");
}

TEST(profile_table, shows_each_figure_or_a_dash) {
    std::vector<iso::profile_row> const rows{{"diffusion", "run", true, 4, 2e-3, 8'000'000, 0, 0, 4e9, 0.8},
                                             {"", "copy to host", true, 1, 1e-3, 640, 0, 640, 64e4}};
    EXPECT_EQ(iso::detail::format_table(rows, {{}, 5e9}),
              "program    operation       on         calls  total ms   mean us      GB/s   % limit  B to device    B "
              "to host\n"
              "diffusion  run             device         4     2.000     500.0       4.0      80.0            0        "
              "    0\n"
              "-          copy to host    device         1     1.000    1000.0       0.0         -            0        "
              "  640\n"
              "The device's limit is 5.0 GB/s.\n");
    iso::profiler const profiler(iso::naive{}, {.host_limit = 3e9});
    EXPECT_TRUE(profiler.table().ends_with("B to host\nThe host's limit is 3.0 GB/s.\n")) << profiler.table();
}

TEST(profile_trace, keeps_any_name_as_text) {
    iso::profiler const profiler;
    EXPECT_TRUE(tracks_of(profiler).empty());
    observe("f() [Program = a<'\"', '\\\\'>\n</script>]", "caf\xe9 \"1\".cpp");
    slice const only = tracks_of(profiler).at("thread 1").at(0);
    EXPECT_EQ(only.name, "a<'\"', '\\\\'>\n</script>");
    EXPECT_EQ(only.site, "caf\xef\xbf\xbd \"1\".cpp:7");
}

TEST(profile_trace, stops_at_its_limit_while_the_totals_go_on) {
    iso::profiler const profiler({.most_traced_calls = 3});
    for (int n = 0; n < 10; ++n) observe("step", "model.cpp");
    EXPECT_EQ(row_of(profiler, "step").calls, 10);
    EXPECT_EQ(tracks_of(profiler).at("thread 1").size(), 3U);
    EXPECT_EQ(trace_of(profiler).at("otherData").at("untraced_calls").get<int>(), 7);
}

TEST(profiler, refuses_bad_limits_a_second_profiler_and_an_unwritable_trace) {
    for (double const limit : {0.0, -1.0, std::nan(""), std::numeric_limits<double>::infinity()}) {
        EXPECT_TRUE(is_refused([&] { iso::profiler const made({.host_limit = limit}); }, {"host_limit"}));
        EXPECT_TRUE(is_refused([&] { iso::profiler const made({.device_limit = limit}); }, {"device_limit"}));
    }
    iso::profiler const profiler;
    auto const second = [] { iso::profiler const made; };
    EXPECT_TRUE(is_refused(second, {previous_line(), "one profiler at a time"}));
    EXPECT_TRUE(is_refused([] { iso::profiler const made(iso::openmp{}); }, {"one profiler at a time"}));
    observe("step", "model.cpp");
    EXPECT_EQ(profiler.rows().size(), 1U);
    std::string const path = testing::TempDir() + "isotach_no_such_folder/trace.json";
    EXPECT_TRUE(is_refused([&] { profiler.write_trace(path); }, {path, "No such file"}));
}

TEST(profiler, leaves_out_a_call_that_throws_and_may_end_during_one) {
    auto u = make(iso::naive{}, cells, ramp);
    auto profiler = std::make_unique<iso::profiler>();
    EXPECT_THROW(add_one(interrupted{{}, [] { throw std::range_error("stop"); }}, u), std::range_error);
    EXPECT_TRUE(profiler->rows().empty());
    auto const replace = [&] {
        profiler.reset();
        profiler = std::make_unique<iso::profiler>();
    };
    add_one(interrupted{{}, replace}, u);
    EXPECT_TRUE(profiler->rows().empty());
}

TEST(profiler, counts_prefixes_constant_fills_and_checked_calls) {
    iso::naive const backend;
    auto u = make(backend, cells.grown(1, 0), ramp);
    auto v = make(backend, cells, ramp);
    iso::profiler const profiler;
    iso::inclusive_prefix<identity>(backend, domain_of(cells), k, iso::into(v), iso::op::sum, u);
    iso::fill_halo(backend, domain_of(cells), iso::into(u), iso::constant(i, 1.0));
    add_one(iso::checked<iso::naive>{}, v);
    EXPECT_EQ(row_of(profiler, "tests::identity", "prefix").bytes, 2 * field_bytes);
    EXPECT_EQ(row_of(profiler, "", "fill_halo").bytes, 8 * 2 * 6 * 4);
    EXPECT_EQ(row_of(profiler, "tests::increment").calls, 1);
}

#if __has_include(<nvtx3/nvToolsExt.h>)
inline thread_local std::string ranges;

inline int push_range(char const* name) { return int(ranges.append(name).append("(").size()); }
inline int pop_range() { return int(ranges.append(")").size()); }

/// Attaches to NVTX as a tool does.
inline int attach_tool(NvtxGetExportTableFunc_t export_table) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    static_cast<NvtxExportTableCallbacks const*>(export_table(NVTX_ETID_CALLBACKS))
        ->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
    *table[NVTX_CBID_CORE_RangePushA] = reinterpret_cast<NvtxFunctionPointer>(push_range);
    *table[NVTX_CBID_CORE_RangePop] = reinterpret_cast<NvtxFunctionPointer>(pop_range);
    return 1;
}

inline bool const has_tool = (InitializeInjectionNvtx2_fnptr = attach_tool) != nullptr;

TEST(profiler, encloses_each_call_in_an_nvtx_range) {
    auto u = make(iso::naive{}, cells, ramp);
    ranges.clear();
    add_one(interrupted{{}, [] { ranges += "off "; }}, u);
    iso::profiler const profiler;
    add_one(interrupted{{}, [] { ranges += "work"; }}, u);
    EXPECT_THROW(add_one(interrupted{{}, [] { throw std::range_error("stop"); }}, u), std::range_error);
    EXPECT_EQ(ranges, "off tests::increment(work)tests::increment()");
}
#endif

}  // namespace tests::profiles
