// A plan in words.
#pragma once

#include <isotach/explain/account.hpp>

#include <cstddef>
#include <filesystem>
#include <iomanip>
#include <locale>
#include <sstream>
#include <string>
#include <vector>

namespace isotach::detail {

/// The phrases that the text and the picture share.
struct plan_words {
    plan_account const& plan;

    static std::string named(std::string const& kind, std::size_t number, std::string const& name) {
        return kind + ' ' + std::to_string(number) + (name.empty() ? "" : " \"" + name + '"');
    }

    static std::string place(call_site site) {
        if (site.line == 0) return unplaced_stage;
        return std::filesystem::path(site.file).filename().string() + ':' + std::to_string(site.line);
    }

    static char const* word_for(placement where) {
        return where == placement::stored ? "stored" : where == placement::windowed ? "windowed" : "inlined";
    }

    /// Stages count from 0, as in hints, and inputs from 1, as in refusals.
    std::string stage(std::size_t number) const { return named("stage", number, plan.stages[number].name); }

    std::string input(std::size_t number) const { return named("input", number + 1, plan.inputs[number].name); }

    std::string reach(plan_account::offsets const& box) const {
        if (box.empty()) return "never read";
        std::string all;
        for (std::size_t axis = 0; axis < box.size(); ++axis)
            if (static_cast<int>(axis) == plan.mesh_axis && box[axis].hi != 0)
                all +=
                    (all.empty() ? "" : ", ") + std::to_string(box[axis].hi) + (box[axis].hi == 1 ? " link" : " links");
            else if (box[axis].lo != 0 || box[axis].hi != 0)
                all += (all.empty() ? "" : ", ") + plan.dimensions[axis] + ' ' + std::to_string(box[axis].lo) + ".." +
                       std::to_string(box[axis].hi);
        return "reach " + (all.empty() ? "0" : all);
    }

    std::string input_reach(std::size_t number) const {
        plan_account::input const& one = plan.inputs[number];
        return one.is_number && !one.reach.empty() ? "the same everywhere" : reach(one.reach);
    }

    std::string kernel(std::size_t number) const {
        plan_account::kernel const& one = plan.kernels[number];
        std::string all = "kernel " + std::to_string(number + 1);
        if (one.sliding_axis >= 0)
            all +=
                (one.has_planes ? ", sliding planes along " : ", sliding along ") + plan.dimensions[one.sliding_axis];
        if (one.scanning.direction != 0)
            all += (one.scanning.direction > 0 ? ", forward along " : ", backward along ") +
                   plan.dimensions[one.scanning.axis];
        if (number > 0 && plan.kernels[number - 1].launch == one.launch) all += ", in the same launch";
        return all;
    }
};

inline void write_kernels(std::ostream& out, plan_account const& plan) {
    plan_words const words{plan};
    std::size_t width = 0;
    for (std::size_t n = 0; n < plan.stages.size(); ++n) width = max_of(width, words.stage(n).size());
    for (std::size_t n = 0; n < plan.kernels.size(); ++n) {
        plan_account::kernel const& one = plan.kernels[n];
        out << words.kernel(n) << ": " << one.bytes << " bytes and cost " << one.arithmetic << " a point\n";
        for (auto const& [number, where] : one.stages) {
            plan_account::stage const& stage = plan.stages[number];
            out << "  " << std::left << std::setw(static_cast<int>(width) + 2) << words.stage(number) << std::setw(10)
                << plan_words::word_for(where) << (stage.scanning.direction != 0 ? "scan, " : "") << "cost "
                << stage.cost << ", " << words.reach(stage.reach) << " (" << plan_words::place(stage.site) << ")\n";
        }
    }
}

/// Why each hint that is not met has fallen back.
inline void write_hints(std::ostream& out, plan_account const& plan) {
    constexpr char const* reasons[] = {
        "another placement came first",
        "no other stage reads it",
        "it is read at a fixed level",
        "it is a scan that is read beyond the level before, or by a kernel of another order",
        "scans have kernels of their own in a block of columns",
        "it is read at too many points, or at offsets that data decides",
        "its kernel would be too long",
        "it is the same everywhere",
        "the kernels of scans, reductions and meshes have no windows",
        "it would pass the limits on the windows of a kernel"};
    std::vector<bool> is_met(plan.stages.size());
    for (plan_account::kernel const& one : plan.kernels)
        for (auto const& [stage, where] : one.stages)
            if (where == plan.stages[stage].hint) is_met[stage] = true;
    for (std::size_t n = 0; n < plan.stages.size(); ++n)
        if (auto const& stage = plan.stages[n]; stage.hint != placement::open && !stage.reach.empty() && !is_met[n])
            out << plan_words{plan}.stage(n) << ": not " << plan_words::word_for(stage.hint) << " as hinted, since "
                << reasons[static_cast<int>(stage.in_the_way)] << '\n';
}

/// What the passes have done to each stage.
inline void write_passes(std::ostream& out, plan_account const& plan) {
    for (std::size_t n = 0; n < plan.stages.size(); ++n) {
        plan_account::stage const& stage = plan.stages[n];
        std::string const name = plan_words{plan}.stage(n);
        for (int const result : stage.unused) out << name << ": its result " << result + 1 << " is dropped\n";
        if (stage.host_values > 0)
            out << name << ": the host computes " << stage.host_values << " of its values, which are uniform\n";
        for (std::size_t axis = 0; axis < plan.dimensions.size(); ++axis)
            if (has_axis(stage.held_axes, static_cast<int>(axis)))
                out << name << ": computed once along " << plan.dimensions[axis] << '\n';
    }
}

inline constexpr char column_kernel_words[] = "a column kernel, which runs as it is written\n";

inline std::string text_of(plan_account const& plan) {
    if (plan.is_column_kernel) return column_kernel_words;
    if (plan.kernels.empty()) return "nothing to write\n";
    plan_words const words{plan};
    std::ostringstream out;
    out.imbue(std::locale::classic());
    out << std::fixed << std::setprecision(0) << "run at " << plan_words::place(plan.site) << " on";
    for (std::size_t axis = 0; axis < plan.sizes.size(); ++axis)
        out << (axis > 0 ? " x " : " ") << plan.sizes[axis] << ' ' << plan.dimensions[axis];
    out << (plan.sizes.empty() ? " one point\n" : "\n");
    for (std::size_t n = 0; n < plan.inputs.size(); ++n) out << words.input(n) << ": " << words.input_reach(n) << '\n';
    write_kernels(out, plan);
    write_hints(out, plan);
    write_passes(out, plan);

    double min_arithmetic = 0;
    for (std::size_t n = 0; n < plan.stages.size(); ++n) {
        if (plan.stages[n].reach.empty())
            out << words.stage(n) << ": dropped, as nothing reads it or it repeats another\n";
        else
            min_arithmetic += plan.stages[n].cost;
    }
    double bytes = 0;
    double arithmetic = 0;
    for (plan_account::kernel const& one : plan.kernels) bytes += one.bytes, arithmetic += one.arithmetic;
    out << "a point: " << bytes << " bytes (at least " << plan.min_bytes << "), cost " << arithmetic << " (at least "
        << min_arithmetic << ")\n"
        << "temporary memory: " << plan.temporary_bytes << " bytes\n";
    return out.str();
}

}  // namespace isotach::detail
