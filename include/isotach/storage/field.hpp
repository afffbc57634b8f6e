// A field that owns its elements, in the padded layout of its memory space.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/core/message.hpp>
#include <isotach/core/number.hpp>
#include <isotach/sid/padded.hpp>
#include <isotach/storage/buffer.hpp>
#include <isotach/storage/element_access.hpp>

#include <string>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// Opens the constructor that `make_field` uses.
struct allocating {};

template <class T>
inline constexpr bool is_field = false;

}  // namespace detail

template <class T, class Memory, class Domain>
class field : public detail::element_access<field<T, Memory, Domain>, T, std::remove_cvref_t<Domain>> {
    using domain_type = std::remove_cvref_t<Domain>;
    static_assert(detail::element<T> && !std::is_const_v<T>,
                  "isotach: a field holds float, double, bool or an integer type");
    static_assert(detail::is_domain<domain_type>, "isotach: a field's bounds are an isotach::domain");

public:
    using memory_space = Memory;

    field() = default;

    /// `allocate(rows, purpose)` gives a buffer.
    template <class Allocate>
    field(detail::allocating, domain_type const& bounds, std::string name, detail::call_site site,
          Allocate const& allocate)
        : bounds_(bounds), layout_(bounds.box, sizeof(T), Memory{}), name_(std::move(name)) {
        if (layout_.bytes == 0) return;
        auto const purpose = detail::label{name_.empty() ? "a field" : "the field", 0, name_.c_str()}.spelled();
        if (layout_.bytes < 0)
            detail::refuse(site, "%s would need %.3g bytes; the limit is 2^60", purpose.text,
                           bounds.box.volume() * sizeof(T));
        memory_ = allocate(layout_.rows(bounds.box, sizeof(T)), purpose.text);
    }

    field(field&& other) noexcept { swap(*this, other); }
    /// For a type that is spelled with `decltype(bounds)`, which may be const or a reference.
    template <class Other>
        requires std::is_same_v<std::remove_cvref_t<Other>, domain_type>
    field(field<T, Memory, Other>&& other) noexcept {
        swap_with(other);
    }
    field& operator=(field&& other) noexcept {
        field taken(std::move(other));
        swap(*this, taken);
        return *this;
    }
    field(field const&) = delete;
    field& operator=(field const&) = delete;
    ~field() = default;

    friend void swap(field& a, field& b) noexcept { a.swap_with(b); }

    domain_type bounds() const { return bounds_; }
    char const* name() const { return name_.c_str(); }

    T* origin() { return reinterpret_cast<T*>(memory_.data()) + layout_.first; }
    T const* origin() const { return reinterpret_cast<T const*>(memory_.data()) + layout_.first; }

    template <class Dim>
    auto stride(Dim) const {
        return layout_.template stride<domain_type, Dim>();
    }

private:
    template <class, class, class>
    friend class field;

    void swap_with(auto& other) noexcept {
        std::swap(bounds_, other.bounds_);
        std::swap(layout_, other.layout_);
        std::swap(memory_, other.memory_);
        name_.swap(other.name_);
    }

    domain_type bounds_;
    detail::padded_layout<domain_type::rank> layout_;
    detail::buffer memory_;
    std::string name_;
};

template <class T, class Memory, class Domain>
inline constexpr bool detail::is_padded<field<T, Memory, Domain>> = true;

template <class T, class Memory, class Domain>
inline constexpr bool detail::is_field<field<T, Memory, Domain>> = true;

}  // namespace isotach
