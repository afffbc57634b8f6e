// The tuner and its trials, on made-up plans and winners.
#include <isotach/tuning/cpu_target.hpp>
#include <isotach/tuning/program_key.hpp>
#include <isotach/tuning/trials.hpp>
#include <isotach/tuning/tuner.hpp>

#include "support/refusal.hpp"
#include "tuning/files.hpp"

namespace tests::tuners {

using namespace isotach::detail;
using isotach::tile_size;

inline constexpr tile_size tiles[] = {{64, 0}, {256, 32}};

/// Its placement, columns and rows.
using choice = std::array<int, 3>;
choice plain(tuning_choice const& given) { return {int(given.placement), given.tile.columns, given.tile.rows}; }

struct tuning : with_tuning_file {
    run_key key{0x0123456789abcdef, 16, {512, 384, 80}, {5, 6, 5, 7}};
    run_description run{"diffusion", "a device", tiles, [](tile_size tile) { return tile.rows < 100; }};
    std::vector<choice> tried;

    choice settle(tuner& shared, std::size_t winner = 0) {
        tried.clear();
        return plain(shared.settle(key, run, [&](std::vector<tuning_choice> const& candidates) {
            for (tuning_choice const& each : candidates) tried.push_back(plain(each));
            return trial_result{winner, 1, 2};
        }));
    }

    choice settle_anew(std::size_t winner = 0) {
        tuner shared(path);
        return settle(shared, winner);
    }
};

TEST_F(tuning, tries_each_distinct_plan_at_each_tile_and_keeps_the_winner) {
    EXPECT_EQ(settle_anew(8), (choice{3, 256, 32}));
    std::vector<choice> expected;
    for (int const placement : {0, 1, 3})
        expected.insert(expected.end(), {{placement, 0, 0}, {placement, 64, 0}, {placement, 256, 32}});
    EXPECT_EQ(tried, expected);
    EXPECT_EQ(entries(),
              (std::vector<tuning_entry>{{{key.program, "a device", {512, 384, 80}}, "stored", {256, 32}, 7}}));
    EXPECT_EQ(settle_anew(), (choice{3, 256, 32}));
    EXPECT_TRUE(tried.empty());
}

TEST_F(tuning, takes_its_plan_from_version_1) {
    write(path, text_of(ISOTACH_TUNING_SAMPLE));
    run.device = "AMD EPYC 7R13 Processor, fma3+avx2, 16 threads";
    key.plans[1] = 0xf00dfeed00c0ffee;
    EXPECT_EQ(settle_anew(), (choice{1, 256, 32}));
    // Only the first of equal plans is compiled.
    key.plans[0] = key.plans[1];
    EXPECT_EQ(settle_anew(), (choice{0, 256, 32}));
    EXPECT_TRUE(tried.empty());
}

TEST_F(tuning, gives_a_stale_entry_the_default_plan) {
    settle_anew(5);
    std::string const good = text_of(path);
    for (std::string const& text : {replaced(good, "0000000000000006", "0000000000000007"),
                                    replaced(good, "windowed", "skewed"), replaced(good, " 32\n", " 320\n")}) {
        write(path, text);
        EXPECT_EQ(settle_anew(), choice{});
        EXPECT_TRUE(warned_once(path, "is stale: the plan that won for diffusion (0123456789abcdef)"));
        EXPECT_TRUE(tried.empty());
        EXPECT_EQ(text_of(path), text);
    }
}

TEST_F(tuning, remembers_a_winner_that_it_cannot_store) {
    tuner shared(folder + "/missing/plans.json");
    EXPECT_EQ(settle(shared, 4), (choice{1, 64, 0}));
    EXPECT_EQ(settle(shared), (choice{1, 64, 0}));
    EXPECT_TRUE(warned_once("missing/plans.json", "is not updated"));
}

TEST_F(tuning, stores_nothing_if_the_trials_lack_memory) {
    tuner shared(path);
    EXPECT_EQ(plain(shared.settle(key, run, [](auto const&) -> trial_result { throw isotach::out_of_memory("full"); })),
              choice{});
    EXPECT_TRUE(warned_once("diffusion is not tuned", "full"));
    EXPECT_TRUE(shared.remembered(key));
    EXPECT_FALSE(fs::exists(path));
}

TEST_F(tuning, leaves_the_trials_of_a_captured_run_for_later) {
    tuner shared(path);
    for (int n = 0; n < 2; ++n) EXPECT_EQ(plain(shared.settle_for_capture(key, run)), choice{});
    EXPECT_TRUE(warned_once(path, "before the capture"));
    EXPECT_EQ(settle(shared, 4), (choice{1, 64, 0}));
    EXPECT_EQ(plain(tuner(path).settle_for_capture(key, run)), (choice{1, 64, 0}));
}

/// An update in place whose candidate `refused` fails half way.
struct update {
    std::size_t refused;
    int value = 0, most = 0;

    trial_result hold() {
        auto const run = [&](std::size_t candidate) {
            most = std::max(most, ++value);
            if (candidate == refused) throw isotach::error("cannot launch");
        };
        return trial_steps{run, [] {}, [&] { value = 0; }}.hold(2);
    }
};

TEST(trials, start_from_the_same_values_and_pass_over_a_refused_candidate) {
    update steps{1};
    EXPECT_EQ(steps.hold().winner, 0U);
    EXPECT_EQ(steps.most, 1);
    EXPECT_EQ(steps.value, 0);
}

TEST(trials, restore_the_outputs_if_the_default_is_refused) {
    update steps{0};
    EXPECT_TRUE(is_refused([&] { steps.hold(); }, {"cannot launch"}));
    EXPECT_EQ(steps.value, 0);
}

TEST(program_name, lacks_scopes_and_template_arguments) {
    EXPECT_EQ(program_in("f() [Program = step_2]"), "step_2");
    EXPECT_EQ(program_in("f() [with const auto& Program = {anonymous}::a<b>::step<c::d<4> >]"), "step");
    EXPECT_EQ(program_in("f() [Program = isotach::detail::without_names<a::step>::program]"), "step");
}

TEST(cpu_model, comes_from_the_first_processor) {
    EXPECT_EQ(cpu_model_in("processor\t: 0\nmodel\t: 1\nmodel name\t: A: b  \n\nmodel name\t: C\n"), "A: b");
    EXPECT_EQ(cpu_model_in("processor\t: 0\nCPU part\t: 0xd4f"), "0xd4f");
    EXPECT_EQ(cpu_model_in("processor\t: 0\nmodel name\t: \n"), "unknown CPU");
}

}  // namespace tests::tuners
