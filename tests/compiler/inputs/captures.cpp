// clang-format off
#include <sycl/sycl.hpp>

#include <complex>
#include <memory>
#include <tuple>
#include <vector>

struct model {
  int size;
  std::vector<int> weights;
};
struct nested {
  model layers[2];
};
struct borrower {
  const int& lent;
};
struct counted {
  counted() = default;
  counted(const counted& other) : copies(other.copies + 1) {}
  int copies = 0;
};
struct vouched : counted {};
template <>
struct sycl::is_device_copyable<vouched> : std::true_type {};
struct assignable {
  assignable() = default;
  assignable(const assignable&) = default;
  assignable& operator=(const assignable& other) { return value = other.value, *this; }
  int value = 0;
};
struct with_accessor {
  sycl::accessor<int> data;
};

struct functor {
  std::shared_ptr<int> owner;  // refused: 'owner', whose type 'std::shared_ptr<int>' is not device-copyable
  void operator()() const {}
};

struct tidy_functor {
  int* out;
  ~tidy_functor() {}
  void operator()() const { *out = 1; }
};

struct solver {
  int* out;

  void launch(sycl::queue& q) {
    q.single_task([=] { *out = 1; });     // refused: 'this', which points to an object of the host's
    q.single_task([this] { *out = 1; });  // refused unless as DPC++: 'this'
    q.single_task([*this] { *out = 1; });
    q.single_task([self = this] { *self->out = 1; });
  }
};

void refused(sycl::queue& q, int* p, int n, const nested& deep, borrower borrowed, counted copies, sycl::buffer<int> b) {
  const auto inner = [&] { return n; };
  const std::tuple<int, model> both;
  q.single_task([p, &n] { *p = n; });                       // refused: 'n' by reference
  q.single_task([=] { *p = deep.layers[0].size; });         // refused: 'deep.layers.weights', whose type 'std::vector<int>'
  q.single_task([=] { *p = borrowed.lent; });               // refused: 'borrowed.lent' by reference
  q.single_task([=] { *p = inner(); });                     // refused: 'inner.n' by reference
  q.single_task([=] { *p = copies.copies; });               // refused: 'copies', whose type 'counted'
  q.single_task([=] { *p = std::get<0>(both); });           // refused: 'both', whose type 'std::tuple<int, model>'
  q.single_task([p, b] { *p = 1; });                        // refused: 'b', whose type 'sycl::buffer<int>'
  q.parallel_for(4, sycl::reduction(p, sycl::plus<>()), [&](auto, auto& sum) { sum += n; });  // refused: 'n' by reference
  q.single_task(functor{});
}

void accepted(sycl::handler& group, int* p, vouched known, assignable plain, with_accessor held, sycl::stream out) {
  const std::tuple<int, std::pair<vouched, std::complex<float>>> parts;
  const std::optional<vouched> perhaps;
  const sycl::local_accessor<int> tile(4, group);
  group.parallel_for(sycl::nd_range<1>(4, 4), [=](sycl::nd_item<1>) {
    out << known.copies + plain.value + held.data[0] + std::get<0>(parts) + perhaps.has_value() + tile[0];
  });
  group.single_task(tidy_functor{p});
}
