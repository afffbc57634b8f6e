// The executable of one problem, which sweep.py drives. Without arguments it prints the survey. With
// `NI NJ NK [HINT COLUMNS ROWS]...` it prints the hardware, and for each of those trials the points that differ from
// the first trial's. Then it answers each trial's number on standard input with one sample of its seconds a step.
#include <cstddef>
#include <exception>
#include <functional>
#include <iostream>
#include <string>
#include <variant>
#include <vector>

#include "harness/array.hpp"
#include "harness/target.hpp"
#include "plans/erased.hpp"

namespace perftests::plans {
namespace {

struct trial {
    plan run;
    tile size;
    std::size_t wrong_points = 0;

    void operator()(bound_run const& bound) const { run(bound.job, size); }
};

/// The values that a run's outputs hold at one moment.
class snapshot {
public:
    explicit snapshot(bound_run const& bound) : bound_(&bound) {
        for (auto const& output : bound.outputs) {
            std::visit(
                [&]<class T>(array_ref<T>) { copies_.push_back(target::allocate(bound.size.points() * sizeof(T))); },
                output);
        }
        for_each_pair([&](auto output, auto kept) { target::copy(kept, output, bound.size); });
    }

    void restore() const {
        for_each_pair([&](auto output, auto kept) { target::copy(output, kept, bound_->size); });
    }

    [[nodiscard]] std::size_t changed_points() const {
        std::size_t count = 0;
        for_each_pair([&](auto output, auto kept) { count += target::differences(output, kept, bound_->size); });
        return count;
    }

private:
    void for_each_pair(auto const& visit) const {
        std::ptrdiff_t const row = bound_->size.ni;
        for (std::size_t n = 0; n < copies_.size(); ++n) {
            auto const with_copy = [&]<class T>(array_ref<T> output) {
                visit(output, array_ref<T>{static_cast<T*>(copies_[n].get()), row, row * bound_->size.nj});
            };
            std::visit(with_copy, bound_->outputs[n]);
        }
    }

    bound_run const* bound_;
    std::vector<buffer> copies_;
};

/// Leaves the first trial's result in the outputs.
void compare(std::vector<trial>& trials, bound_run const& bound, auto const& reset) {
    trials.front()(bound);
    snapshot const expected(bound);
    for (trial& each : trials) {
        reset();
        each(bound);
        each.wrong_points += expected.changed_points();
    }
    expected.restore();
}

void check(std::vector<trial>& trials, bound_run const& bound) {
    if (bound.in_place) {
        snapshot const before(bound);
        compare(trials, bound, [&] { before.restore(); });
    } else {
        compare(trials, bound, [&] {
            for (auto const& output : bound.outputs) {
                std::visit([&](auto array) { target::poison(array, bound.size); }, output);
            }
        });
    }
}

void serve(std::vector<std::string> const& words) {
    shape const size{std::stoi(words.at(0)), std::stoi(words.at(1)), std::stoi(words.at(2))};
    std::vector<trial> trials;
    for (std::size_t n = 3; n < words.size(); n += 3) {
        trials.push_back({compiled_plans().at(words[n]), {std::stoi(words.at(n + 1)), std::stoi(words.at(n + 2))}});
    }

    run_handler handler = trials.at(0);
    std::function<void()> const step = set_up(size, handler);
    // A model's first step may be simpler than the others.
    step();
    handler = [&](bound_run const& bound) { check(trials, bound); };
    step();
    for (trial const& each : trials) std::cout << each.wrong_points << '\n';

    for (std::size_t n = 0; std::cin >> n;) {
        handler = trials.at(n);
        std::cout << target::seconds_per_run(step, target::beyond_any_cache) << '\n';
    }
}

void print_survey() {
    for (surveyed_plan const& each : survey()) {
        std::cout << each.hint << ' ' << each.fingerprint << ' ' << each.placements << ' ' << each.predicted_cost;
        for (auto const [bytes, arithmetic] : each.kernels) std::cout << ' ' << bytes << ' ' << arithmetic;
        std::cout << '\n';
    }
}

}  // namespace
}  // namespace perftests::plans

int main(int count, char** arguments) {
    if (count == 1) {
        perftests::plans::print_survey();
        return 0;
    }
    constexpr int no_device = 77;
    int failure = no_device;
    try {
        std::cout << perftests::target::description() << '\n';
        failure = 1;
        perftests::plans::serve({arguments + 1, arguments + count});
        return 0;
    } catch (std::exception const& error) {
        std::cerr << error.what() << '\n';
        return failure;
    }
}
