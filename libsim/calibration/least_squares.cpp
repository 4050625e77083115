// The only file that includes Eigen, which is slow to compile.
#include "calibration/least_squares.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "base/parallel.hpp"

namespace llmsim {
namespace {

constexpr double knee = 0.04;       // The log error at which the loss turns from square to linear.
constexpr double probe = 0.01;      // The step for slopes; wide, because batches are whole numbers.
constexpr double longest_step = 1;  // A factor of e.
constexpr double lost_row = 3;      // The log error charged to a measured row with no answer.
constexpr double settled = 4e-4;    // A smaller share of the cost gained ends the fit.
constexpr int most_iterations = 60;
constexpr std::size_t block_rows = 64;  // Sums go block by block, so threads do not change them.

using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;

double loss(double error) { return std::sqrt(knee * knee + error * error); }

/// The cost at a point, with its slope and its reweighted Gauss-Newton curvature.
struct Local {
  double cost = 0;
  Vector slope;
  Matrix curvature;
};

class Problem {
 public:
  Problem(const std::vector<Unknown>& unknowns, const std::vector<Observation>& observations,
          int threads)
      : observations_(&observations), threads_(threads) {
    const auto size = static_cast<Eigen::Index>(unknowns.size());
    for (Vector* vector : {&start_, &low_, &high_, &offset_, &stiffness_}) vector->resize(size);
    for (Eigen::Index i = 0; i < size; ++i) {
      const Unknown& unknown = unknowns[static_cast<std::size_t>(i)];
      offset_[i] = unknown.offset;
      stiffness_[i] = unknown.stiffness;
      start_[i] = std::log(unknown.value + unknown.offset);
      low_[i] = std::log(unknown.bounds.low + unknown.offset);
      high_[i] = std::log(unknown.bounds.high + unknown.offset);
    }
  }

  [[nodiscard]] const Vector& start() const { return start_; }
  [[nodiscard]] Vector values(const Vector& point) const {
    return (point.array().exp() - offset_.array()).max(0);
  }

  [[nodiscard]] Local at(const Vector& point, bool with_slopes) const {
    const Eigen::Index size = with_slopes ? point.size() : 0;
    const Vector here = values(point);
    const Vector steps = (point.array() + probe > high_.array())
                             .select(-probe, Vector::Constant(point.size(), probe));
    const Vector there = values(point + steps);

    const std::size_t rows = observations_->size();
    const std::size_t stride = std::max(block_rows, rows / 16);
    std::vector<Local> parts((rows + stride - 1) / stride,
                             {0, Vector::Zero(size), Matrix::Zero(size, size)});
    parallel_for(parts.size(), threads_, [&](std::size_t part) {
      for (std::size_t row = part * stride; row < std::min(rows, (part + 1) * stride); ++row) {
        add_row((*observations_)[row], here, there, steps, parts[part]);
      }
    });

    const Vector pull = stiffness_.cwiseProduct(point - start_);
    Local total{pull.dot(point - start_) / 2, pull.head(size), stiffness_.head(size).asDiagonal()};
    for (const Local& part : parts) {
      total.cost += part.cost;
      total.slope += part.slope;
      total.curvature += part.curvature;
    }
    return total;
  }

  /// The damped step. An unknown that the slope presses against its bound stays there.
  [[nodiscard]] Vector step(const Vector& point, const Local& local, double damping) const {
    Matrix system = local.curvature;
    system.diagonal() = system.diagonal() * (1 + damping) + Vector::Constant(point.size(), 1e-9);
    Vector downhill = -local.slope;
    for (Eigen::Index i = 0; i < point.size(); ++i) {
      if ((point[i] > low_[i] || downhill[i] > 0) && (point[i] < high_[i] || downhill[i] < 0))
        continue;
      system.row(i).setZero();
      system.col(i).setZero();
      system(i, i) = 1;
      downhill[i] = 0;
    }
    return system.ldlt().solve(downhill).cwiseMax(-longest_step).cwiseMin(longest_step);
  }

  [[nodiscard]] Vector bounded(const Vector& point) const {
    return point.cwiseMax(low_).cwiseMin(high_);
  }

 private:
  static void add_row(const Observation& row, const Vector& here, const Vector& there,
                      const Vector& steps, Local& sum) {
    std::vector<double> constants = row.bound->constants;
    for (const auto& [slot, unknown] : row.slots) constants[slot] = here[unknown];
    const Figures predicted = row.bound->evaluate(constants);

    std::vector<Figures> slopes;
    if (sum.slope.size() > 0) {
      slopes.reserve(row.slots.size());
      for (const auto& [slot, unknown] : row.slots) {
        constants[slot] = there[unknown];
        Figures& slope = slopes.emplace_back(row.bound->evaluate(constants));
        constants[slot] = here[unknown];
        for (std::size_t m = 0; m < slope.size(); ++m) {
          slope[m] = slope[m] > 0 && predicted[m] > 0
                         ? std::log(slope[m] / predicted[m]) / steps[unknown]
                         : 0;
        }
      }
    }

    for (std::size_t m = 0; m < predicted.size(); ++m) {
      const double measured = row.bound->source->measured[m];
      if (std::isnan(measured)) continue;
      const double error = predicted[m] > 0 ? std::log(predicted[m] / measured) : lost_row;
      sum.cost += row.weights[m] * loss(error);
      const double weight = row.weights[m] / loss(error);
      for (std::size_t i = 0; i < slopes.size(); ++i) {
        if (slopes[i][m] == 0) continue;
        sum.slope[row.slots[i].second] += weight * error * slopes[i][m];
        for (std::size_t j = 0; j < slopes.size(); ++j) {
          sum.curvature(row.slots[j].second, row.slots[i].second) +=
              weight * slopes[i][m] * slopes[j][m];
        }
      }
    }
  }

  const std::vector<Observation>* observations_;
  int threads_;
  Vector start_, low_, high_, offset_, stiffness_;
};

}  // namespace

Minimum least_squares(const std::vector<Unknown>& unknowns,
                      const std::vector<Observation>& observations, int threads,
                      const std::function<void()>& poll) {
  const Problem problem(unknowns, observations, threads);
  Vector point = problem.bounded(problem.start());
  double cost = problem.at(point, false).cost;
  double damping = 1e-2;
  for (int iteration = 0; iteration < most_iterations && !unknowns.empty(); ++iteration) {
    poll();
    const Local local = problem.at(point, true);
    const Vector origin = point;
    const auto moves_to = [&](const Vector& step) {
      const Vector candidate = problem.bounded(origin + step);
      const double candidate_cost = problem.at(candidate, false).cost;
      if (!(candidate_cost < cost)) return false;
      point = candidate;
      cost = candidate_cost;
      return true;
    };
    Vector step = problem.step(origin, local, damping);
    while (!moves_to(step) && damping < 1e3) step = problem.step(origin, local, damping *= 8);
    // Reweighting takes short steps on a nearly linear loss, so a longer one often gains more.
    if (moves_to(2 * step)) moves_to(4 * step);
    damping = std::max(damping / 4, 1e-5);
    if (local.cost - cost < settled * cost) break;
  }

  const Vector values = problem.values(point);
  Minimum minimum{.cost = cost};
  for (std::size_t i = 0; i < unknowns.size(); ++i) {
    minimum.values.push_back(
        std::clamp(values[i], unknowns[i].bounds.low, unknowns[i].bounds.high));
  }
  return minimum;
}

}  // namespace llmsim
