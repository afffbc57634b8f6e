// Saving on some ranks and loading on others. A file of one process, and plain formulas, say what is right.
#include <isotach/netcdf/ranks.hpp>
#include <optional>
#include <vector>

#include "netcdf/files.hpp"
#include "support/programs.hpp"
#include "teams.hpp"

namespace tests::ranks::restarts {

using iso::dims::cell;

tuned_backend const backend;
constexpr box whole{-2, 9, 1, 8, 0, 3};

/// A folder of the world's first rank, for all.
struct restart : testing::Test {
    std::optional<files::folder> home;
    files::path file;
    files::small_slabs slabs{200};

    void SetUp() override {
        int rank = 0;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        char name[4096]{};
        if (rank == 0) (home.emplace().where / "state.nc").native().copy(name, sizeof name - 1);
        MPI_Bcast(name, sizeof name, MPI_CHAR, 0, MPI_COMM_WORLD);
        file = name;
    }
    void TearDown() override { MPI_Barrier(MPI_COMM_WORLD); }

    static void in_turn(int count, std::function<void(MPI_Comm)> const& test) {
        on_ranks(count, test);
        MPI_Barrier(MPI_COMM_WORLD);
    }
};

using cube = decltype(make(backend, whole));
using column = decltype(iso::sliced(iso::sliced(std::declval<cube&>(), i, 0), j, 0));

struct state {
    std::vector<cube> fields;
    column profile;
    int step;
    ISOTACH_MEMBERS(fields, profile, step);
};

/// With a halo, and on the faces.
inline std::vector<box> boxes_round(box part) {
    if (part.empty()) return {{}, {}};
    box faces = part;
    return ++faces.x1, ++faces.z1, std::vector{part.grown(3, 1), faces};
}

struct model {
    cube levels;
    state kept;

    model(box part, formula const& value, int step)
        : levels(make(backend, {0, 1, 0, 1, 0, 3}, step == 0 || part.empty() ? sentinel : ramp)),
          kept{{}, iso::sliced(iso::sliced(levels, i, 0), j, 0), step} {
        for (box const bounds : boxes_round(part)) kept.fields.push_back(make(backend, bounds, value));
    }

    void expect_filled(box part) const {
        for (std::size_t n = 0; n < 2; ++n) EXPECT_TRUE(holds(kept.fields[n], boxes_round(part)[n], ramp)) << part;
        EXPECT_TRUE(holds(levels, {0, 1, 0, 1, 0, 3}, ramp));
        EXPECT_EQ(kept.step, 7);
    }
};

/// `ramp`, except on the points of the whole that other ranks own, and beyond those.
inline formula where_owned(box part) {
    return [=](int x, int y, int z) {
        bool const is_own =
            part.contains(std::clamp(x, whole.x0, whole.x1 - 1), std::clamp(y, whole.y0, whole.y1 - 1), 0);
        return is_own ? ramp(x, y, z) : -1;
    };
}

TEST_F(restart, a_grid_loads_on_any_ranks_with_its_halos) {
    auto const cut = [](MPI_Comm comm, int least) {
        return iso::decompose(comm, domain_of(whole), iso::split(i, {.least = least}), iso::split(j, {.least = least}),
                              iso::periodic(i));
    };
    // The last leaves ranks empty.
    for (auto const& [count, least] : {std::pair{1, 1}, std::pair{6, 1}, std::pair{9, 4}}) {
        in_turn(count, [&, least = least](MPI_Comm comm) {
            auto const parts = cut(comm, least);
            box const part = box_of(parts.part());
            iso::save(backend, parts, file, model(part, where_owned(part), 7).kept);
        });
        in_turn(1, [&](MPI_Comm) {
            model alone(whole, sentinel, 0);
            iso::load(backend, file, iso::into(alone.kept));
            alone.expect_filled(whole);
        });
        for (auto const& [others, thinnest] : {std::pair{9, 1}, std::pair{5, 4}})
            in_turn(others, [&, thinnest = thinnest](MPI_Comm comm) {
                auto const parts = cut(comm, thinnest);
                model next(box_of(parts.part()), sentinel, 0);
                iso::load(backend, parts, file, iso::into(next.kept));
                next.expect_filled(box_of(parts.part()));
            });
    }
}

/// The panels of a cube, along k.
TEST_F(restart, panels_load_on_another_split) {
    constexpr box cells{0, 5, 0, 5, 0, 6};
    in_turn(4, [&](MPI_Comm comm) {
        auto const parts = iso::decompose(comm, domain_of(cells), iso::split(k));
        iso::save(backend, parts, file, std::array{make(backend, box_of(parts.part()), ramp)});
    });
    in_turn(7, [&](MPI_Comm comm) {
        auto const parts = iso::decompose(comm, domain_of(cells), iso::split(j), iso::split(k));
        std::array loaded{make(backend, box_of(parts.part()))};
        iso::load(backend, parts, file, iso::into(loaded));
        EXPECT_TRUE(holds(loaded[0], box_of(parts.part()), ramp));
    });
}

TEST_F(restart, a_run_goes_on_with_the_same_bits) {
    formula expected = noise(5);
    for (int step = 0; step < 6; ++step)
        expected = table(whole, [u = repeated(whole, expected)](int x, int y, int z) {
            return (double(u(x - 1, y, z)) + double(u(x + 1, y, z)) + double(u(x, y - 1, z)) + double(u(x, y + 1, z))) /
                   4;
        });
    for (int const count : {4, 9})
        in_turn(count, [&](MPI_Comm comm) {
            auto const parts = iso::decompose(comm, domain_of(whole), iso::split(i), iso::split(j), iso::periodic(i),
                                              iso::periodic(j));
            box const part = box_of(parts.part());
            cube u = make(backend, part.grown(1, 1), count == 4 ? only_in(part, noise(5)) : sentinel, "u");
            cube next = make(backend, part.grown(1, 1), sentinel, "next");
            if (count == 9) iso::load(backend, parts, file, iso::into(u));
            for (int step = 0; step < 3; ++step) {
                iso::run<average>(backend, parts, iso::into(next), u);
                swap(u, next);
            }
            if (count == 4) return iso::save(backend, parts, file, u);
            EXPECT_TRUE(holds(iso::view(u, domain_of(part)), part, expected));
        });
}

TEST_F(restart, a_fault_on_one_rank_is_refused_on_all) {
    in_turn(3, [&](MPI_Comm comm) {
        auto const parts = iso::decompose(comm, domain_of(whole), iso::split(i));
        box const part = box_of(parts.part());
        bool const is_odd = parts.rank() == 1;
        model good(part, ramp, 7), next(part, sentinel, 0);
        auto const load = [&] { iso::load(backend, parts, file, iso::into(next.kept)); };
        auto const refuses = [&](state const& given, std::vector<std::string> const& words) {
            EXPECT_TRUE(is_refused([&] { iso::save(backend, parts, file, given); }, words));
        };
        EXPECT_TRUE(is_refused(load, {"No such file", "on rank 0"}));
        iso::save(backend, parts, file, good.kept);

        refuses(model(part, ramp, is_odd ? 8 : 7).kept, {"\"step\" is not split", "rank 1 differs"});
        model other(part, ramp, 7);
        if (is_odd) other.kept.fields[1] = make(backend, part.grown(-1, 0));
        refuses(other.kept, {"\"fields[1]\" do not fill a box"});
        if (is_odd) other.kept.fields.pop_back();
        refuses(other.kept, {"the same members"});
        EXPECT_TRUE(
            is_refused([&] { iso::save(backend, parts, is_odd ? file / "own" : file, good.kept); }, {"same path"}));
        EXPECT_TRUE(
            is_refused([&] { is_odd ? load() : iso::save(backend, parts, file, good.kept); }, {"different calls"}));

        cube wide = make(backend, boxes_round(part)[1].grown(0, is_odd ? 1 : 0));
        swap(wide, next.kept.fields[1]);
        EXPECT_TRUE(is_refused(load, {"\"fields[1]\" has other bounds", "along j"}));
        swap(wide, next.kept.fields[1]);
        column const own = next.kept.profile;
        if (is_odd) next.kept.profile = column(nullptr, own.bounds(), {{1}}, "");
        EXPECT_TRUE(is_refused(load, {"\"profile\"", "null", "on rank 1"}));
        next.kept.profile = own;
        EXPECT_TRUE(is_untouched(next.kept.fields[0]));
        load();
        next.expect_filled(part);
    });
    if (home) {
        EXPECT_EQ(home->size(), 1);
    }
}

/// Each rank owns the points with its remainder, from the last down. Its halo has one point before them and that again
/// after.
struct scattered_mesh {
    std::vector<iso::index> globals;
    std::vector<int> owners;

    scattered_mesh(int rank, int ranks, int points, int spacing) {
        auto const add = [&](int n) { globals.push_back(iso::index{spacing} * n - 4), owners.push_back(n % ranks); };
        if (ranks > 1) add((rank + 1) % ranks % points);
        for (int n = points - 1; n >= 0; --n)
            if (n % ranks == rank) add(n);
        if (ranks > 1) add((rank + 1) % ranks % points);
    }
};

TEST_F(restart, a_mesh_loads_on_any_ranks_with_its_halos) {
    for (auto const& [points, spacing] : {std::pair{41, 1}, std::pair{41, 3}, std::pair{5, 1}}) {
        auto const with_mesh = [&, points = points, spacing = spacing](int count, bool saves) {
            in_turn(count, [&](MPI_Comm comm) {
                int rank = 0;
                MPI_Comm_rank(comm, &rank);
                scattered_mesh const own(rank, count, points, spacing);
                int const held = int(own.globals.size());
                auto const parts =
                    iso::decompose_mesh(comm, iso::local_points(cell.range(1, held + 1), own.globals, own.owners));
                auto const global = [&](int x, int y, int z) { return ramp(int(own.globals[x - 1]), y, z); };
                box const local{1, held + 1, 0, 3, 0, 2};
                auto u = make(backend, local, [&](int x, int y, int z) {
                    return saves && own.owners[x - 1] == rank ? global(x, y, z) : -1;
                });
                auto const on_cells = iso::renamed(u, i, cell);
                if (saves) return iso::save(backend, parts, file, on_cells);
                iso::load(backend, parts, file, iso::into(on_cells));
                EXPECT_TRUE(holds(u, local, global));
                auto const less = iso::view(on_cells, on_cells.bounds().grown(rank == 0 ? -2 : 0, cell));
                if (points > 9) {
                    EXPECT_TRUE(
                        is_refused([&] { iso::save(backend, parts, file, less); }, {"must cover the rank's own"}));
                }
            });
        };
        with_mesh(points > 9 ? 4 : 9, true);
        with_mesh(7, false);
        with_mesh(1, false);
        in_turn(1, [&, points = points, spacing = spacing](MPI_Comm) {
            box const all{-4, points - 4, 0, 3, 0, 2};
            auto u = make(backend, all);
            auto const load = [&] { iso::load(backend, file, iso::into(iso::renamed(u, i, cell))); };
            if (spacing == 1) load();
            EXPECT_TRUE(spacing == 1 ? holds(u, all, ramp) : is_refused(load, {"41 indices from -4 to 116 with gaps"}));
        });
    }
}

}  // namespace tests::ranks::restarts
