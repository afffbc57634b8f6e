// All of Isotach. docs/reference/reference.md lists what it offers.
#pragma once

// First, and each before any that includes it, since their errors list every #include on the way to them.
// clang-format off
#include <isotach/core/value.hpp>
#include <isotach/core/bundle.hpp>
#include <isotach/language/probe.hpp>
#include <isotach/plan/diagnostic.hpp>
// clang-format on

#include <isotach/backend/checked/checked.hpp>
#include <isotach/backend/naive/naive.hpp>
#include <isotach/backend/openmp/openmp.hpp>
#include <isotach/boundary/fill_halo.hpp>
#include <isotach/core/math.hpp>
#include <isotach/core/version.hpp>
#include <isotach/derivative/fills.hpp>
#include <isotach/dispatch/copy.hpp>
#include <isotach/dispatch/make_field.hpp>
#include <isotach/dispatch/reduce.hpp>
#include <isotach/dispatch/run.hpp>
#include <isotach/dispatch/short_block.hpp>
#include <isotach/io/print.hpp>
#include <isotach/kernel/hinted.hpp>
#include <isotach/language/blocks.hpp>
#include <isotach/language/choose.hpp>
#include <isotach/language/level.hpp>
#include <isotach/language/recurrence.hpp>
#include <isotach/language/repeat.hpp>
#include <isotach/language/scan.hpp>
#include <isotach/language/stencil.hpp>
#include <isotach/plan/argument_reach.hpp>
#include <isotach/select/with_backend.hpp>
#include <isotach/storage/adaptors.hpp>
#include <isotach/storage/fresh.hpp>
#include <isotach/storage/lookup.hpp>
#include <isotach/storage/unblocked.hpp>
#include <isotach/storage/view.hpp>

#ifdef __NVCC__
#include <isotach/backend/cuda/cuda.hpp>
#endif
