// Streams for the CUDA tests.
#pragma once

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include <chrono>
#include <future>

namespace tests {

/// A stream that does not wait for the default stream, on which the tests read their results.
class own_stream {
public:
    own_stream() { EXPECT_EQ(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), cudaSuccess); }
    own_stream(own_stream const&) = delete;
    own_stream& operator=(own_stream const&) = delete;
    ~own_stream() { cudaStreamDestroy(handle_); }

    cudaStream_t get() const { return handle_; }

private:
    cudaStream_t handle_ = nullptr;
};

/// Holds a stream until it opens. The time limit only turns a deadlock into a failure.
class gate {
public:
    explicit gate(own_stream const& stream) {
        auto const hold = [](void* future) {
            static_cast<std::future<void>*>(future)->wait_for(std::chrono::seconds(20));
        };
        EXPECT_EQ(cudaLaunchHostFunc(stream.get(), hold, &opened_), cudaSuccess);
    }

    void open() { open_.set_value(); }

private:
    std::promise<void> open_;
    std::future<void> opened_ = open_.get_future();
};

}  // namespace tests
