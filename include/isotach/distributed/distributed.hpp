// Structured domains on many ranks; see docs/guides/distributed.md. It needs MPI, so isotach.hpp leaves it out.
#pragma once

#include <isotach/distributed/exchange.hpp>
#include <isotach/distributed/fill.hpp>
#include <isotach/distributed/reduce.hpp>
#include <isotach/distributed/run.hpp>
