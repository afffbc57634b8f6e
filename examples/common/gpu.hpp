// Whether the cuda backend can run here.
#pragma once

#include <string>

namespace examples {

/// Why no kernel of this program can run on a GPU, or an empty string if one just did.
#ifdef EXAMPLES_HAVE_CUDA
std::string gpu_obstacle();
#else
inline std::string gpu_obstacle() { return "this program was built without nvcc"; }
#endif

}  // namespace examples
