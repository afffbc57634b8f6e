// Conjugate gradients and GCR. Both take any preconditioner, also one that is not symmetric, as a multigrid cycle is.
#pragma once

#include <isotach/solver/iteration.hpp>

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

namespace isotach {

/// For a symmetric operator that is definite, with either sign, or semidefinite.
template <class Operator, class Preconditioner = detail::unconditioned>
class conjugate_gradients {
    using field_type = typename Operator::field_type;

public:
    explicit conjugate_gradients(Operator system, Preconditioner preconditioner = {},
                                 detail::call_site site = detail::call_site::here())
        : system_(std::move(system)), preconditioner_(std::move(preconditioner)) {
        system_.site = site;
        residual_ = system_.make_vector("residual");
        direction_ = system_.make_vector("direction");
        image_ = system_.make_vector("image");
    }

    /// `solution` holds the first guess.
    template <class Unknown, class Given>
    solve_report solve(into<Unknown> solution, Given const& right_hand_side,
                       solve_options<typename Operator::real_type> const& options = {}) {
        return detail::solve_by(
            system_, residual_, solution, right_hand_side, options,
            [this](auto& x, detail::solve_progress& progress) { return this->iterate(x, progress), true; });
    }

private:
    template <class Unknown>
    void iterate(Unknown& x, detail::solve_progress& progress) {
        for (double curvature = 0; !progress.has_converged();) {
            progress.require_time();
            field_type const& z = preconditioner_.apply(residual_);
            if (curvature == 0)
                detail::combine(system_, direction_, z, 0, z);
            else
                detail::combine(system_, direction_, z, -progress.ratio(detail::dot(system_, z, image_), curvature),
                                direction_);
            double const slope = detail::dot(system_, z, residual_);
            curvature = system_.apply(image_, direction_);
            progress.note(
                detail::take_step(system_, x, residual_, direction_, image_, progress.ratio(slope, curvature)));
        }
    }

    Operator system_;
    Preconditioner preconditioner_;
    field_type residual_, direction_, image_;
};

/// The generalised conjugate residual method, for any operator. It keeps two fields for each iteration since its last
/// restart.
template <class Operator, class Preconditioner = detail::unconditioned>
class gcr {
    using field_type = typename Operator::field_type;

public:
    explicit gcr(Operator system, Preconditioner preconditioner = {}, int restart = 10,
                 detail::call_site site = detail::call_site::here())
        : system_(std::move(system)), preconditioner_(std::move(preconditioner)), restart_(restart) {
        if (restart < 1) detail::refuse(site, "GCR restarts after at least 1 iteration; found %d", restart);
        system_.site = site;
        residual_ = system_.make_vector("residual");
    }

    gcr(Operator system, int restart, detail::call_site site = detail::call_site::here())
        : gcr(std::move(system), {}, restart, site) {}

    /// `solution` holds the first guess.
    template <class Unknown, class Given>
    solve_report solve(into<Unknown> solution, Given const& right_hand_side,
                       solve_options<typename Operator::real_type> const& options = {}) {
        return detail::solve_by(
            system_, residual_, solution, right_hand_side, options,
            [this](auto& x, detail::solve_progress& progress) { return this->iterate(x, progress), true; });
    }

private:
    struct search {
        field_type direction, image;
        double squares = 0;  // Of its image.
    };

    template <class Unknown>
    void iterate(Unknown& x, detail::solve_progress& progress) {
        for (std::size_t n = 0; n < static_cast<std::size_t>(restart_) && !progress.has_converged(); ++n) {
            progress.require_time();
            if (n == searches_.size())
                searches_.push_back({system_.make_vector("direction"), system_.make_vector("image")});
            auto& [direction, image, squares] = searches_[n];
            field_type const& z = preconditioner_.apply(residual_);
            detail::combine(system_, direction, z, 0, z);
            system_.apply(image, direction);
            for (search const& earlier : std::span(searches_).first(n)) {
                double const share = -progress.ratio(detail::dot(system_, image, earlier.image), earlier.squares);
                detail::combine(system_, image, image, share, earlier.image);
                detail::combine(system_, direction, direction, share, earlier.direction);
            }
            squares = detail::dot(system_, image, image);
            double const length = progress.ratio(detail::dot(system_, residual_, image), squares);
            progress.note(detail::take_step(system_, x, residual_, direction, image, length));
        }
    }

    Operator system_;
    Preconditioner preconditioner_;
    int restart_;
    field_type residual_;
    std::vector<search> searches_;
};

template <class Operator>
gcr(Operator, int) -> gcr<Operator>;

}  // namespace isotach
