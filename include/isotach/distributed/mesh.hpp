// Meshes on many ranks; see docs/guides/distributed.md.
#pragma once

#include <isotach/distributed/distributed.hpp>
#include <isotach/distributed/mesh_partition.hpp>
#include <isotach/mesh/mesh.hpp>
