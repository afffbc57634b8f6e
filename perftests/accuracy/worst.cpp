// Finds the operands on which each maths function is worst on `openmp`, by comparing many results with long double.
// It prints "name precision x y result" for those, and ulps.py measures them against mpmath.
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <utility>
#include <vector>

#include "../../tests/reproducible/functions.hpp"

namespace tests::inexact {

inline constexpr iso::stencil functions = [](auto x, auto y) { return all_of(x(), y()); };

inline constexpr std::size_t batch_size = 1'000'000;
inline constexpr std::ptrdiff_t printed_per_batch = 20;

template <class T>
void print_worst(operands<T> given) {
    // C leaves signalling NaNs open, and glibc's pow treats them unlike quiet ones.
    for (auto* values : {&given.x, &given.y})
        std::ranges::replace_if(*values, [](T x) { return std::isnan(x); }, std::numeric_limits<T>::quiet_NaN());
    results<T> const found = evaluate<functions, references.size()>(iso::openmp{}, given);
    std::vector<std::pair<double, std::size_t>> ranked(given.x.size());
    for (std::size_t f = 0; f < references.size(); ++f) {
#pragma omp parallel for
        for (std::size_t n = 0; n < ranked.size(); ++n)
            ranked[n] = {-ulps(found[f][n], references[f].value(given.x[n], given.y[n])), n};
        std::ranges::partial_sort(ranked, ranked.begin() + printed_per_batch);
        for (std::ptrdiff_t rank = 0; rank < printed_per_batch; ++rank) {
            std::size_t const n = ranked[rank].second;
            std::printf("%s %s %a %a %a\n", references[f].name, sizeof(T) == 4 ? "float" : "double", given.x[n],
                        given.y[n], found[f][n]);
        }
    }
}

template <class T>
void search(int batches) {
    print_worst(special_operands<T>());
    for (int seed = 0; seed < batches; ++seed) print_worst(random_operands<T>(batch_size, seed));
}

}  // namespace tests::inexact

int main(int argc, char** argv) {
    if (argc != 2 || std::atoi(argv[1]) < 1) {
        std::fprintf(stderr, "usage: %s MILLIONS_OF_OPERANDS\n", argv[0]);
        return 2;
    }
    tests::inexact::search<double>(std::atoi(argv[1]));
    tests::inexact::search<float>(std::atoi(argv[1]));
}
