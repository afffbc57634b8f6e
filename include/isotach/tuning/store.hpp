// A tuning file as the tuner sees it: entries to find and to add. Trouble with the file never fails a run. Each kind
// of it gives one warning.
#pragma once

#include <isotach/select/logger.hpp>
#include <isotach/tuning/format.hpp>
#include <isotach/tuning/shared_file.hpp>

#include <optional>
#include <string>
#include <utility>

namespace isotach::detail {

/// One thread at a time uses a store. Any number of stores may use a file.
class tuning_store {
public:
    explicit tuning_store(std::string path) : path_(std::move(path)) {}

    std::string const& path() const { return path_; }

    /// False for good once the file was not understood. It is then neither read nor written again.
    bool is_usable() const { return is_usable_; }

    /// Reads the file anew, since others may have added to it.
    std::optional<tuning_entry> find(tuning_key const& key) {
        auto const document = read(path_);
        tuning_entry const* const found = document ? document->find(key) : nullptr;
        return found != nullptr ? std::optional(*found) : std::nullopt;
    }

    /// Returns the entry to use. That is another writer's if one came first, so that all agree.
    tuning_entry add(tuning_entry const& entry, tuning_notes const& notes) {
        if (!is_usable_) return entry;
        try {
            file_turn const turn(path_);
            auto document = read(turn.target());
            if (!document) return entry;
            if (tuning_entry const* const earlier = document->find(entry.key)) return *earlier;
            document->add(entry, notes);
            std::string const text = document->text();
            require_at_most(text.size(), tuning_document::max_bytes, "would be");
            turn.replace(text);
        } catch (file_fault const& fault) {
            if (!std::exchange(has_failed_to_write_, true))
                warn("is not updated: ", fault.what(), "new winners last only as long as this backend");
        }
        return entry;
    }

    /// `program` names the entry to the user.
    void report_stale(std::string const& program) {
        if (!std::exchange(has_stale_entries_, true))
            warn("is stale: ", "the plan that won for " + program + " is not one that this build makes",
                 "stale entries get the default plan; remove them, or the file, to tune again");
    }

private:
    std::optional<tuning_document> read(std::string const& path) {
        try {
            if (is_usable_) return tuning_document(read_file(path, tuning_document::max_bytes));
        } catch (file_fault const& fault) {
            is_usable_ = false;
            warn("is ignored: ", fault.what(), "using the default plans, and leaving the file as it is");
        }
        return std::nullopt;
    }

    void warn(char const* state, std::string const& cause, char const* consequence) const {
        remark("the tuning file \"" + path_ + "\" " + state + cause + "; " + consequence);
    }

    std::string path_;
    bool is_usable_ = true, has_failed_to_write_ = false, has_stale_entries_ = false;
};

}  // namespace isotach::detail
