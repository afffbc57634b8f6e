// A model that has no code for this machine's GPU. It chooses twice, and prints each choice or refusal.
#include <cstdio>
#include <isotach/isotach.hpp>

int main() {
    for (int n = 0; n < 2; ++n) {
        try {
            isotach::with_backend([](auto backend) { std::fprintf(stderr, "%s\n", isotach::backend_name(backend)); });
        } catch (isotach::error const& error) {
            std::fprintf(stderr, "%s\n", error.what());
        }
    }
}
