// A fill on a decomposition leaves the halos right for any reader, and the run after it sends only what has changed.
#include <algorithm>
#include <utility>

#include "teams.hpp"

namespace tests::ranks::filling {

tuned_backend const backend;

inline constexpr iso::stencil corners = [](auto u, auto v) { return u(i - 1, j + 1) + 2 * v(i + 1, j - 1); };

/// Periodic along i, and with no gradient across the edges along j.
inline formula channel(box whole, formula const& value) {
    return [=](int x, int y, int z) {
        return value(wrapped(x, whole.x0, whole.x1), std::clamp(y, whole.y0, whole.y1 - 1), z);
    };
}

TEST(distributed_fill, leaves_every_point_of_the_halos_right) {
    for (auto const& [count, whole] :
         {std::pair{1, box{0, 6, 0, 5, 0, 2}}, {4, {0, 6, 0, 5, 0, 2}}, {7, {0, 2, 0, 2, 0, 1}}})
        on_ranks(count, [&, whole = whole](MPI_Comm comm) {
            auto const cells = iso::decompose(comm, domain_of(whole), iso::split(i), iso::split(j), iso::periodic(i));
            box const part = box_of(cells.part());
            // From one line, with sizes that only the last ranks can tell apart.
            for (auto const& [width, more] : {std::pair{1, 0}, std::pair{2, 0}, std::pair{1, 1}, std::pair{1, 0}}) {
                box bounds = box_of(cells.grown(width, i, j));
                if (part.x1 == whole.x1) bounds.x1 += more;
                auto u = make(backend, bounds, only_in(part, ramp));
                iso::fill_halo(backend, cells, iso::into(u), iso::periodic(i), iso::zero_gradient(j));
                backend.wait();
                EXPECT_TRUE(holds(u, bounds, channel(whole, ramp)));
            }
        });
}

TEST(distributed_fill, exchanges_for_walls_along_what_is_split_only) {
    on_ranks(3, [](MPI_Comm comm) {
        box const whole{0, 4, 0, 6, 0, 1};
        auto const cells = iso::decompose(comm, domain_of(whole), iso::split(j));
        box const bounds = box_of(cells.grown(1, j));
        auto u = make(backend, bounds, only_in(box_of(cells.part()), ramp));
        long const before = halo_messages;
        iso::fill_halo(backend, cells, iso::into(u), iso::zero_gradient(k));
        EXPECT_EQ(halo_messages, before);
        iso::fill_halo(backend, cells, iso::into(u), iso::zero_gradient(j));
        backend.wait();
        EXPECT_TRUE(holds(u, bounds, channel(whole, ramp)));
    });
}

TEST(distributed_fill, a_run_sends_only_what_has_changed_since) {
    on_ranks(4, [](MPI_Comm comm) {
        box const whole{0, 150, 0, 6, 0, 30};
        auto const cells =
            iso::decompose(comm, domain_of(whole), iso::split(i, {.ranks = 2}), iso::split(j), iso::periodic(i));
        box const part = box_of(cells.part());
        box const bounds = box_of(cells.grown(1, i, j));
        auto u = make(backend, bounds);
        auto v = make<float>(backend, bounds);
        auto out = make(backend, part);
        formula const of_v = [](int x, int y, int z) { return (x + 3 * y + z) % 13; };
        // Fills both, lets the host's own code `disturb` them, and gives the bytes that all ranks send in the run.
        auto const bytes_after = [&](formula const& of_u, std::function<void()> const& disturb) {
            elements_of(u).fill(only_in(part, ramp));
            elements_of(v).fill(only_in(part, of_v));
            iso::fill_halo(backend, cells, iso::into(u, v), iso::periodic(i), iso::zero_gradient(j));
            backend.wait();
            disturb();
            long sent = -halo_bytes;
            iso::run<corners>(backend, cells, iso::into(out), u, v);
            backend.wait();
            sent += halo_bytes;
            EXPECT_TRUE(holds(out, part, [&](int x, int y, int z) {
                return channel(whole, of_u)(x - 1, y + 1, z) + 2 * channel(whole, of_v)(x + 1, y - 1, z);
            }));
            MPI_Allreduce(MPI_IN_PLACE, &sent, 1, MPI_LONG, MPI_SUM, comm);
            return sent;
        };
        auto const changed_at = [&](int at_x, int at_y) -> formula {
            return [=](int x, int y, int z) { return ramp(x, y, z) + (x == at_x && y == at_y && z == 29); };
        };
        auto const writing = [&](formula const& own, formula const& halo) {
            return [&, own, halo] {
                elements_of(u).fill(
                    [&](int x, int y, int z) { return channel(whole, part.contains(x, y, z) ? own : halo)(x, y, z); });
            };
        };
        // The first input is read one column to the left and one row up.
        long const of_one_field = 8L * 30 * (2 * 6 + 2 * 74);
        EXPECT_EQ(bytes_after(ramp, [] {}), 0);
        EXPECT_EQ(bytes_after(changed_at(74, 1), writing(changed_at(74, 1), ramp)), of_one_field);
        EXPECT_EQ(bytes_after(ramp, writing(ramp, changed_at(149, 2))), of_one_field);
        EXPECT_EQ(bytes_after(changed_at(9, 1), writing(changed_at(9, 1), ramp)), 0);
        EXPECT_EQ(bytes_after(ramp, [] {}), 0);

        iso::run<corners>(backend, cells, iso::into(out), iso::fresh(u), iso::fresh(v));
        backend.wait();
        EXPECT_TRUE(holds(out, part, [&](int x, int y, int z) {
            return channel(whole, ramp)(x - 1, y + 1, z) + 2 * channel(whole, of_v)(x + 1, y - 1, z);
        }));
    });
}

}  // namespace tests::ranks::filling
