// Panels that connect; see docs/guides/panels.md. It is slow to compile, so isotach.hpp leaves it out.
#pragma once

#include <isotach/panels/taped.hpp>
