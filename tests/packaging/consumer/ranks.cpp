// Started without a launcher, so it is one rank.
#include <isotach/distributed/rank_group.hpp>

int main() {
    MPI_Init(nullptr, nullptr);
    int const place = isotach::rank_in_node(MPI_COMM_WORLD);
    MPI_Finalize();
    return place;
}
