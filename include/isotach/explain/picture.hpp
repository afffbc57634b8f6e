// A plan in Graphviz's language. Each kernel is a frame, and a stage stands in every kernel that computes it.
#pragma once

#include <isotach/explain/text.hpp>

#include <cstddef>
#include <set>
#include <string>

namespace isotach::detail {

/// Graphviz would take a backslash for an escape, and an ampersand for an entity.
inline std::string graphviz_label(std::string const& text) {
    std::string all = "label=\"";
    for (char const letter : text) {
        if (letter == '"' || letter == '\\') all += '\\';
        all += letter == '\n' ? "\\n" : letter == '&' ? "&amp;" : std::string(1, letter);
    }
    return all + '"';
}

class plan_picture {
public:
    explicit plan_picture(plan_account const& plan) : plan_(plan), words_{plan} {}

    std::string drawn() const {
        std::string all = "digraph plan {\n  node [shape=box, style=filled, fillcolor=white];\n";
        for (std::size_t n = 0; n < plan_.inputs.size(); ++n)
            all += "  input" + std::to_string(n) + " [shape=ellipse, " +
                   graphviz_label(words_.input(n) + '\n' + words_.input_reach(n)) + "];\n";
        for (std::size_t n = 0; n < plan_.kernels.size(); ++n) all += frame(n);
        for (std::size_t n = 0; n < plan_.outputs.size(); ++n)
            all += "  output" + std::to_string(n) + " [shape=ellipse, " +
                   graphviz_label("output " + std::to_string(n + 1)) + "];\n";
        for (std::string const& edge : edges()) all += "  " + edge + ";\n";
        return all + "}\n";
    }

private:
    /// The stage as `kernel` finds it: its own, or that of the last kernel before it that has one.
    std::string node(int stage, std::size_t kernel) const {
        for (auto const& each : plan_.kernels[kernel].stages)
            if (each.stage == stage) return "stage" + std::to_string(stage) + '_' + std::to_string(kernel);
        return node(stage, kernel - 1);
    }

    std::string frame(std::size_t kernel) const {
        std::string all =
            "  subgraph cluster" + std::to_string(kernel) + " {\n    " + graphviz_label(words_.kernel(kernel)) + ";\n";
        for (auto const& [stage, where] : plan_.kernels[kernel].stages)
            all += "    " + node(stage, kernel) + " [" +
                   (where == placement::stored     ? "fillcolor=lightsalmon, "
                    : where == placement::windowed ? "fillcolor=lightblue, "
                                                   : "") +
                   graphviz_label(words_.stage(stage) + '\n' + plan_words::word_for(where) + ", " +
                                  words_.reach(plan_.stages[stage].reach)) +
                   "];\n";
        return all + "  }\n";
    }

    std::set<std::string> edges() const {
        std::set<std::string> all;
        auto const input = [](int n) { return "input" + std::to_string(n); };
        for (std::size_t kernel = 0; kernel < plan_.kernels.size(); ++kernel)
            for (auto const& each : plan_.kernels[kernel].stages) {
                std::string const to = " -> " + node(each.stage, kernel);
                for (int const n : plan_.stages[each.stage].inputs) all.insert(input(n) + to);
                for (int const n : plan_.stages[each.stage].stages) all.insert(node(n, kernel) + to);
            }
        for (std::size_t n = 0; n < plan_.outputs.size(); ++n) {
            std::string const to = " -> output" + std::to_string(n);
            if (plan_.outputs[n].input >= 0) all.insert(input(plan_.outputs[n].input) + to);
            if (plan_.outputs[n].stage >= 0) all.insert(node(plan_.outputs[n].stage, plan_.kernels.size() - 1) + to);
        }
        return all;
    }

    plan_account const& plan_;
    plan_words words_;
};

}  // namespace isotach::detail
