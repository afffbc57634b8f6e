// The tuned backend as a model uses it. Any candidate may win, so nothing here depends on which does.
#include <set>
#include <tuple>

#include "support/allocations.hpp"
#include "support/refusal.hpp"
#include "tuning/runs.hpp"

namespace tests::tuned_runs {

/// A plan's fingerprint, and a tile's columns and rows.
using sighting = std::tuple<std::uint64_t, int, int>;

/// A backend that notes each job's plan. One that does not run them compiles no kernels.
template <bool Runs>
struct watched : tuned_backend {
    using allocates_as = tuned_backend;
    std::vector<sighting>* seen;
};

}  // namespace tests::tuned_runs

template <bool Runs>
struct isotach::backend_traits<tests::tuned_runs::watched<Runs>> : backend_traits<tests::tuned_backend> {
    template <class Job>
    static void run(tests::tuned_runs::watched<Runs> const& executor, Job const& work) {
        constexpr std::uint64_t plan = detail::plan_for<tests::tuned_backend, Job>::fusion.fingerprint();
        executor.seen->emplace_back(plan, work.tile.columns, work.tile.rows);
        if constexpr (Runs) backend_traits<tests::tuned_backend>::run(executor, work);
    }
};

namespace tests::tuned_runs {

using tuned = with_tuned_runs;

std::uint64_t plan_with(auto... hints) {
    std::vector<sighting> seen;
    climber().step(iso::hinted(watched<false>{{}, &seen}, hints...));
    return std::get<0>(seen.at(0));
}

TEST_F(tuned, tries_every_distinct_plan_and_runs_the_one_in_the_file) {
    std::pair<char const*, std::uint64_t> const plans[] = {{"default", plan_with()},
                                                           {"windowed", plan_with(iso::windowed<>)},
                                                           {"inlined", plan_with(iso::inlined<>)},
                                                           {"stored", plan_with(iso::stored<>)}};
    ASSERT_NE(plans[2].second, plans[3].second);
    std::vector<sighting> seen;
    watched<true> const watching{{}, &seen};
    climber model;
    model.step(iso::tuned(watching, path));
    std::set<sighting> const tried(seen.begin(), seen.end());
    auto const won = entries().at(0);
    EXPECT_EQ(seen.back(), sighting(won.plan, won.tile[0], won.tile[1]));

    int steps = 1;
    for (auto const& [placement, plan] : plans) {
        int tiles = 0;
        for (auto const& [tried_plan, columns, rows] : tried) {
            if (tried_plan != plan) continue;
            ++tiles;
            // As an editor on Windows saves it.
            write(path, as_on_windows(with_winner({columns, rows}, placement, plan)));
            seen.clear();
            model.step(iso::tuned(watching, path));
            EXPECT_EQ(seen, std::vector{sighting(plan, columns, rows)}) << placement;
            EXPECT_TRUE(model.has_taken(++steps)) << placement << ' ' << columns << ' ' << rows;
        }
        EXPECT_EQ(tiles, 5) << placement;
    }
}

TEST_F(tuned, keeps_to_hints_round_it_and_gives_them_entries_of_their_own) {
    std::vector<sighting> seen;
    iso::tuned const backend(watched<false>{{}, &seen}, path);
    climber model;
    model.step(backend);
    seen.clear();
    model.step(iso::hinted(backend, iso::stored<>, iso::tile_size{64, 8}));
    EXPECT_EQ(std::set(seen.begin(), seen.end()), std::set{sighting(plan_with(iso::stored<>), 64, 8)});
    EXPECT_EQ(entries().size(), 2U);
}

TEST_F(tuned, updates_in_place_once_and_keeps_the_winner) {
    climber model;
    auto const backend = anew();
    model.step(backend);
    EXPECT_TRUE(model.has_taken(1));
    ASSERT_EQ(entries().size(), 1U);
    EXPECT_EQ(entries()[0].key.size, (std::vector<std::int64_t>{153, 39, 2}));
    std::string const text = text_of(path);
    EXPECT_NE(text.find(R"("name": "climb")"), std::string::npos) << text;

    model.step(anew());
    EXPECT_TRUE(model.has_taken(2));
    EXPECT_EQ(text_of(path), text);

    fs::remove(path);
    EXPECT_EQ(allocations_in([&] { model.step(iso::tuned(backend)); }), 0);
    EXPECT_TRUE(model.has_taken(3));
    EXPECT_FALSE(fs::exists(path));
}

// A change of this number loses users the entries that they have stored.
TEST_F(tuned, knows_a_program_by_the_same_number_with_every_compiler_and_release) {
    climber().step(anew());
    EXPECT_EQ(iso::detail::hexadecimal(entries().at(0).key.program), "110c7bf781518161");
}

TEST_F(tuned, has_an_entry_for_each_size_and_for_an_update_in_place) {
    auto const backend = anew();
    for (box const where :
         {box{0, 1, 0, 1, 0, 1}, box{0, 9, 0, 5, 0, 3}, box{7, 16, -5, 0, 1, 4}, box{0, 9, 0, 0, 0, 3}}) {
        climber model(where);
        model.step(backend);
        EXPECT_TRUE(model.has_taken(1)) << where;
    }
    EXPECT_EQ(entries().size(), 2U);

    box const where{0, 9, 0, 5, 0, 3};
    climber const model(where);
    auto out = make(backend, where.grown(1, 1));
    iso::run<climb>(backend, domain_of(where), iso::into(out), model.v, model.v);
    EXPECT_TRUE(holds(out, where, plus{ramp, 100}));
    EXPECT_EQ(entries().size(), 3U);
}

inline constexpr iso::stencil count_and_flip = [](auto count, auto flag) { return iso::tuple(count() + 1, !flag()); };

inline number odd(int x, int y, int z) { return (x + y + z) & 1; }
inline number even(int x, int y, int z) { return 1 - odd(x, y, z); }

TEST_F(tuned, restores_outputs_of_any_type_and_layout_on_their_own_domains) {
    box const all{-2, 19, 0, 7, 1, 4};
    box const part{1, 12, 2, 7, 2, 3};
    for (layout const& shape : foreign_layouts()) {
        for (box const counted : {part, box{}}) {
            foreign<int> const count(all, shape, ramp);
            foreign<bool> const flag(all, shape, odd);
            fs::remove(path);
            iso::run<count_and_flip>(anew(), domain_of(all),
                                     iso::into(iso::on(domain_of(counted), count.view), flag.view), count.view,
                                     flag.view);
            EXPECT_TRUE(elements_of(count.view).holds(counted, plus{ramp, 1}, 0, ramp)) << shape.name;
            EXPECT_TRUE(holds(flag.view, all, even)) << shape.name;
            EXPECT_TRUE(count.gaps_are_untouched() && flag.gaps_are_untouched()) << shape.name;
            EXPECT_EQ(entries().size(), 1U);
        }
    }
}

TEST_F(tuned, warns_of_a_damaged_or_stale_file_and_runs_on) {
    climber model;
    model.step(anew());
    std::string const good = text_of(path);
    std::pair<std::string, char const*> const files[] = {
        {good.substr(0, good.size() / 2), "ends too early"},
        {replaced(good, "\"version\": 1", "\"version\": 2"), "version 2"},
        {with_winner({}, "stored", 1), "is stale"}};
    int steps = 1;
    for (auto const& [text, cause] : files) {
        write(path, text);
        std::vector<sighting> seen;
        iso::tuned const backend(watched<true>{{}, &seen}, path);
        model.step(backend);
        model.step(backend);
        EXPECT_EQ(seen, std::vector(2, sighting(plan_with(), 0, 0)));
        EXPECT_TRUE(model.has_taken(steps += 2));
        EXPECT_TRUE(warned_once(path, cause));
        EXPECT_EQ(text_of(path), text);
    }
}

TEST_F(tuned, leaves_copies_and_refused_runs_out_of_the_file) {
    climber model;
    auto const backend = anew();
    auto twin = make(backend, model.where);
    iso::copy(backend, iso::into(twin), model.v);
    EXPECT_TRUE(holds(twin, model.where, ramp));
    model.where = model.where.grown(1, 0);
    EXPECT_TRUE(is_refused([&] { model.step(backend); }, {"input 2"}));
    EXPECT_TRUE(model.has_taken(0));
    EXPECT_FALSE(fs::exists(path));
}

TEST_F(tuned, needs_a_file_name) {
    auto const call = [] { return iso::tuned(tuned_backend{}, ""); };
    EXPECT_TRUE(is_refused(call, {previous_line(), "name of a file"}));
}

}  // namespace tests::tuned_runs
