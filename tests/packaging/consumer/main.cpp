#include "difference.hpp"

int main() { return differences_are_right(iso::openmp{}) ? 0 : 1; }
