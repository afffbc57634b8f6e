// Structured domains on many ranks; see docs/guides/distributed.md. It needs MPI, so isotach.hpp leaves it out.
#pragma once

#include <isotach/distributed/adjoint_run.hpp>
#include <isotach/distributed/panel_fill.hpp>
#include <isotach/distributed/reduce.hpp>
