// The two rates that give a problem's floor.
#pragma once

namespace perftests::dynamics {

/// One sample of the best `c = a + b` on arrays that have this many bytes together.
double seconds_to_move(double bytes);

/// One sample of independent multiply-adds in registers, each of which counts as two additions.
template <class Real>
double seconds_to_add(double additions);

}  // namespace perftests::dynamics
