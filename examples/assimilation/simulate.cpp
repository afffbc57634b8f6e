// The assimilation window as a Python module, for main.py. A state is an array of u, v and p, each indexed [y, x].
#include "common/module.hpp"
//
#include "assimilation/model.hpp"
#include "common/backend.hpp"

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

namespace examples::assimilation {
namespace {

using host_field = decltype(iso::make_field<double>(iso::naive{}, rectangle(0, 0)));

/// A `window` on any backend. The states that it gives have the three fields one after another along y.
class any_window {
public:
    virtual ~any_window() = default;
    virtual host_field initial_state() = 0;
    virtual void observe(nb::handle truth, nb::handle weight, std::int64_t interval) = 0;
    virtual host_field forecast(nb::handle start) = 0;
    virtual double cost(nb::handle start) = 0;
    virtual nb::tuple cost_and_gradient(nb::handle start) = 0;
    virtual double dot_product_error(nb::handle start, nb::handle perturbation) = 0;
};

template <class Backend>
class window_on : public any_window {
public:
    window_on(Backend backend, iso::index size, std::int64_t steps, iso::index memory)
        : backend_(backend), size_(size), window_(backend, rectangle(size, size), steps, memory) {}

    host_field initial_state() override { return on_host(window_.make_state()); }

    void observe(nb::handle truth, nb::handle weight, std::int64_t interval) override {
        if (interval < 1) throw std::runtime_error("observations need an interval of at least one step");
        window_.observe(from_host(truth), from_host(weight), interval);
    }

    host_field forecast(nb::handle start) override {
        return on_host(window_.forecast(from_host(start), [](std::int64_t) { stop_if_interrupted(); }));
    }

    double cost(nb::handle start) override { return window_.cost(from_host(start)); }

    nb::tuple cost_and_gradient(nb::handle start) override {
        double const total = window_.cost_and_gradient(from_host(start));
        return nb::make_tuple(total, on_host(window_.gradient()));
    }

    double dot_product_error(nb::handle start, nb::handle perturbation) override {
        return window_.dot_product_error(from_host(start), from_host(perturbation));
    }

private:
    using fields = state<typename window<Backend>::field>;

    fields from_host(nb::handle array) const {
        auto const count = static_cast<std::size_t>(size_ * size_);
        auto const values = elements(array, 3 * count);
        auto const part = [&](std::size_t n, char const* name) {
            auto const own = values.subspan(n * count, count);
            return upload(backend_, {.nx = size_, .ny = size_, .values = {own.begin(), own.end()}}, name, 1);
        };
        return {part(0, "u"), part(1, "v"), part(2, "p")};
    }

    host_field on_host(fields const& given) const {
        plane all{.nx = size_, .ny = 3 * size_, .values = {}};
        for (auto const* each : {&given.u, &given.v, &given.p}) {
            plane const part = download(backend_, *each, size_, size_);
            all.values.insert(all.values.end(), part.values.begin(), part.values.end());
        }
        return upload(iso::naive{}, all, "state");
    }

    Backend backend_;
    iso::index size_;
    window<Backend> window_;
};

/// Gives the window, and its backend's name.
nb::tuple make_window(std::string const& requested, iso::index size, std::int64_t steps, iso::index memory) {
    std::string const name = choose_backend(requested);
    auto made = iso::with_backend(name, [&](auto backend) -> std::unique_ptr<any_window> {
        return std::make_unique<window_on<decltype(backend)>>(backend, size, steps, memory);
    });
    return nb::make_tuple(nb::cast(made.release(), nb::rv_policy::take_ownership), name);
}

double taylor_order(nb::callable const& cost, double slope, double first_step) {
    return iso::taylor_order([&](double step) { return nb::cast<double>(cost(step)); }, slope, first_step);
}

}  // namespace
}  // namespace examples::assimilation

NB_MODULE(assimilation, target) {
    using namespace examples::assimilation;
    nanobind::class_<any_window>(target, "Window")
        .def("initial_state", &any_window::initial_state)
        .def("observe", &any_window::observe)
        .def("forecast", &any_window::forecast)
        .def("cost", &any_window::cost)
        .def("cost_and_gradient", &any_window::cost_and_gradient)
        .def("dot_product_error", &any_window::dot_product_error);
    target.def("make_window", &make_window).def("taylor_order", &taylor_order);
}
