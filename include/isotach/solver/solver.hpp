// Solvers for elliptic equations; see docs/guides/solvers.md. They are optional, so isotach.hpp leaves them out.
#pragma once

#include <isotach/solver/krylov.hpp>
#include <isotach/solver/multigrid.hpp>
