// What users' binaries store, as earlier and later releases may have written it.
#include "format/archive.hpp"
#include "format/image.hpp"
#include "format/kernel_binary.hpp"
#include "runtime/kernels/unit_records.hpp"

#include <gmock/gmock.h>

namespace spoke {
namespace {

using namespace testing;

format::image sample_image() {
  format::image unit;
  unit.source = "a.cpp";
  unit.bitcode = "bitcode";
  format::kernel_description& kernel = unit.kernels.emplace_back();
  kernel.name = "k";
  kernel.required_group_size = {4, 2, 0};
  kernel.needs.aspects = {sycl::aspect::fp64};
  return unit;
}

TEST(image, several_are_read_back_from_one_section) {
  const std::string section = format::encode_image(sample_image()) + format::encode_image({});
  std::string_view rest = section;
  const format::image first = format::decode_image(rest);
  EXPECT_EQ(format::encode(first.kernels), format::encode(sample_image().kernels));
  EXPECT_EQ(first.bitcode, "bitcode");
  EXPECT_THAT(format::decode_image(rest).kernels, IsEmpty());
  EXPECT_THAT(rest, IsEmpty());
}

TEST(image, one_that_is_cut_short_or_from_a_later_release_is_refused) {
  std::string bytes = format::encode_image(sample_image());
  const auto decode = [&](std::size_t size) {
    std::string_view start(bytes.data(), size);
    format::decode_image(start);
  };
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(decode(size), format::malformed) << size;
  bytes[8] = 99;
  EXPECT_THAT([&] { decode(bytes.size()); }, ThrowsMessage<format::malformed>(HasSubstr("version 99")));
}

TEST(sealed_binary, any_changed_byte_is_noticed) {
  format::kernel_binary binary{"code", {}};
  binary.facts.entry = "entry";
  const std::string sealed = format::seal(binary);
  EXPECT_EQ(format::unseal(sealed).facts.entry, "entry");
  for (std::size_t i = 0; i < sealed.size(); ++i) {
    std::string damaged = sealed;
    damaged[i] ^= 1;
    EXPECT_THROW(format::unseal(damaged), format::malformed) << i;
  }
}

/// format::local_variable before it had a size, and after it has gained a list.
struct earlier_variable {
  std::string symbol;
  static void fields(auto& self, auto& visit) { visit(self.symbol); }
};
struct later_variable {
  format::local_variable known;
  std::vector<earlier_variable> gained;
  static void fields(auto& self, auto& visit) { visit(self.known.symbol, self.known.bytes, self.gained); }
};

TEST(record, a_field_that_it_lacks_keeps_its_default) {
  using list = std::vector<format::local_variable>;
  EXPECT_THAT(format::decode<list>(format::encode(std::vector<earlier_variable>{{"a"}, {"b"}})),
              ElementsAre(FieldsAre("a", 0), FieldsAre("b", 0)));
  const auto facts = format::decode<format::kernel_facts>(format::encode(earlier_variable{"entry"}));
  EXPECT_EQ(facts.entry, "entry");
  EXPECT_TRUE(facts.may_wait);
  EXPECT_EQ(facts.ptx.coarsening, 1);
}

TEST(record, a_field_that_it_has_gained_is_skipped) {
  const std::vector<later_variable> written{{{"a", 4}, {{"x"}, {"y"}}}, {{"b", 8}, {}}};
  EXPECT_THAT(format::decode<std::vector<format::local_variable>>(format::encode(written)),
              ElementsAre(FieldsAre("a", 4), FieldsAre("b", 8)));
}

TEST(unit_records, are_read_with_the_members_that_their_unit_gave_them) {
  struct later_record {
    variable_record known;
    int gained;
  };
  const later_record variables[] = {{{"a", nullptr, 4}, 1}, {{"b", nullptr, 8}, 2}};
  const symbol_record symbol{"f", nullptr, nullptr};
  image_record image{nullptr, 0, nullptr, nullptr, 0, &variables[0].known, 2, &symbol, 1};
  const unit_records later(image, {.variable = sizeof(later_record)});
  EXPECT_THAT(later.variables(), ElementsAre(FieldsAre(StrEq("a"), _, 4), FieldsAre(StrEq("b"), _, 8)));
  EXPECT_THAT(later.symbols(), SizeIs(1));
  EXPECT_THAT(unit_records(image, version_1_record_sizes).symbols(), IsEmpty());
}

}  // namespace
}  // namespace spoke
