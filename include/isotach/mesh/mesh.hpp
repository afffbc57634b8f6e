// Unstructured meshes; see docs/guides/meshes.md. isotach.hpp leaves them out, to keep other models quick to compile.
#pragma once

// First, since its errors list every #include on the way to it.
#include <isotach/plan/diagnostic.hpp>
//
#include <isotach/language/neighbours.hpp>
#include <isotach/mesh/connectivity.hpp>
#include <isotach/mesh/renumber.hpp>
