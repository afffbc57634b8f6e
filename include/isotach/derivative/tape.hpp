// The tape of one time step: the adjoint of each of its operations, and copies of the fields that it overwrites after
// reading them. An array is known by its address, so a step may swap its fields and take views of them.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/derivative/gradients.hpp>
#include <isotach/dispatch/copy.hpp>
#include <isotach/dispatch/make_field.hpp>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace isotach::detail {

/// The array behind a look-up table, or else the input itself.
template <class Input>
auto const& array_behind(Input const& input) {
    if constexpr (is_lookup_input<Input>)
        return input.array;
    else
        return input;
}

/// The addresses from an array's lowest element to beyond its highest.
struct address_range {
    std::uintptr_t lo = 0, hi = 0;

    bool holds(address_range const& part) const { return part.lo >= lo && part.hi <= hi; }
    bool meets(address_range const& other) const { return other.lo < hi && lo < other.hi; }
    friend bool operator==(address_range const&, address_range const&) = default;
};

template <class Array>
address_range addresses_of(Array const& data) {
    if (data.bounds().empty()) return {};
    constexpr index bytes = sizeof *data.origin();
    auto const origin = reinterpret_cast<std::uintptr_t>(data.origin());
    address_range all{origin, origin + bytes};
    [&]<class... Dims>(domain<Dims...> const& bounds) {
        for (index const length : {index{0}, (bounds.size(Dims{}) - 1) * data.stride(Dims{}) * bytes...})
            (length < 0 ? all.lo : all.hi) += static_cast<std::uintptr_t>(length);
    }(data.bounds());
    return all;
}

template <class Field>
index bytes_of(Field const& data) {
    address_range const all = addresses_of(data);
    return static_cast<index>(all.hi - all.lo);
}

inline constexpr stencil finite_part = [](auto u) { return isotach::where(isotach::isfinite(u()), u(), 0.5); };

/// What a tape knows of the ranks that it runs on. This is for one; distributed/steps.hpp has many.
class tape_ranks {
public:
    virtual ~tape_ranks() = default;

    /// The axes along which several ranks hold an array with `dimensions` alike.
    virtual axis_set repeated_axes(char const* const* /*dimensions*/) const { return 0; }
    /// The least that `find` gives on any rank. If it throws on one, it does on all.
    virtual std::int64_t least(std::function<std::int64_t()> const& find) const { return find(); }
    virtual bool serves(void const* /*decomposition*/) const { return false; }
};

template <class Backend>
class tape {
public:
    /// Where an array lies that an operation reads.
    static constexpr int among_constants = -1;

    Backend const& executor;
    tape_ranks const& ranks;

    tape(Backend const& given, tape_ranks const& all, call_site site) : executor(given), ranks(all), site_(site) {}

    template <class Array>
    void add_constant(Array const& data) {
        constants_.push_back(addresses_of(array_behind(data)));
    }

    /// Starts a step. `add_field` follows for each field of the state. If it `watches`, it sums a field before
    /// each operation that uses it, and after each that writes it.
    void start(index most_bytes, bool watches) {
        watches_ = watches;
        fields_.clear(), adjoints_.clear();
        most_bytes_ = most_bytes;
        for (spare& each : spares_) each.is_used = false;
    }

    template <class Field>
    void add_field(Field& data) {
        auto const save = [this, own = isotach::view(data)] {
            auto const copy = borrow_like(own);
            isotach::copy(executor, into<decltype(copy) const&>(copy, site_), own);
            add([this, own, copy] { isotach::copy(executor, into<decltype(own) const&>(own, site_), copy); });
        };
        fields_.push_back({addresses_of(data), save});
        if constexpr (real_array<Field>)
            if (watches_) {
                auto& added = fields_.back();
                added.sum = [this, own = isotach::view(data)] {
                    return isotach::reduce<finite_part>(without_hints(executor), own.bounds(), op::exact_sum, own);
                };
                added.last_sum = added.sum(), added.name = data.name();
            }
    }

    /// A change that no operation on the tape has made would be missing from the gradient.
    void require_unchanged() const {
        for (state_field const& each : fields_) require_unchanged(each);
    }

    /// Calls `operation`, which records itself and runs.
    void perform(auto const& operation) {
        operation();
        for (state_field& each : fields_) {
            if (each.sum && each.is_output) each.last_sum = each.sum();
            each.is_argument = each.is_output = false;
        }
    }

    /// The field of the state that holds an input, or `among_constants`. If its halo `is_exchanged` first, what an
    /// earlier operation has read there is saved.
    template <class Array>
    int note_read(Array const& data, call_site site, bool is_exchanged = false) {
        int const found = find(addresses_of(data));
        if (found != among_constants) {
            state_field& own = argument(found);
            if (is_exchanged && own.is_halo_read) exchanged_.push_back(found);
            own.is_read = true, own.is_halo_read = !is_exchanged, own.is_output |= is_exchanged;
        }
        for (address_range const& each : constants_)
            if (found == among_constants && each.holds(addresses_of(data))) return found;
        if (found == among_constants && !data.bounds().empty())
            refuse(site, "a step that is reversed reads %s, which is neither in its state nor among its constants",
                   called(data).spelled().text);
        return found;
    }

    /// The field of the state that holds an output. What has been read of it is saved.
    template <class Array>
    int note_written(Array const& data, call_site site) {
        int const found = find(addresses_of(data));
        if (found == among_constants && !data.bounds().empty())
            refuse(site, "a step that is reversed writes %s, which is not in its state", called(data).spelled().text);
        if (found == among_constants) return found;
        argument(found).is_output = true;
        if (std::exchange(fields_[found].is_read, false)) overwritten_.push_back(found);
        fields_[found].is_halo_read = false;
        return found;
    }

    /// Every rank has the whole gradient of a field that they hold alike, which an operation on `Domain` must keep so.
    template <class Domain, class Array>
    void require_own(Array const& data, call_site site) const {
        if (find(addresses_of(data)) != among_constants &&
            (ranks.repeated_axes(dimension_names<bounds_of<Array const>>) &
             ~ranks.repeated_axes(dimension_names<Domain>)) != 0)
            refuse(site,
                   "%s lacks a dimension that is split, so a step that is reversed uses it along that only in a run on "
                   "the decomposition",
                   called(data).spelled().text);
    }

    /// Adds the adjoint of the operation whose arguments have been noted, before that runs.
    void record(std::function<void()> adjoint) {
        for (int const field : std::exchange(exchanged_, {})) fields_[field].save();
        add(std::move(adjoint));
        for (int const field : std::exchange(overwritten_, {})) fields_[field].save();
    }

    /// A field with the shape of a view, until the step has been reversed.
    template <class View>
    auto borrow_like(View const& own) {
        using type = decltype(isotach::make_field<element_at<cursor_of<View>>>(executor, own.bounds()));
        for (spare& each : spares_)
            if (!each.is_used && each.type == &type_tag<type> &&
                static_cast<type*>(each.data.get())->bounds() == own.bounds())
                return each.is_used = true, isotach::view(*static_cast<type*>(each.data.get()));
        auto made =
            std::make_shared<type>(isotach::make_field<element_at<cursor_of<View>>>(executor, own.bounds(), "", site_));
        if (bytes_ += bytes_of(*made); bytes_ > most_bytes_)
            refuse(
                site_,
                "to reverse one step takes at least %lld bytes, which is more than its %lld; give more as step_memory",
                static_cast<long long>(bytes_), static_cast<long long>(most_bytes_));
        spares_.push_back({made, &type_tag<type>});
        return isotach::view(*made);
    }

    index bytes() const { return bytes_; }

    /// The field at the start of the step that has these addresses, or `among_constants`.
    int find_exactly(address_range const& addresses) const {
        int const found = find(addresses);
        return found != among_constants && fields_[found].addresses == addresses ? found : among_constants;
    }

    void set_gradient(int field, address_range const& gradient) {
        fields_[field].to_gradient = gradient.lo - fields_[field].addresses.lo;
    }

    /// The same points in the gradient, which is laid out as the state is.
    template <class T, class Memory, class... Dims, bool Padded>
    auto gradient_of(strided<T, Memory, domain<Dims...>, Padded> const& data, int field) const {
        using element = std::remove_const_t<T>;
        std::uintptr_t const origin = reinterpret_cast<std::uintptr_t>(data.origin()) +
                                      (field == among_constants ? 0 : fields_[field].to_gradient);
        return strided<element, Memory, domain<Dims...>, Padded>(
            reinterpret_cast<element*>(origin),  // NOLINT(*-int-to-ptr)
            data.bounds(), {{index{data.stride(Dims{})}...}}, data.name());
    }

    void reverse() {
        for (auto each = adjoints_.rbegin(); each != adjoints_.rend(); ++each) (*each)();
    }

private:
    struct state_field {
        address_range addresses;
        std::function<void()> save;
        bool is_read = false, is_halo_read = false;  // Since it was last saved, and the second without an exchange.
        std::uintptr_t to_gradient = 0;
        std::function<double()> sum{};  // Only if the tape watches.
        double last_sum = 0;
        std::string name{};
        bool is_argument = false, is_output = false;  // Of the operation that is being performed.
    };

    struct spare {
        std::shared_ptr<void> data;
        void const* type;
        bool is_used = true;
    };

    template <class T>
    static constexpr char type_tag = 0;

    template <class Array>
    static label called(Array const& data) {
        char const* const name = name_of(data);
        return {name == nullptr || *name == '\0' ? "an array without a name" : "the field", 0, name};
    }

    int find(address_range const& addresses) const {
        for (int n = 0; n < static_cast<int>(fields_.size()) && addresses.hi > 0; ++n)
            if (fields_[n].addresses.holds(addresses)) return n;
        return among_constants;
    }

    void require_unchanged(state_field const& field) const {
        if (field.sum && field.sum() != field.last_sum)
            refuse(site_,
                   "a step that is reversed changes the field \"%s\" other than through the backend that it is given",
                   field.name.c_str());
    }

    state_field& argument(int field) {
        if (!std::exchange(fields_[field].is_argument, true)) require_unchanged(fields_[field]);
        return fields_[field];
    }

    void add(std::function<void()> adjoint) { adjoints_.push_back(std::move(adjoint)); }

    call_site site_;
    std::vector<state_field> fields_;
    std::vector<address_range> constants_;
    std::vector<int> overwritten_, exchanged_;
    std::vector<std::function<void()>> adjoints_;
    std::vector<spare> spares_;
    index bytes_ = 0, most_bytes_ = 0;
    bool watches_ = false;
};

}  // namespace isotach::detail
