// ErrorReporter: kernels add reports to a list of limited length.
#pragma once

#include <kokkos/Kokkos_Core.hpp>

namespace Kokkos::Experimental {

template <class Report, class Space = DefaultExecutionSpace::device_type>
class ErrorReporter {
public:
  using report_type = Report;
  using device_type = Space;
  using execution_space = typename Space::execution_space;

  ErrorReporter(const std::string& label, int size) : attempts_(label), entries_(label, size) {}
  ErrorReporter(int size) : ErrorReporter("ErrorReporter", size) {}

  bool add_report(int reporter, report_type report) const {
    const int position = Kokkos::atomic_fetch_inc(&attempts_());
    if (position >= capacity() || position < 0) return false;
    entries_(position) = Entry(reporter, report);
    return true;
  }

  int capacity() const { return entries_.extent_int(0); }
  int num_report_attempts() const {
    if (__spoke_is_device()) return Kokkos::atomic_load(&attempts_());
    int count = 0;
    Kokkos::deep_copy(count, attempts_);
    return count;
  }
  int num_reports() const { return std::min(num_report_attempts(), capacity()); }
  bool full() const { return num_report_attempts() >= capacity(); }

  std::pair<std::vector<int>, std::vector<report_type>> get_reports() const {
    std::pair<std::vector<int>, std::vector<report_type>> lists;
    const auto entries = Kokkos::create_mirror_view_and_copy(HostSpace(), entries_);
    for (int i = 0, count = num_reports(); i < count; ++i) {
      lists.first.push_back(entries(i).first);
      lists.second.push_back(entries(i).second);
    }
    return lists;
  }

  void clear() const { Kokkos::deep_copy(attempts_, 0); }
  /// Attempts that found no room are forgotten, since they would count as reports.
  void resize(std::size_t size) {
    Kokkos::deep_copy(attempts_, num_reports());
    Kokkos::resize(entries_, size);
  }

  // Their names before Kokkos 5.
  int getCapacity() const { return capacity(); }
  int getNumReports() const { return num_reports(); }
  int getNumReportAttempts() const { return num_report_attempts(); }
  void getReports(std::vector<int>& reporters, std::vector<report_type>& reports) const {
    std::tie(reporters, reports) = get_reports();
  }
  template <class Reporters, class Reports>
  void getReports(Reporters& reporters, Reports& reports) const {
    const auto [who, what] = get_reports();
    reporters = Reporters("reporters", who.size());
    reports = Reports("reports", what.size());
    std::copy(who.begin(), who.end(), reporters.data());
    std::copy(what.begin(), what.end(), reports.data());
  }

private:
  using Entry = pair<int, Report>;

  View<int, Space> attempts_;
  View<Entry*, Space> entries_;
};

}  // namespace Kokkos::Experimental
