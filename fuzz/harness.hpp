// Runs generated programs: `executable BACKEND REQUEST...` leaves each reply in REQUEST.BACKEND. messages.py writes the
// requests and reads the replies. Data moves without the library's `copy`, so that cannot hide or fake a fault.
// A BACKEND such as openmp-3 runs under the forced plan of that number.
#pragma once

// Not isotach.hpp, whose other backends and operations cost nvcc seconds in every batch. A source includes
// what its kinds of call need besides.
#include <isotach/backend/checked/checked.hpp>
#include <isotach/backend/naive/naive.hpp>
#include <isotach/dispatch/make_field.hpp>
#include <isotach/dispatch/run.hpp>
#include <isotach/language/blocks.hpp>
#include <isotach/language/choose.hpp>
#include <isotach/language/level.hpp>
#include <isotach/language/recurrence.hpp>
#include <isotach/language/scan.hpp>
#include <isotach/storage/lookup.hpp>
#include <isotach/storage/view.hpp>

#ifdef __NVCC__
#include <isotach/backend/cuda/cuda.hpp>
#else
#include <isotach/backend/openmp/openmp.hpp>
#endif

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "forced.hpp"
#include "memory.hpp"

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k, iso::dims::cell, iso::dims::edge, iso::dims::vertex, iso::dims::slot;
inline constexpr iso::dimension<"entry"> entry;
inline constexpr iso::dimension<"tracer"> tracer;
ISOTACH_BUNDLE(bundle2, a, b);
ISOTACH_BUNDLE(bundle3, a, b, c);

namespace fuzz {

using file = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

inline file open_file(std::string const& path, char const* mode) {
    file opened(std::fopen(path.c_str(), mode), std::fclose);
    if (!opened) throw std::runtime_error("cannot open " + path);
    return opened;
}

/// The memory of a field or a view, from its lowest element to its highest, with a margin at each end.
struct array {
    static constexpr int most_axes = 4;
    static constexpr unsigned char gap = 0xff;  // A NaN in both real types, so a gap that is read spoils the result.

    char const* name;
    iso::index element_bytes;
    std::array<iso::index, most_axes> sizes{}, strides{};
    iso::index origin = 0, bytes = 0;  // From the start of `memory`.
    unsigned char* memory = nullptr;

    /// Works out `origin` and `bytes`.
    void measure(iso::index before, iso::index after) {
        iso::index lowest = 0, span = 1;
        for (int axis = 0; axis < most_axes; ++axis) {
            if (sizes[axis] == 0) return;
            iso::index const length = strides[axis] * (sizes[axis] - 1);
            lowest += std::min<iso::index>(length, 0);
            span += std::max(length, -length);
        }
        origin = (before - lowest) * element_bytes;
        bytes = (before + span + after) * element_bytes;
    }

    /// Calls `visit` with the place of each element in `image`, the first axis fastest.
    template <class Visit>
    void for_each(std::vector<unsigned char>& image, Visit const& visit) const {
        for (iso::index w = 0; w < sizes[3]; ++w)
            for (iso::index z = 0; z < sizes[2]; ++z)
                for (iso::index y = 0; y < sizes[1]; ++y)
                    for (iso::index x = 0; x < sizes[0]; ++x)
                        visit(&image[origin + element_bytes *
                                                  (x * strides[0] + y * strides[1] + z * strides[2] + w * strides[3])]);
    }

    [[gnu::noinline]] void load(std::FILE* from) const {
        std::vector<unsigned char> image(bytes, gap);
        for_each(image, [&](unsigned char* element) {
            if (fread_unlocked(element, element_bytes, 1, from) != 1) throw std::runtime_error("a short request");
        });
        transfer(memory, image.data(), bytes);
    }

    [[gnu::noinline]] void save(std::FILE* to) const {
        std::vector<unsigned char> image(bytes);
        transfer(image.data(), memory, bytes);
        for_each(image, [&](unsigned char* element) {
            fwrite_unlocked(element, element_bytes, 1, to);
            std::memset(element, gap, element_bytes);
        });
        if (std::count(image.begin(), image.end(), gap) != bytes)
            throw std::runtime_error(std::string("memory between or beside the elements was written in ") + name);
    }
};

/// One run of one program.
class trial {
    std::string reply_;
    file request_;
    std::vector<array> arrays_;
    std::vector<std::shared_ptr<unsigned char>> blocks_;

public:
    iso::index const seed = next<iso::index>();
    iso::index const threads = next<iso::index>();
    plan_choice choice;
    plan_facts facts;

    trial(std::string const& path, std::string const& backend)
        : reply_(path + "." + backend), request_(open_file(path, "rb")) {
        if (auto const dash = backend.find('-'); dash != std::string::npos)
            choice.number = std::stoi(backend.substr(dash + 1));
        for (iso::index plan = 0, plans = next<iso::index>(); plan < plans; ++plan) {
            iso::tile_size const tile{static_cast<int>(next<iso::index>()), static_cast<int>(next<iso::index>())};
            if (plan == choice.number) choice.tile = tile;
        }
    }

    template <class T>
    [[gnu::noinline]] T next() {
        T number{};
        if (std::fread(&number, sizeof number, 1, request_.get()) != 1) throw std::runtime_error("a short request");
        return number;
    }

    auto range(auto dimension) {
        auto const lo = next<iso::index>();
        return dimension.range(lo, next<iso::index>());
    }

    template <class... Dims>
    [[gnu::noinline]] auto domain(Dims... dimensions) {
        return iso::domain{range(dimensions)...};
    }

    template <class T, class Backend, class... Dims>
    [[gnu::noinline]] auto field(Backend const& backend, char const* name, Dims... dimensions) {
        auto made = iso::make_field<T>(backend, domain(dimensions...), name);
        backend.wait();
        array data{name, sizeof(T), {made.bounds().size(dimensions)...}, {made.stride(dimensions)...}};
        adopt(data, sizeof...(Dims), made.origin());
        return made;
    }

    template <class T, class... Dims>
    [[gnu::noinline]] auto view(char const* name, Dims... dimensions) {
        auto const bounds = domain(dimensions...);
        std::array<iso::index, sizeof...(Dims)> strides{};
        for (iso::index& stride : strides) stride = next<iso::index>();
        array data{name, sizeof(T), {bounds.size(dimensions)...}};
        std::copy(strides.begin(), strides.end(), data.strides.begin());
        return iso::view<memory_space>(static_cast<T*>(place(data, sizeof...(Dims))), bounds, strides, name);
    }

    /// The reply appears only once it is complete.
    template <class Backend>
    [[gnu::noinline]] void finish(Backend const& backend) const {
        backend.wait();
        std::string const partial = reply_ + ".partial";
        file const reply = open_file(partial, "wb");
        std::fwrite(&facts, sizeof facts, 1, reply.get());
        for (array const& each : arrays_) each.save(reply.get());
        if (std::fflush(reply.get()) != 0 || std::ferror(reply.get()) != 0 ||
            std::rename(partial.c_str(), reply_.c_str()) != 0)
            throw std::runtime_error("cannot write " + reply_);
    }

private:
    [[gnu::noinline]] void adopt(array data, int rank, void* origin) {
        std::fill(data.sizes.begin() + rank, data.sizes.end(), 1);
        data.measure(0, 0);
        data.memory = static_cast<unsigned char*>(origin);
        arrays_.emplace_back(data).load(request_.get());
    }

    /// Returns the origin.
    [[gnu::noinline]] void* place(array data, int rank) {
        std::fill(data.sizes.begin() + rank, data.sizes.end(), 1);
        auto const before = next<iso::index>();
        data.measure(before, next<iso::index>());
        data.memory = blocks_.emplace_back(allocate(data.bytes, before == 0)).get();
        arrays_.emplace_back(data).load(request_.get());
        return data.memory + data.origin;
    }
};

/// Puts a result that the host got into a view of one point, and so into the reply.
template <class View, class T>
void keep(View const& point, T result) {
    static_assert(std::is_same_v<decltype(point.origin()), T*>, "a result has another type than the manual gives");
    transfer(point.origin(), &result, sizeof result);
}

/// Calls `run(backend, trial)` for each request, and stops at the first error.
template <class Run>
int serve(int count, char** arguments, Run const& run) {
    try {
        for (int n = 2; n < count; ++n) {
            std::string const backend(arguments[1], std::strcspn(arguments[1], "-"));
            trial given(arguments[n], arguments[1]);
#ifdef __NVCC__
            if (backend == "cuda") run(iso::cuda{}, given);
#else
            if (backend == "naive") run(iso::naive{}, given);
#ifdef FUZZ_CHECKED
            if (backend == "checked") run(iso::checked<iso::naive>{}, given);
#endif
#if defined(_OPENMP) && defined(FUZZ_OPENMP)
            if (backend == "openmp") run(iso::openmp{static_cast<int>(given.threads)}, given);
#endif
#endif
        }
        return 0;
    } catch (std::exception const& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}

}  // namespace fuzz
