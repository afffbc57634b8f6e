// The cloud scheme in plain C with OpenMP. The build defines REAL and ENTRY_NAME for each precision.
typedef REAL real;
#include "microphysics/plain.h"

/// Takes each block of the arrays in pieces of `chunk` columns, and those level by level.
void ENTRY_NAME(struct cloud_arrays const* arrays, struct cloud_constants const* constants, int chunk) {
#pragma omp parallel for collapse(2) schedule(static)
    for (int block = 0; block < arrays->blocks; ++block)
        for (int first = 0; first < arrays->length; first += chunk) {
            // No store can change these copies, so the compiler need not read them again.
            struct cloud_arrays const f = *arrays;
            struct cloud_constants const c = *constants;
            int const count = f.length - first < chunk ? f.length - first : chunk;
            struct cloud_carry up[count];
            for (int n = 0; n < count; ++n) cloud_top(&f, block, first + n, &up[n]);
            for (int level = 0; level < f.levels; ++level)
                for (int n = 0; n < count; ++n) cloud_point(&f, &c, block, first + n, level, &up[n]);
            for (int n = 0; n < count; ++n) cloud_bottom(&f, block, first + n, &up[n]);
        }
}
