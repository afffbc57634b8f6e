#include "support/box.hpp"

#include <array>
#include <cstdint>
#include <ostream>
#include <stdexcept>

namespace tests {

std::ostream& operator<<(std::ostream& stream, box const& bounds) {
    return stream << '[' << bounds.x0 << ", " << bounds.x1 << ") x [" << bounds.y0 << ", " << bounds.y1 << ") x ["
                  << bounds.z0 << ", " << bounds.z1 << ')';
}

table::table(box bounds, formula const& value) : bounds_(bounds) {
    bounds.for_each([&](int x, int y, int z) { values_.push_back(value(x, y, z)); });
}

number table::operator()(int x, int y, int z) const {
    if (!bounds_.contains(x, y, z)) throw std::out_of_range("the reference reads outside its table");
    std::size_t const row = std::size_t(z - bounds_.z0) * (bounds_.y1 - bounds_.y0) + (y - bounds_.y0);
    return values_[row * (bounds_.x1 - bounds_.x0) + (x - bounds_.x0)];
}

formula noise(unsigned seed) {
    return [seed](int x, int y, int z) {
        std::uint32_t hash = seed;
        for (int const coordinate : {x, y, z}) {
            hash = (hash + std::uint32_t(coordinate)) * 0x9e3779b1U;
            hash ^= hash >> 15;
        }
        return ((hash * 0x9e3779b1U) >> 8) * 0x1p-24;
    };
}

std::vector<box> awkward_boxes() {
    std::vector<box> boxes;
    auto const add = [&](int width, int height) {
        // The cycles have coprime lengths, so that origins and sizes meet in many combinations.
        std::size_t const n = boxes.size();
        int const x = std::array{0, 0, -3, 1, 0, 6, -32}[n % 7];
        int const y = std::array{0, -5, 2}[n % 3];
        int const z = std::array{0, -1}[n % 2];
        boxes.push_back({x, x + width, y, y + height, z, z + std::array{2, 1, 3, 1, 2}[n % 5]});
    };
    for (int width = 1; width <= 131; ++width) add(width, std::array{9, 1, 8, 3}[width % 4]);
    for (int height = 1; height <= 67; ++height) add(std::array{17, 1, 36, 5}[height % 4], height);
    for (int const size : {128, 256, 512, 1024}) {
        for (int const near : {size - 1, size, size + 1}) {
            add(near, 10);
            add(6, near);
        }
    }
    return boxes;
}

std::vector<box> empty_boxes(box full) {
    std::vector<box> boxes;
    for (unsigned pattern = 1; pattern < 8; ++pattern) {
        box& next = boxes.emplace_back(full);
        if ((pattern & 1U) != 0) next.x1 = next.x0;
        if ((pattern & 2U) != 0) next.y1 = next.y0;
        if ((pattern & 4U) != 0) next.z1 = next.z0;
    }
    boxes.push_back({full.x1, full.x0, full.y1, full.y0, full.z0, full.z1});
    boxes.push_back({full.x0, full.x1, full.y0, full.y1, full.z1, full.z0});
    boxes.push_back({5000, 5000, -900000, 900000, 0, 900000});
    boxes.push_back({-900000, 900000, 0, 900000, 5000, 4999});
    return boxes;
}

}  // namespace tests
