// As much of MPI's interface as the library calls, for ranks that take turns in one thread. ../world.cpp has them.
#pragma once

#define MPI_VERSION 3

using MPI_Comm = int;
using MPI_Datatype = int;
using MPI_Op = int;
using MPI_Request = struct simulated_request*;
using MPI_User_function = void(void*, void*, int*, MPI_Datatype*);

struct MPI_Status {
    int MPI_SOURCE, MPI_TAG, bytes;
};

inline constexpr int MPI_SUCCESS = 0, MPI_MAX_ERROR_STRING = 8, MPI_ANY_SOURCE = -1, MPI_ANY_TAG = -1;
inline constexpr int MPI_THREAD_SINGLE = 0, MPI_THREAD_FUNNELED = 1, MPI_THREAD_SERIALIZED = 2;
inline constexpr int MPI_COMM_NULL = -1, MPI_COMM_WORLD = 0, MPI_COMM_TYPE_SHARED = 0, MPI_INFO_NULL = 0;
inline constexpr int MPI_OP_NULL = -1, MPI_SUM = 0, MPI_MIN = 1, MPI_BOR = 2;
// A type's number modulo 2^16 is its size.
inline constexpr int MPI_DATATYPE_NULL = 0, MPI_BYTE = 1, MPI_INT = 4, MPI_INT64_T = 8, MPI_LONG_DOUBLE = sizeof(long double);
inline constexpr int MPI_UNSIGNED = 0x10004, MPI_UINT64_T = 0x10008, MPI_DOUBLE = 0x20008;
inline constexpr void* MPI_IN_PLACE = nullptr;
inline constexpr simulated_request* MPI_REQUEST_NULL = nullptr;
inline constexpr MPI_Status *MPI_STATUS_IGNORE = nullptr, *MPI_STATUSES_IGNORE = nullptr;

inline int MPI_Initialized(int* flag) { return *flag = 1, 0; }
inline int MPI_Finalized(int* flag) { return *flag = 0; }
inline int MPI_Is_thread_main(int* flag) { return *flag = 1, 0; }
inline int MPI_Query_thread(int* level) { return *level = MPI_THREAD_SERIALIZED, 0; }
inline int MPI_Error_string(int, char*, int* length) { return *length = 0; }
inline int MPI_Type_contiguous(int count, MPI_Datatype type, MPI_Datatype* made) { return *made = count * (type & 0xffff), 0; }
inline int MPI_Type_commit(MPI_Datatype*) { return 0; }
inline int MPI_Get_count(MPI_Status const* status, MPI_Datatype type, int* count) { return *count = status->bytes / (type & 0xffff), 0; }
inline int MPI_Comm_free(MPI_Comm*) { return 0; }

int MPI_Comm_rank(MPI_Comm comm, int* rank);
int MPI_Comm_size(MPI_Comm comm, int* size);
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* made);
int MPI_Comm_split_type(MPI_Comm comm, int kind, int key, int info, MPI_Comm* made);
int MPI_Op_create(MPI_User_function* function, int commutes, MPI_Op* made);

int MPI_Allreduce(void const* own, void* all, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm);
int MPI_Reduce(void const* own, void* all, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm);
int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm);
int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request);

int MPI_Isend(void const* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request);
int MPI_Issend(void const* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request);
int MPI_Irecv(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request);
int MPI_Recv(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Status* status);
int MPI_Iprobe(int peer, int tag, MPI_Comm comm, int* flag, MPI_Status* status);
int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status);
int MPI_Testall(int count, MPI_Request* requests, int* flag, MPI_Status* statuses);
int MPI_Wait(MPI_Request* request, MPI_Status* status);
int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses);
// Only ranks that have lost each other call these two.
int MPI_Cancel(MPI_Request* request);
int MPI_Request_free(MPI_Request* request);
