// Keeps a call's arrays alive while a stream still works on them. CuPy, PyTorch and JAX reuse an array's memory as
// soon as its last name is gone, and order that only on a stream of their own.
#pragma once

#include <isotach/interop/call.hpp>

#ifdef __NVCC__
#include <isotach/storage/device_capture.hpp>
#include <isotach/storage/device_scope.hpp>
#endif

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

namespace isotach::detail {

namespace nb = nanobind;

/// Holds `objects` until `wait` has returned, which another thread calls. Python waits for that thread at its exit.
inline void keep_until(std::function<void()> const& wait, nb::handle objects) {
    static PyObject* waiter = nullptr;  // It lives as long as the process. The GIL guards it.
    try {
        if (waiter == nullptr)
            waiter =
                nb::module_::import_("concurrent.futures").attr("ThreadPoolExecutor")(1, "isotach").release().ptr();
        auto const task = [wait](nb::handle) {
            nb::gil_scoped_release const released;
            wait();
        };
        nb::handle(waiter).attr("submit")(nb::cpp_function(task), objects);
    } catch (nb::python_error const& thrown) {
        if (!thrown.matches(PyExc_RuntimeError)) throw;
        wait();  // Python is ending, and starts no more work.
    }
}

/// Returns a function that waits for all that the call has queued, or an empty one if there is nothing to wait for.
using stream_marker = std::function<void()> (*)(foreign_call const&, call_site);

#ifdef __NVCC__
inline std::function<void()> mark_stream(foreign_call const& call, call_site site) {
    auto* const stream = static_cast<cudaStream_t>(call.stream);
    device_scope const scope(call.device, site);
    if (is_capturing(stream, site)) return {};  // Nothing runs before the graph does.
    cudaEvent_t made = nullptr;
    check_cuda(cudaEventCreateWithFlags(&made, cudaEventDisableTiming | cudaEventBlockingSync), "make an event", site);
    std::shared_ptr<CUevent_st> const event(made, [](cudaEvent_t old) {
        relaxed_capture const relaxed;
        check_release(cudaEventDestroy(old));
    });
    check_cuda(cudaEventRecord(made, stream), "record an event", site);
    return [event, device = call.device] {
        // The caller may be capturing a graph by now. A kernel's failure is for the caller's own wait to report.
        device_scope const selected(device);
        relaxed_capture const relaxed;
        static_cast<void>(cudaEventSynchronize(event.get()));
    };
}

template <class Gpu>
constexpr stream_marker stream_marker_for(std::type_identity<Gpu>) {
    return &mark_stream;
}
#endif

constexpr stream_marker stream_marker_for(std::type_identity<void>) { return nullptr; }

}  // namespace isotach::detail
