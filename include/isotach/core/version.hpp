// The release's number. CMake and the Python package read it from here.
#pragma once

namespace isotach {

inline constexpr char version[] = "0.2.0";

}  // namespace isotach
