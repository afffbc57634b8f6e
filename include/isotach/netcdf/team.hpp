// The processes that save or load one file. The first of them, the root, alone opens it.
// This class is a team of one; netcdf/ranks.hpp has those of decompositions.
#pragma once

#include <isotach/netcdf/selection.hpp>
#include <isotach/netcdf/state.hpp>

#include <array>
#include <cstddef>
#include <functional>
#include <new>
#include <string>
#include <vector>

namespace isotach::detail::netcdf {

class file_team {
public:
    explicit file_team(file_call const& call) : call_(call) {}
    file_team(file_team const&) = delete;
    file_team& operator=(file_team const&) = delete;
    virtual ~file_team() = default;

    virtual int rank() const { return 0; }
    virtual int size() const { return 1; }

    /// Calls `work`, and throws on all if it does on any. Whatever can fail goes through this, so that nobody is left
    /// waiting.
    virtual void all(std::function<void()> const& work) const {
        try {
            work();
        } catch (std::bad_alloc const&) {
            call_.fail<out_of_memory>("the host's memory has run out");
        }
    }
    virtual void require_same(std::string const& /*text*/, char const* /*what*/) const {}

    virtual void send(int /*peer*/, void const* /*data*/, std::size_t /*bytes*/) const {}
    virtual void receive(int /*peer*/, void* /*data*/, std::size_t /*bytes*/) const {}
    virtual void broadcast(void* /*data*/, std::size_t /*bytes*/) const {}

    /// The points of a member that this rank saves, and those that it loads.
    virtual selection owned(kept_member const& member) const { return selection::of(member.data.bounds); }
    virtual selection held(kept_member const& member) const { return selection::of(member.data.bounds); }

    file_call const& call() const { return call_; }
    bool is_root() const { return rank() == 0; }

    void on_root(std::function<void()> const& work) const {
        all([&] {
            if (is_root()) work();
        });
    }

    /// On the root, every rank's lists.
    std::vector<index_lists> gathered(index_lists const& own) const {
        struct outline {
            index first, count;
            std::size_t listed;
        };
        using outlines = std::array<outline, max_dimensions>;
        outlines sent{};
        for (int axis = 0; axis < max_dimensions; ++axis)
            sent[axis] = {own[axis].first, own[axis].count, own[axis].listed.size()};
        std::vector<outlines> got;
        on_root([&] { got.resize(static_cast<std::size_t>(size())); });
        if (!is_root()) send(0, &sent, sizeof sent);
        for (int peer = 1; peer < std::ssize(got); ++peer) receive(peer, &got[peer], sizeof sent);

        std::vector<index_lists> lists;
        on_root([&] {
            lists.resize(got.size());
            lists[0] = own;
            for (int peer = 1; peer < size(); ++peer)
                for (int axis = 0; axis < max_dimensions; ++axis) {
                    auto const [first, count, listed] = got[peer][axis];
                    lists[peer][axis] = {first, count, std::vector<index>(listed)};
                }
        });
        for (index_list const& each : own)
            if (!is_root()) send(0, each.listed.data(), each.listed.size() * sizeof(index));
        for (int peer = 1; peer < std::ssize(lists); ++peer)
            for (index_list& each : lists[peer]) receive(peer, each.listed.data(), each.listed.size() * sizeof(index));
        return lists;
    }

private:
    file_call const& call_;
};

/// `make(parts, call)` gives the team of a decomposition. netcdf/ranks.hpp specialises it.
template <class Parts>
struct team_of {};

template <class... Dims>
struct team_of<domain<Dims...>> {
    static file_team make(domain<Dims...> const&, file_call const& call) { return file_team(call); }
};

}  // namespace isotach::detail::netcdf
