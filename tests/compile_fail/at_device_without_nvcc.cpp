// only a source that nvcc compiles can read device memory
#include "misuse.hpp"

double misuse(double* data) {
    return iso::view<other_memory>(data, row, {1}).at(3);  // <-
}
