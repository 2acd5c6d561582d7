// UnorderedMap: a hash table of fixed capacity that a kernel's threads fill together.
//
// Each bucket is a list of entries. A thread fills in a free entry and then links it with one
// compare-exchange, so nobody ever waits for another thread, which lanes that run in step could not do.
#pragma once

#include <kokkos/Kokkos_Bitset.hpp>
#include <kokkos/Kokkos_Functional.hpp>

namespace Kokkos {

inline constexpr std::uint32_t UnorderedMapInvalidIndex = ~0U;

class UnorderedMapInsertResult {
public:
  UnorderedMapInsertResult() = default;
  UnorderedMapInsertResult(std::uint32_t index, bool is_new) : index_(index), is_new_(is_new) {}

  bool success() const { return is_new_; }
  bool existing() const { return !is_new_ && !failed(); }
  bool failed() const { return index_ == UnorderedMapInvalidIndex; }
  std::uint32_t index() const { return index_; }

private:
  std::uint32_t index_ = UnorderedMapInvalidIndex;
  bool is_new_ = false;
};

/// What `insert` does with the value if the key is there already.
template <class Values, class Index>
struct UnorderedMapInsertOpTypes {
  using value_type = typename Values::non_const_value_type;

  struct NoOp {
    void op(const Values&, Index, const value_type&) const {}
  };
  struct AtomicAdd {
    void op(const Values& values, Index index, const value_type& value) const {
      atomic_add(&values(index), value);
    }
  };
};

/// A set if `Value` is void.
template <class Key, class Value, class Space = DefaultExecutionSpace,
          class Hasher = pod_hash<std::remove_const_t<Key>>,
          class EqualTo = pod_equal_to<std::remove_const_t<Key>>>
class UnorderedMap {
public:
  using key_type = std::remove_const_t<Key>;
  using value_type = std::remove_const_t<Value>;
  using device_type = Space;
  using execution_space = typename Space::execution_space;
  using hasher_type = Hasher;
  using equal_to_type = EqualTo;
  using size_type = std::uint32_t;
  using insert_result = UnorderedMapInsertResult;
  using insertable_map_type = UnorderedMap<key_type, value_type, Space, Hasher, EqualTo>;
  using modifiable_map_type = UnorderedMap<const key_type, value_type, Space, Hasher, EqualTo>;
  using const_map_type = UnorderedMap<const key_type, const value_type, Space, Hasher, EqualTo>;
  using HostMirror = UnorderedMap<Key, Value, typename Impl::HostMirror<Space>::type, Hasher, EqualTo>;
  using host_mirror_type = HostMirror;

  static constexpr bool is_set = std::is_void_v<Value>;
  static constexpr size_type invalid_index = UnorderedMapInvalidIndex;

private:
  using Stored = std::conditional_t<is_set, int, value_type>;
  using Values = View<Stored*, Space>;
  static constexpr bool host_reaches = Values::memory_space::impl_host_reaches;

public:
  using default_op_type = typename UnorderedMapInsertOpTypes<Values, size_type>::NoOp;

  UnorderedMap(size_type capacity_hint = 0, Hasher hasher = {}, EqualTo equal_to = {})
      : UnorderedMap(view_alloc("UnorderedMap"), capacity_hint, hasher, equal_to) {}
  template <class... Options>
  UnorderedMap(const Impl::ViewCtorProp<Options...>& options, size_type capacity_hint = 0, Hasher hasher = {},
               EqualTo equal_to = {})
      : hasher_(hasher), equal_to_(equal_to), host_owns_values_(options.sequential_host_init) {
    static_assert(!Impl::ViewCtorProp<Options...>::sequential_host_init || host_reaches,
                  "SequentialHostInit needs memory that the host can access.");
    allocate(options.label, capacity_for(capacity_hint));
  }
  template <class OtherKey, class OtherValue>
  UnorderedMap(const UnorderedMap<OtherKey, OtherValue, Space, Hasher, EqualTo>& other)
      : hasher_(other.hasher_),
        equal_to_(other.equal_to_),
        host_owns_values_(other.host_owns_values_),
        used_(other.used_),
        heads_(other.heads_),
        next_(other.next_),
        keys_(other.keys_),
        values_(other.values_),
        flags_(other.flags_) {}

  // For the host.

  size_type size() const { return used_.count(); }
  bool failed_insert() const { return flag(has_failed); }
  void reset_failed_insert_flag() { set_flag(has_failed, false); }
  bool erasable() const { return flag(is_erasing); }

  void clear() {
    used_.clear();
    deep_copy(heads_, invalid_index);
    deep_copy(flags_, 0);
  }

  /// Keeps every entry, so the capacity may come out larger than was asked.
  bool rehash(size_type capacity_hint = 0, bool /*bounded_insert*/ = true) {
    UnorderedMap larger = *this;
    larger.allocate(keys_.label(), capacity_for(std::max(capacity_hint, size())));
    const auto move = [*this, larger](size_type i) {
      if (valid_at(i)) larger.insert(keys_(i), is_set ? Stored() : values_(i));
    };
    if (host_owns_values_)
      for (size_type i = 0; i < capacity(); ++i) move(i);
    else
      parallel_for("Kokkos::UnorderedMap::rehash", RangePolicy<execution_space>(0, capacity()), move);
    *this = larger;
    return true;
  }

  /// Between these two, kernels may erase but not insert.
  bool begin_erase() {
    const bool starts = !erasable();
    set_flag(is_erasing, true);
    return starts;
  }
  bool end_erase() {
    if (!erasable()) return false;
    parallel_for("Kokkos::UnorderedMap::end_erase", RangePolicy<execution_space>(0, capacity()),
                 [*this](size_type bucket) {
                   for (size_type* link = &heads_(bucket); *link != invalid_index;) {
                     if (valid_at(*link))
                       link = &next_(*link);
                     else
                       *link = next_(*link);
                   }
                 });
    set_flag(is_erasing, false);
    return true;
  }

  template <class Other>
  void allocate_view(const Other& other) {
    allocate(other.keys_.label(), other.capacity());
  }
  template <class Other>
  void deep_copy_view(const Other& other) {
    deep_copy(used_, other.used_);
    deep_copy(heads_, other.heads_);
    deep_copy(next_, other.next_);
    deep_copy(keys_, other.keys_);
    deep_copy(values_, other.values_);
    deep_copy(flags_, other.flags_);
  }
  template <class Other>
  void create_copy_view(const Other& other) {
    if (static_cast<const void*>(heads_.data()) == other.heads_.data()) return;
    allocate_view(other);
    deep_copy_view(other);
  }

  // For kernels.

  size_type capacity() const { return used_.size(); }
  size_type hash_capacity() const { return capacity(); }
  bool is_allocated() const { return keys_.is_allocated(); }
  bool valid_at(size_type index) const { return used_.test(index); }
  key_type key_at(size_type index) const { return keys_(index); }
  std::conditional_t<std::is_const_v<Value>, const Stored&, Stored&> value_at(size_type index) const {
    static_assert(!is_set, "A set has no values.");
    return values_(index);
  }

  /// The entry's index, or `invalid_index`.
  size_type find(const key_type& key) const {
    return search(key, heads_(hasher_(key) % capacity()), invalid_index);
  }
  bool exists(const key_type& key) const { return find(key) != invalid_index; }
  bool erase(const key_type& key) const { return flags_(is_erasing) != 0 && used_.reset(find(key)); }

  template <class Update = default_op_type>
  insert_result insert(const key_type& key, const Stored& value = Stored(), const Update& update = {}) const {
    if (flags_(is_erasing) != 0) return {};
    const size_type bucket = hasher_(key) % capacity();
    size_type own = invalid_index;
    size_type searched = invalid_index;
    size_type head = atomic_load(&heads_(bucket));
    while (true) {
      load_fence();
      if (const size_type found = search(key, head, searched); found != invalid_index) {
        store_fence();
        used_.reset(own);
        if constexpr (!is_set) update.op(values_, found, value);
        return {found, false};
      }
      if (own == invalid_index) own = claim_near(bucket);
      if (own == invalid_index) return {};
      keys_(own) = key;
      if constexpr (!is_set) values_(own) = value;
      next_(own) = searched = head;
      store_fence();
      head = atomic_compare_exchange(&heads_(bucket), searched, own);
      if (head == searched) return {own, true};
    }
  }

private:
  template <class, class, class, class, class>
  friend class UnorderedMap;

  enum Flag { has_failed, is_erasing };

  /// The room to spare keeps the search for a free entry short.
  static size_type capacity_for(std::size_t hint) {
    return std::max<std::size_t>((hint * 7 / 6 + 127) / 128, 1) * 128;
  }

  void allocate(const std::string& label, size_type capacity) {
    used_ = Bitset<Space>(view_alloc(label + " - used"), capacity);
    heads_ = decltype(heads_)(view_alloc(WithoutInitializing, label + " - heads"), capacity);
    next_ = decltype(next_)(view_alloc(WithoutInitializing, label + " - next"), capacity);
    keys_ = decltype(keys_)(label, capacity);
    if constexpr (host_reaches) {
      if (host_owns_values_) values_ = Values(view_alloc(SequentialHostInit, label + " - values"), capacity);
    }
    if (!host_owns_values_) values_ = Values(label + " - values", is_set ? 0 : capacity);
    flags_ = decltype(flags_)(label + " - flags");
    deep_copy(heads_, invalid_index);
  }

  bool flag(Flag which) const {
    int value = 0;
    deep_copy(value, subview(flags_, which));
    return value != 0;
  }
  void set_flag(Flag which, bool value) { deep_copy(subview(flags_, which), value); }

  size_type search(const key_type& key, size_type entry, size_type stop) const {
    while (entry != stop && !equal_to_(keys_(entry), key)) entry = next_(entry);
    return entry == stop ? invalid_index : entry;
  }

  /// Once the table has been found full, later threads do not search all of it again.
  size_type claim_near(size_type hint) const {
    for (size_type words = 0; words < used_.max_hint();) {
      const auto [is_free, next] = used_.find_any_unset_near(hint);
      if (is_free && used_.set(next)) {
        load_fence();
        return next;
      }
      if (!is_free && ++words >= 32 && atomic_load(&flags_(has_failed)) != 0) break;
      hint = next;
    }
    atomic_store(&flags_(has_failed), 1);
    return invalid_index;
  }

  Hasher hasher_;
  EqualTo equal_to_;
  /// After SequentialHostInit, with which the values may be Views.
  bool host_owns_values_;
  Bitset<Space> used_;
  View<size_type*, Space> heads_;
  View<size_type*, Space> next_;
  View<key_type*, Space> keys_;
  Values values_;
  View<int[2], Space> flags_;
};

template <class... To, class... From>
void deep_copy(UnorderedMap<To...>& to, const UnorderedMap<From...>& from) {
  to.capacity() == from.capacity() ? to.deep_copy_view(from) : to.create_copy_view(from);
}

template <class... Properties>
auto create_mirror(const UnorderedMap<Properties...>& map) {
  typename UnorderedMap<Properties...>::HostMirror mirror;
  mirror.allocate_view(map);
  return mirror;
}

}  // namespace Kokkos
