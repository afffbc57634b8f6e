// Whether a halo is right already, without sending it. Each rank adds a hash of every element that it would send, and
// takes away one of every element that it would overwrite. Over all ranks, these cancel only if nothing would change.
#pragma once

#include <isotach/halo/copier.hpp>
#include <isotach/halo/scramble.hpp>

#include <cstdint>
#include <cstring>

namespace isotach::detail {

/// A visitor of workers, each of which takes some of one field's elements. Its segments are boxes.
struct digester {
    struct segment_range {
        copy_segment const *first, *end;
    };

    segment_copier<1> array;
    segment_range sent, received;
    std::uint64_t* sums;  // One for each worker.
    index workers;
    bool takes_rows;  // As a CPU does, where only every `row_copier<>::weight`th index is a worker.

    constexpr void operator()(index n) const {
        if (takes_rows && n % row_copier<>::weight != 0) return;
        index const worker = takes_rows ? n / row_copier<>::weight : n;
        segment_copier<1>::with_word(array.places[0].element_bytes, [&]<class Word>(Word) {
            sums[worker] = sum_of<Word>(sent, worker) - sum_of<Word>(received, worker);
        });
    }

private:
    // NOLINTBEGIN(performance-no-int-to-ptr)
    template <class Word>
    static constexpr std::uint64_t term(copy_segment const& one, index n, std::uintptr_t address) {
        Word word = 0;
#ifdef __CUDA_ARCH__
        word = *reinterpret_cast<Word const*>(address);
#else
        std::memcpy(&word, reinterpret_cast<void const*>(address), sizeof word);
#endif
        return scrambled(one.salt + static_cast<std::uint64_t>(n), word);
    }
    // NOLINTEND(performance-no-int-to-ptr)

    template <class Word>
    constexpr std::uint64_t sum_of(segment_range all, index worker) const {
        std::uint64_t sum = 0;
        for (copy_segment const* one = all.first; one != all.end; ++one) {
            if (one->offset < 0) continue;
            if (takes_rows)
                sum += sum_of_rows<Word>(*one, worker);
            else
                for (index n = worker; n < one->elements; n += workers)
                    sum += term<Word>(*one, n, array.locate(*one, n).own);
        }
        return sum;
    }

    template <class Word>
    constexpr std::uint64_t sum_of_rows(copy_segment const& one, index worker) const {
        index const length = one.sizes[0], rows = one.elements / length;
        std::uintptr_t const step = array.places[0].strides[0], pitch = array.places[0].strides[1];
        // With a constant step, this loop is vectorised.
        auto const sum_of_row = [&](index row, std::uintptr_t start, std::uintptr_t by) {
            std::uint64_t sum = 0;
            for (index x = 0; x < length; ++x) sum += term<Word>(one, row * length + x, start + x * by);
            return sum;
        };
        std::uint64_t sum = 0;
        for (index row = rows * worker / workers, last = rows * (worker + 1) / workers; row < last;) {
            index const end = min_of(last, row + one.sizes[1] - row % one.sizes[1]);
            for (std::uintptr_t start = array.locate(one, row * length).own; row < end; ++row, start += pitch)
                sum += step == sizeof(Word) ? sum_of_row(row, start, sizeof(Word)) : sum_of_row(row, start, step);
        }
        return sum;
    }
};

}  // namespace isotach::detail
