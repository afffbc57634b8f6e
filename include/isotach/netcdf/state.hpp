// What a save or a load is given, without its types: a list of named arrays, and a way to reach those on a GPU.
// This is all that is compiled for each bundle.
#pragma once

#include <isotach/dispatch/checks.hpp>
#include <isotach/io/members.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/netcdf/file.hpp>
#include <isotach/sid/raw_array.hpp>
#include <isotach/storage/host_memory.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach::detail::netcdf {

/// A field or a number.
struct kept_member {
    std::string name;
    std::string field_name;
    raw_array data;
};

struct kept_state {
    std::vector<kept_member> members;
    std::vector<std::pair<std::string, std::size_t>> lists;  // With their lengths.
    bool is_lone = false;                                    // Whether it is one field or number, in no bundle.
};

/// The name of a lone field that has none which a file can take.
inline constexpr char unnamed_variable[] = "field";

template <class Memory, bool Loads>
struct member_lister {
    kept_state& state;

    template <class T>
    void leaf(std::string const& name, T& member) {
        constexpr bool is_array = stored_array<T> && !requires { typename T::target_dimension; };
        if constexpr (is_array) {
            constexpr bool is_reached =
                std::is_same_v<Memory, device_memory> || !std::is_same_v<memory_of<T>, device_memory>;
            static_assert(is_reached, "isotach: a field in device memory is saved and loaded with a GPU's backend");
            require_writable<std::remove_pointer_t<cursor_of<T>>>();
            state.members.push_back({name, name_of(member), raw_array_of(member)});
        } else if constexpr (element<T>) {
            require_writable<T>();
            state.members.push_back({name, "", raw_number(member)});
        } else {
            static_assert(never<T>,
                          "isotach: a file holds fields, views and numbers, and bundles, arrays and vectors of those");
        }
    }

    void list(std::string const& name, std::size_t length) { state.lists.emplace_back(name, length); }

private:
    template <class T>
    static void require_writable() {
        static_assert(!Loads || !std::is_const_v<T>, "isotach: load needs writable members, but one is const");
    }
};

template <class Memory, bool Loads, class State>
kept_state list_members(State& given) {
    kept_state state;
    state.is_lone = !structured<State> && !item_list<State>;
    member_lister<Memory, Loads> lister{state};
    visit_members(given, bundle<State> ? "" : "item", lister);
    for (kept_member& each : state.members)
        if (state.is_lone) each.name = each.field_name.empty() ? unnamed_variable : each.field_name;
    return state;
}

/// Refuses unless each point of the members has an element of its own.
inline void require_separate(kept_state const& state, file_call const& call) {
    std::vector<std::pair<kept_member const*, footprint<max_dimensions>>> earlier;
    for (kept_member const& each : state.members) {
        raw_array const& data = each.data;
        if (data.bounds.empty()) continue;
        footprint<max_dimensions> const own{reinterpret_cast<index>(data.origin), data.format.bytes,
                                            data.bounds.hi - data.bounds.lo, data.strides};
        if (overlap_within(own) != overlap::none)
            call.fail("each point of " + in_quotes(each.name) + " needs an element of its own");
        for (auto const& [other, elements] : earlier)
            if (overlap_between(own, elements) != overlap::none)
                call.fail(in_quotes(other->name) + " and " + in_quotes(each.name) + " need separate elements");
        earlier.emplace_back(&each, own);
    }
}

/// Calls `visit` with an unsigned integer of that many bytes.
template <class Visit>
constexpr void with_word(int bytes, Visit const& visit) {
    if (bytes == 1) visit(std::uint8_t{});
    if (bytes == 2) visit(std::uint16_t{});
    if (bytes == 4) visit(std::uint32_t{});
    if (bytes == 8) visit(std::uint64_t{});
}

/// A visitor of the places of two arrays with the same bounds.
struct raw_copier {
    raw_array to, from;

    ISOTACH_HOST_DEVICE void operator()(index n) const {
        point<max_dimensions> const at = point_in(to.bounds, to.rank, n);
        if (to.format.bytes == 1) copy<std::uint8_t>(at);
        if (to.format.bytes == 2) copy<std::uint16_t>(at);
        if (to.format.bytes == 4) copy<std::uint32_t>(at);
        if (to.format.bytes == 8) copy<std::uint64_t>(at);
    }

    template <class Word>
    ISOTACH_HOST_DEVICE void copy(point<max_dimensions> const& at) const {
        *reinterpret_cast<Word*>(to.address_of(at)) = *reinterpret_cast<Word const*>(from.address_of(at));
    }
};

/// Gives the host one member at a time. Those on a GPU pass through pinned memory.
class host_access {
public:
    /// Waits for the backend, and checks the members' pointers.
    template <class Backend>
    host_access(Backend const& executor, kept_state const& state, call_site site) {
        using space = typename Backend::memory_space;
        wait_on(executor, site);
        index most = 0;
        for (kept_member const& each : state.members) {
            raw_array const& data = each.data;
            if (data.bounds.empty()) continue;
            label const called{"the field", 0, each.name.c_str()};
            double const bytes = data.bounds.volume() * data.format.bytes;
            if (bytes > 0x1p60) refuse(site, "%s has %.3g bytes; the limit is 2^60", called.spelled().text, bytes);
            require_pointer<space>(data.origin, data.format.bytes, !data.on_device, called, site);
            if constexpr (std::is_same_v<space, device_memory>) {
                if (!data.on_device) continue;
                if (int const device = device_to_check(executor, site); device >= 0)
                    memory<space>::require_reachable(device, data.origin, called, site);
                most = max_of(most, static_cast<index>(bytes));
            }
        }
        if constexpr (std::is_same_v<space, device_memory>) {
            if (most > 0) pinned_ = memory<space>::allocate_visible(most, site);
            copy_ = [&executor, site](raw_copier const& copier) {
                for_each_on(executor, domain(dims::i.range(0, copier.to.bounds.volume())), copier, site);
                wait_on(executor, site);
            };
        }
    }

    /// The member itself, or a copy that lasts until the next call.
    raw_array fetch(raw_array const& data) const {
        if (!data.on_device || data.bounds.empty()) return data;
        raw_array const here = data.dense_at(pinned_.data());
        copy_({here, data});
        return here;
    }

    /// Passes on the changes to what `fetch` gave.
    void put_back(raw_array const& data) const {
        if (data.on_device && !data.bounds.empty()) copy_({data, data.dense_at(pinned_.data())});
    }

private:
    buffer pinned_;
    std::function<void(raw_copier const&)> copy_;
};

}  // namespace isotach::detail::netcdf
