#include "common/command_line.hpp"

#include <algorithm>
#include <charconv>
#include <iomanip>
#include <iostream>
#include <new>
#include <stdexcept>

namespace examples {
namespace {

int fail(char const* name, std::string cause) {
    std::ranges::replace(cause, '\n', ' ');
    std::cerr << name << ": " << cause << '\n';
    return 1;
}

}  // namespace

void add_backend_option(CLI::App& app, std::string& backend) {
    backend = "auto";
    app.add_option("--backend", backend, "auto (default), cuda, openmp, naive, checked or checked-cuda")
        ->envname("ISOTACH_BACKEND");
}

CLI::Validator whole_number(std::int64_t least, std::int64_t most) {
    std::string const range = std::to_string(least) + " to " + std::to_string(most);
    auto const normalise = [=](std::string& text) -> std::string {
        std::int64_t value = 0;
        char const* const end = text.data() + text.size();
        auto const [stop, error] = std::from_chars(text.data(), end, value);
        if (error != std::errc{} || stop != end || value < least || value > most)
            return "needs a whole number from " + range + ", not '" + text + "'";
        text = std::to_string(value);  // CLI11 would read a leading zero as octal
        return "";
    };
    return {normalise, range};
}

void print_report(nlohmann::ordered_json const& report, bool as_json) {
    if (as_json) {
        std::cout << report << '\n';
        return;
    }
    for (auto const& item : report.items()) {
        auto const& value = item.value();
        std::cout << std::left << std::setw(18) << item.key()
                  << (value.is_string() ? value.get<std::string>() : value.dump()) << '\n';
    }
}

int guarded_main(char const* name, std::function<void(CLI::App&)> const& example) noexcept {
    try {
        CLI::App app("", name);
        try {
            example(app);
        } catch (CLI::CallForHelp const&) {
            std::cout << app.help();
        }
        return 0;
    } catch (std::bad_alloc const&) {
        return fail(name, "out of memory; try a smaller grid");
    } catch (std::exception const& error) {
        return fail(name, error.what());
    }
}

}  // namespace examples
