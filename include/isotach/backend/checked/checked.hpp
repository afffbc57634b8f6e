// The checked backend: a wrapper round any other, which looks for the mistakes that only data can reveal. It has
// finished each run and reduction when that returns. docs/guides/checked.md says what it finds.
#pragma once

#include <isotach/backend/checked/columns.hpp>
#include <isotach/backend/checked/inspection.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/storage/allocator.hpp>
#include <isotach/storage/view.hpp>

#include <type_traits>

namespace isotach {
namespace detail {
template <class Inner>
struct checked_traits;

template <class Memory, class Field>
constexpr bool require_probe() {
    constexpr bool fits = requires {
        requires viewable<Field> && std::is_same_v<memory_of<Field>, Memory>;
        requires !std::is_const_v<std::remove_pointer_t<cursor_of<Field>>>;
    };
    static_assert(fits,
                  "isotach: a probe needs a writable field or view in the backend's memory, which outlives the call");
    return fits;
}

}  // namespace detail

template <backend Inner>
class checked {
public:
    using memory_space = typename Inner::memory_space;

    checked() = default;
    explicit checked(Inner const& inner) : inner_(inner) {}

    /// The same backend, which also refuses at the first stage whose result is a NaN or an infinity.
    [[nodiscard]] checked stopping_at_nan(bool stops = true) const {
        checked result = *this;
        result.stops_at_nan_ = stops;
        return result;
    }

    /// The same backend, which also writes the values of the stage of that name into `seen`. It keeps a view of that.
    template <class Field>
    [[nodiscard]] checked probing(char const* stage, Field&& seen, int result = detail::stage_probe::only_stage,
                                  detail::call_site site = detail::call_site::here()) const {
        checked probed = *this;
        if constexpr (detail::require_probe<memory_space, Field>())
            probed.probes_.add(stage, result, detail::raw_array_of(seen), detail::name_of(seen), site);
        return probed;
    }

    Inner const& inner() const { return inner_; }

    template <class... Dims, class Visit>
    void for_each(domain<Dims...> const& where, Visit const& visit,
                  detail::call_site site = detail::call_site::here()) const {
        detail::for_each_on(inner_, where, visit, site);
    }

    void wait(detail::call_site site = detail::call_site::here()) const { detail::wait_on(inner_, site); }

private:
    friend detail::checked_traits<Inner>;

    Inner inner_{};
    bool stops_at_nan_ = false;
    detail::probe_list probes_;
};

template <class Inner>
struct detail::allocator<checked<Inner>> {
    [[gnu::noinline]] static buffer allocate(checked<Inner> const& executor, index bytes, unsigned char fill,
                                             char const* purpose, call_site site) {
        buffer made = allocator<Inner>::allocate(executor.inner(), bytes, fill, purpose, site);
        executor.for_each(domain(dims::i.range(0, bytes / index{sizeof unwritten_word})), word_marker{made.data()},
                          site);
        executor.wait(site);
        return made;
    }

    static auto borrow(checked<Inner> const& executor, index bytes, call_site site) {
        return allocator<Inner>::borrow(executor.inner(), bytes, site);
    }
};

namespace detail {

template <class Inner>
struct passed_transfers {};

template <class Inner>
    requires requires { typename backend_traits<Inner>::transfers; }
struct passed_transfers<Inner> {
    using transfers = void;

    template <class To, class From, class Arguments>
    static void transfer(checked<Inner> const& executor, Arguments const& arguments, call_site site) {
        backend_traits<Inner>::template transfer<To, From>(executor.inner(), arguments, site);
    }
};

template <class Inner>
struct checked_traits : passed_transfers<Inner> {
    using wraps = Inner;
    using keeps_float_modes = void;

    template <class Job>
    static void inspect(checked<Inner> const& executor, Job const& work) {
        require_direct(executor.inner(), work.site);
        inspection<Job, Inner>(executor.inner(), work, executor.probes_).run(executor.stops_at_nan_);
    }

    template <class Job, class Run>
    static void wrap_columns(checked<Inner> const& executor, Job const& work, column_names const& names, call_site site,
                             Run const& run) {
        require_direct(executor.inner(), site);
        if (executor.probes_.count > 0)
            refuse(site, "a column kernel has no stage \"%s\" to probe; only programs have stages",
                   executor.probes_.each[0].stage);
        watch_columns(executor.inner(), work, names, executor.stops_at_nan_, site, run);
    }

private:
    /// The host reads the findings of each run, which no replay of a graph would do.
    static void require_direct([[maybe_unused]] Inner const& inner, [[maybe_unused]] call_site site) {
        using space = memory<typename Inner::memory_space>;
        if constexpr (requires { space::require_uncaptured(inner.stream(), "", "", site); })
            space::require_uncaptured(inner.stream(), "the checked backend", "check direct steps instead", site);
    }
};

}  // namespace detail

template <class Inner>
struct backend_traits<checked<Inner>> : detail::checked_traits<Inner> {};

}  // namespace isotach
