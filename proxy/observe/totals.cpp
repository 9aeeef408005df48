#include "observe/totals.hpp"

#include <numeric>

namespace sidestep::observe {
namespace {

// Calls `visit` with each of the numbers in `totals`, and its like in `other`.
void pair_up(Totals& totals, const auto& other, const auto& visit) {
  const auto visit_each = [&](auto& mine, const auto& theirs) {
    for (size_t i = 0; i < mine.size(); ++i) visit(mine[i], theirs[i]);
  };
  visit(totals.bytes_in, other.bytes_in);
  visit(totals.bytes_out, other.bytes_out);
  visit(totals.nanoseconds_to_head, other.nanoseconds_to_head);
  visit_each(totals.by_class, other.by_class);
  visit_each(totals.to_head, other.to_head);
  visit_each(totals.by_failure, other.by_failure);
}

}  // namespace

Totals Totals::of(std::span<const core::Traffic> workers) {
  Totals totals;
  for (const core::Traffic& traffic : workers) totals.add(traffic);
  return totals;
}

void Totals::add(const core::Traffic& traffic) {
  pair_up(*this, traffic, [](uint64_t& sum, const base::Counter& more) { sum += more.get(); });
}

void Totals::add(const Totals& other) {
  pair_up(*this, other, [](uint64_t& sum, uint64_t more) { sum += more; });
}

Totals Totals::since(const Totals& before) const {
  Totals change = *this;
  bool started_anew = false;
  pair_up(change, before, [&](uint64_t& count, uint64_t earlier) {
    started_anew |= count < earlier;
    count -= earlier;
  });
  return started_anew ? *this : change;
}

uint64_t Totals::requests() const {
  return std::accumulate(to_head.begin(), to_head.end(), uint64_t{0});
}

double Totals::mean() const {
  const auto count = static_cast<double>(requests());
  return count == 0 ? 0 : static_cast<double>(nanoseconds_to_head) / 1e9 / count;
}

double Totals::quantile(double rank) const {
  double left = rank * static_cast<double>(requests());
  if (left == 0) return 0;
  double lower = 0;
  for (size_t i = 0; i < core::Traffic::bucket_limits.size(); ++i) {
    const double upper = base::seconds(core::Traffic::bucket_limits[i]);
    const auto count = static_cast<double>(to_head[i]);
    if (left <= count) return lower + (upper - lower) * left / count;
    left -= count;
    lower = upper;
  }
  return lower;
}

}  // namespace sidestep::observe
