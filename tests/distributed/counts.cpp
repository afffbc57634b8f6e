// Counts calls through MPI's profiling interface. Halos are all that the library sends as bytes.
#include <mpi.h>

namespace tests::ranks {
long halo_messages = 0, halo_bytes = 0, reductions = 0, polls = 0;
}

int MPI_Isend(void const* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
    if (datatype == MPI_BYTE) ++tests::ranks::halo_messages, tests::ranks::halo_bytes += count;
    return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}

int MPI_Allreduce(void const* sendbuf, void* recvbuf, int count, MPI_Datatype datatype, MPI_Op op, MPI_Comm comm) {
    ++tests::ranks::reductions;
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int MPI_Testall(int count, MPI_Request requests[], int* flag, MPI_Status statuses[]) {
    ++tests::ranks::polls;
    return PMPI_Testall(count, requests, flag, statuses);
}
