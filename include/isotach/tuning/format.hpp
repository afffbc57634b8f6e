// The text of a tuning file, as docs/performance/tuning.md specifies it. Every later release must open version 1, so
// nothing here may become stricter.
#pragma once

#include <isotach/tuning/shared_file.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace isotach::detail {

struct tuning_key {
    std::uint64_t program = 0;
    std::string device;
    std::vector<std::int64_t> size;

    friend bool operator==(tuning_key const&, tuning_key const&) = default;
};

struct tuning_entry {
    tuning_key key;
    std::string placement;
    std::array<int, 2> tile{};
    std::uint64_t plan = 0;

    friend bool operator==(tuning_entry const&, tuning_entry const&) = default;
};

/// What an entry also says, for people. It is never read back.
struct tuning_notes {
    std::string name;
    double seconds = 0, default_seconds = 0;
};

inline std::string hexadecimal(std::uint64_t number) {
    char digits[17];
    std::snprintf(digits, sizeof digits, "%016" PRIx64, number);
    return digits;
}

/// A file's contents, with the members that this release does not know.
class tuning_document {
    using json = nlohmann::json;

public:
    static constexpr int version = 1;
    static constexpr std::size_t max_bytes = std::size_t{4} << 20;

    /// A blank text is a file without entries. Throws `file_fault` unless all of the text is understood.
    explicit tuning_document(std::string const& text) {
        if (text.find_first_not_of(" \t\r\n", text.starts_with("\xEF\xBB\xBF") ? 3 : 0) == std::string::npos) {
            root_ = {{"format", format}, {"version", version}, {"entries", json::array()}};
            return;
        }
        parse(text);
        if (!member(root_, "format").is_string() || root_["format"].get<std::string>() != format)
            throw file_fault(R"(it is no tuning file, since it lacks "format": "isotach-tuning")");
        require(is_whole(member(root_, "version"), 1, largest_size), "version", "a whole number from 1");
        if (root_["version"].get<std::int64_t>() > version)
            throw file_fault("it has version " + root_["version"].dump() + ", and this release reads up to version " +
                             std::to_string(version));
        require(member(root_, "entries").is_array(), "entries", "an array");
        try {
            for (json const& each : root_["entries"]) entries_.push_back(entry_from(each));
        } catch (file_fault const& fault) {
            throw file_fault("in entry " + std::to_string(entries_.size() + 1) + ", " + fault.what());
        }
    }

    std::vector<tuning_entry> const& entries() const { return entries_; }

    /// The first with that key, or null.
    tuning_entry const* find(tuning_key const& key) const {
        for (tuning_entry const& each : entries_)
            if (each.key == key) return &each;
        return nullptr;
    }

    void add(tuning_entry const& entry, tuning_notes const& notes) {
        json& added = root_["entries"].emplace_back();
        added["program"] = hexadecimal(entry.key.program);
        added["device"] = entry.key.device;
        added["size"] = entry.key.size;
        added["placement"] = entry.placement;
        added["tile"] = entry.tile;
        added["plan"] = hexadecimal(entry.plan);
        added["name"] = notes.name;
        added["seconds"] = notes.seconds;
        added["default_seconds"] = notes.default_seconds;
        entries_.push_back(entry);
    }

    std::string text() const { return root_.dump(2, ' ', false, json::error_handler_t::replace) + '\n'; }

private:
    static constexpr char const* format = "isotach-tuning";
    static constexpr int max_depth = 32;
    static constexpr std::uint64_t largest_size = INT64_MAX, largest_tile = 1 << 20;

    void parse(std::string const& text) {
        auto const damaged_at = [&](std::size_t byte) {
            return file_fault(byte > text.size() ? "its JSON ends too early"
                                                 : "it is not JSON at byte " + std::to_string(byte));
        };
        if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
            throw file_fault("it is saved as UTF-16, and must be UTF-8");
        // The parser would take a null character for the end.
        if (std::size_t const null = text.find('\0'); null != std::string::npos) throw damaged_at(null + 1);
        try {
            root_ = json::parse(text);
        } catch (json::parse_error const& failure) {
            throw damaged_at(failure.byte);
        } catch (json::out_of_range const&) {
            throw file_fault("it holds a number that is too large");
        }
        // Writing recurses, though parsing does not.
        if (is_deeper(root_, max_depth))
            throw file_fault("it is nested more than " + std::to_string(max_depth) + " deep");
    }

    static bool is_deeper(json const& value, int levels) {
        auto const goes_on = [&](json const& inner) { return is_deeper(inner, levels - 1); };
        return value.is_structured() && (levels == 0 || std::any_of(value.begin(), value.end(), goes_on));
    }

    static void require(bool holds, char const* name, char const* kind) {
        if (!holds) throw file_fault('"' + std::string(name) + "\" must be " + kind);
    }

    /// Null if there is none.
    static json const& member(json const& object, char const* name) {
        static json const none;
        auto const found = object.find(name);
        return found != object.end() ? *found : none;
    }

    static bool is_whole(json const& value, std::uint64_t least, std::uint64_t most) {
        return value.is_number_unsigned() && least <= value.get<std::uint64_t>() && value.get<std::uint64_t>() <= most;
    }

    static bool is_list(json const& value, std::uint64_t least, std::uint64_t most) {
        return value.is_array() &&
               std::all_of(value.begin(), value.end(), [&](json const& each) { return is_whole(each, least, most); });
    }

    static std::string string_in(json const& entry, char const* name) {
        require(member(entry, name).is_string(), name, "a string");
        return member(entry, name).get<std::string>();
    }

    static std::uint64_t hash_in(json const& entry, char const* name) {
        std::string const digits = string_in(entry, name);
        require(digits.size() == 16 && digits.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos, name,
                "16 hexadecimal digits");
        return std::stoull(digits, nullptr, 16);
    }

    static tuning_entry entry_from(json const& entry) {
        tuning_entry result;
        result.key.program = hash_in(entry, "program");
        result.key.device = string_in(entry, "device");
        json const& size = member(entry, "size");
        require(is_list(size, 1, largest_size) && !size.empty(), "size", "an array of whole numbers from 1");
        for (json const& each : size) result.key.size.push_back(each.get<std::int64_t>());
        result.placement = string_in(entry, "placement");
        json const& tile = member(entry, "tile");
        require(is_list(tile, 0, largest_tile) && tile.size() == 2, "tile", "two whole numbers from 0 to 2^20");
        result.tile = {tile.front().get<int>(), tile.back().get<int>()};
        result.plan = hash_in(entry, "plan");
        return result;
    }

    json root_;
    std::vector<tuning_entry> entries_;
};

}  // namespace isotach::detail
