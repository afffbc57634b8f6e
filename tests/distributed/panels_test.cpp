// Panels on ranks.
#include "teams.hpp"
// After the decompositions, which its templates take.
#include "panels/cube.hpp"

namespace tests::ranks::on_panels {

BACKEND_SUITE(distributed_panels);

TYPED_TEST(distributed_panels, are_filled_and_reversed_on_any_parts) {
    for (int const count : {1, 2, 5, 9})
        on_ranks(count, [count](MPI_Comm comm) {
            cubes::cube const shape{7};
            auto const whole = domain_of(shape.whole());
            auto const cells = count == 5 ? iso::decompose(comm, whole, iso::split(i), iso::split(j))
                                          : iso::decompose(comm, whole, iso::split(j), iso::split(k));
            cubes::expect_right_fills(TypeParam{}, shape, cells, box_of(cells.part()), 3, [comm](double sum) {
                MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, comm);
                return sum;
            });
        });
}

}  // namespace tests::ranks::on_panels
