// What cannot be saved or loaded. Each mark names the words of one error; misuse.cmake compares.
#include <isotach/isotach.hpp>
#include <isotach/netcdf/netcdf.hpp>
#include <string>

namespace iso = isotach;
using line = iso::domain<iso::dimension<"i">>;
using row = iso::field<double, iso::host_memory, line>;

ISOTACH_BUNDLE(pair, a, b);
struct other_parts {};

inline void misuse(row& u, row const& v, iso::field<double, iso::device_memory, line>& w,
                   pair<int, std::string>& text) {
    iso::naive const host;
    iso::load(host, "file", iso::into(u, u));   // <- one field or bundle
    iso::save(host, other_parts{}, "file", u);  // <- before the path goes a domain
    iso::save(host, "file", w);                 // <- with a GPU's backend
    iso::save(host, "file", text);              // <- a file holds fields, views and numbers
    iso::load(host, "file", iso::into(v));      // <- load needs writable members
}
