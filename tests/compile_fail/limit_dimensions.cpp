// a domain has at most 8 dimensions
#include "misuse.hpp"

using iso::dimension;

using nine = iso::domain<dimension<"a">, dimension<"b">, dimension<"c">, dimension<"d">, dimension<"e">, dimension<"f">,
                         dimension<"g">, dimension<"h">, dimension<"i">>;

nine misuse;  // <-
