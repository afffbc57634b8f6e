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

/// The addresses from an array's lowest element to beyond its highest.
struct address_range {
    std::uintptr_t lo = 0, hi = 0;

    bool holds(address_range const& part) const { return part.lo >= lo && part.hi <= hi; }
    friend bool operator==(address_range const&, address_range const&) = default;
};

template <class Array>
address_range addresses_of(Array const& data) {
    if constexpr (requires { data.array; }) {
        return addresses_of(data.array);
    } else {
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
}

template <class Field>
index bytes_of(Field const& data) {
    address_range const all = addresses_of(data);
    return static_cast<index>(all.hi - all.lo);
}

inline constexpr stencil finite_part = [](auto u) { return isotach::where(isotach::isfinite(u()), u(), 0.5); };

template <class Backend>
class tape {
public:
    /// Where an array lies that an operation reads.
    static constexpr int among_constants = -1;

    Backend const& executor;

    tape(Backend const& given, call_site site) : executor(given), site_(site) {}

    template <class Array>
    void add_constant(Array const& data) {
        constants_.push_back(addresses_of(data));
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

    /// The field of the state that holds an input, or `among_constants`.
    template <class Array>
    int note_read(Array const& data, call_site site) {
        int const found = find(addresses_of(data));
        if (found != among_constants) argument(found).is_read = true;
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
        return found;
    }

    /// Adds the adjoint of the operation whose arguments have been noted, before that runs.
    void record(std::function<void()> adjoint) {
        add(std::move(adjoint));
        for (int const field : overwritten_) fields_[field].save();
        overwritten_.clear();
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
        bool is_read = false;  // Since it was last saved.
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
    std::vector<int> overwritten_;
    std::vector<std::function<void()>> adjoints_;
    std::vector<spare> spares_;
    index bytes_ = 0, most_bytes_ = 0;
    bool watches_ = false;
};

}  // namespace isotach::detail
