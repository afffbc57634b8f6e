// A SID and a backend that count what the library asks of them.
#pragma once

#include "support/programs.hpp"

namespace tests {

/// A dense array. `calls` counts the requests for its origin or a stride.
struct counting_sid {
    using memory_space = tested_memory;
    double* data;
    box extent;
    int* calls;

    auto bounds() const { return domain_of(extent); }
    double* origin() const { return counted(data); }
    iso::index stride(iso::dimension<"i">) const { return counted(1); }
    iso::index stride(iso::dimension<"j">) const { return counted(bounds().size(i)); }
    iso::index stride(iso::dimension<"k">) const { return counted(bounds().size(i) * bounds().size(j)); }

    template <class T>
    T counted(T answer) const {
        ++*calls;
        return answer;
    }
};

struct counting_backend {
    using memory_space = iso::host_memory;
    int* launches;

    void for_each(auto const& domain, auto const& visit) const {
        EXPECT_FALSE(domain.empty());
        ++*launches;
        iso::naive{}.for_each(domain, visit);
    }
    void wait() const {}
};

/// Runs a stencil and a program with temporaries, copies and fills a halo, each with nothing to write.
void write_nothing(auto const& backend, box empty, auto& out, auto const& in) {
    iso::run<star>(backend, domain_of(empty), iso::into(out), in);
    iso::run<deep_average>(backend, domain_of(empty), iso::into(out), in);
    iso::copy(backend, domain_of(empty), iso::into(out), in);
    iso::fill_halo(backend, out.bounds(), iso::into(out), iso::periodic(i), iso::periodic(j));
}

}  // namespace tests
