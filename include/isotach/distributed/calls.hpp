// What tells one distributed call from another, and what is kept of it for the next time.
#pragma once

#include <isotach/distributed/transfer.hpp>
#include <isotach/language/hints.hpp>

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

namespace isotach::detail {

/// Its address stands for a kind of call in this process.
template <auto const& Program, class... Types>
inline char call_kind_tag = 0;

/// It stands for a kind of call on all ranks, whatever their backends.
template <auto const& Program, class... Types>
std::uint64_t code_of_call() {
    static std::uint64_t const code = code_of_name(__PRETTY_FUNCTION__);
    return code;
}

/// Every rank finds it again or none does, so it is made of values that they share.
struct call_key {
    void const* kind;
    std::uint64_t code;
    call_site site;
    std::uint64_t numbers = empty_hash;

    /// What the ranks compare. Two builds may have the source in different folders.
    std::uint64_t shared_code() const {
        std::string_view const path = site.file;
        std::uint64_t all = scrambled(code, site.line);
        for (char const letter : path.substr(path.rfind('/') + 1))
            all = hashed(all, static_cast<unsigned char>(letter));
        return all;
    }

    friend bool operator==(call_key const& a, call_key const& b) {
        return a.kind == b.kind && a.site.file == b.site.file && a.site.line == b.site.line && a.numbers == b.numbers;
    }
};

/// When a call asks whether a fill has made its halos right already. Asking costs time, so it stops while the answer is
/// no. This is the same on all ranks.
class asking_habit {
public:
    bool asks(std::uint64_t fills) {
        constexpr unsigned first_tries = 3, pause = 32;
        if (std::exchange(fills_, fills) == fills && !was_spared_) return false;
        ++misses_;
        return misses_ <= first_tries || misses_ % pause == 0;
    }

    void note(bool is_spared) {
        was_spared_ = is_spared;
        if (is_spared) misses_ = 0;
    }

private:
    std::uint64_t fills_ = 0;
    unsigned misses_ = 0;
    bool was_spared_ = false;
};

struct prepared_call {
    call_key key;
    std::vector<any_box> wanted{};  // As last checked.
    message_regions planned{};
    std::unique_ptr<transfer> halos{}, comparison{};
    unsigned travelling = 0;  // A bit for each field that is in a message of any rank.
    asking_habit habit{};
    /// `halos` without the messages of some fields, by a bit for each.
    std::vector<std::pair<unsigned, std::unique_ptr<transfer>>> remainders{};
};

}  // namespace isotach::detail
