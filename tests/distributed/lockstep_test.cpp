// Ranks in different calls are refused on all, and do not hang.
#include <functional>
#include <vector>

#include "teams.hpp"

namespace tests::ranks::in_step {

iso::naive const backend;

inline constexpr iso::stencil itself = [](auto u) { return u(); };
inline constexpr iso::stencil negated = [](auto u) { return -u(); };
inline constexpr iso::stencil behind = [](auto u) { return u(i - 1); };

inline number one(int, int, int) { return 1; }

template <auto const& Program>
double total(auto const& cells, auto const& op, auto& u) {
    return iso::reduce<Program>(backend, cells, op, u);
}

TEST(lockstep, different_calls_are_refused_and_later_ones_work) {
    on_ranks(3, [](MPI_Comm comm) {
        auto const cells = iso::decompose(comm, domain_of({0, 6, 0, 1, 0, 1}), iso::split(i), iso::periodic(i));
        auto u = make(backend, box_of(cells.grown(1, i)), one);
        auto all = make(backend, box_of(cells.whole()));
        std::vector<std::function<void()>> const calls{
            [&] { EXPECT_EQ(total<itself>(cells, iso::op::sum, u), 6); },
            [&] { EXPECT_EQ(total<itself>(cells, iso::op::max, u), 1); },
            [&] { EXPECT_EQ(total<negated>(cells, iso::op::sum, u), -6); },
            [&] { EXPECT_EQ(iso::reduce<itself>(backend, cells, iso::op::sum, u), 6); },
            [&] { iso::fill_halo(backend, cells, iso::into(u), iso::periodic(i)); },
            [&] { iso::gather(backend, cells, iso::into(all), u); },
            [&] { iso::scatter(backend, cells, iso::into(u), all); },
            [&] { iso::check_halos(backend, cells, u); },
            [&] { iso::halo_exchange const halos(backend, cells, iso::into(u)); }};
        // The odd rank's call is new in the first round, and known in the second.
        for (int round = 0; round < 2; ++round)
            for (std::size_t n = 1; n < calls.size(); ++n) {
                EXPECT_TRUE(
                    is_refused(calls[cells.rank() == 1 ? n : n - 1], {"lockstep_test.cpp:", "in different calls"}));
                calls[n]();
            }
    });
}

/// Those that are no neighbours of the odd rank run on for some steps before they have to wait.
TEST(lockstep, a_new_call_reaches_ranks_that_only_wait_for_messages) {
    for (int const rows : {1, 20000})
        on_ranks(5, [&](MPI_Comm comm) {
            auto const cells = iso::decompose(comm, domain_of({0, 10, 0, rows, 0, 1}), iso::split(i), iso::periodic(i));
            auto u = make(backend, box_of(cells.grown(1, i)), one);
            auto out = make(backend, box_of(cells.part()));
            EXPECT_TRUE(is_refused(
                [&] {
                    for (int step = 0; step < 20; ++step) {
                        if (step == 3 && cells.rank() == 2) total<itself>(cells, iso::op::sum, u);
                        iso::run<behind>(backend, cells, iso::into(out), u);
                    }
                },
                {"in different calls"}));
            EXPECT_TRUE(is_refused([&] { total<itself>(cells, iso::op::sum, u); }, {"make a new one"}));
        });
}

TEST(lockstep, known_runs_do_not_take_each_others_messages) {
    on_ranks(2, [](MPI_Comm comm) {
        auto const cells = iso::decompose(comm, domain_of({0, 4, 0, 1, 0, 1}), iso::split(i), iso::periodic(i));
        auto u = make(backend, box_of(cells.grown(1, i)), one);
        auto v = make(backend, box_of(u.bounds()), one);
        std::function<void()> const calls[] = {
            [&] { iso::run<behind>(backend, cells, iso::into(v), u); },  // They differ in their lines.
            [&] { iso::run<behind>(backend, cells, iso::into(u), v); }};
        for (auto const& call : calls) call();
        EXPECT_TRUE(is_refused(calls[cells.rank()], {"in different calls"}));
    });
}

}  // namespace tests::ranks::in_step
