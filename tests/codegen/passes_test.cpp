// What the passes make of the kernels in samples.cpp, seen in PTX and in the report.
#include "support/workspace.hpp"

#include <gmock/gmock.h>

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct generated {
  std::string report;
  /// The entry with a thread for each work-item, and the coarse one if there is one.
  std::string plain;
  std::string coarse;
};

class passes : public testing::Test {
protected:
  spoke::test::outcome run(const std::string& kernel, const std::string& options) const {
    return folder_.run("SPOKE_CODEGEN_VERIFY=1 '" SPOKE_CODEGEN "' '" SPOKE_SAMPLES
                       "' --target ptx -o kernel --kernel " +
                       kernel + ' ' + options);
  }

  generated compile(const std::string& kernel, const std::string& options = "--small-range") const {
    const spoke::test::outcome result = run(kernel, options);
    EXPECT_TRUE(result.succeeded) << result.output;
    const std::string ptx = folder_.read("kernel1.ptx");
    const std::size_t second = std::min(ptx.find("_coarse"), ptx.size());
    return {result.output, ptx.substr(0, second), ptx.substr(second)};
  }

private:
  spoke::test::workspace folder_;
};

int count_of(const std::string& word, const std::string& text) {
  int count = 0;
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) ++count;
  return count;
}

TEST_F(passes, pointers_in_a_closure_address_global_memory) {
  EXPECT_THAT(compile("doubling").plain, AllOf(HasSubstr("ld.global.b32"), HasSubstr("st.global.b32")));
}

TEST_F(passes, loads_are_read_only_when_allocations_are_known_to_differ_and_not_otherwise) {
  EXPECT_THAT(compile("doubling").plain, Not(HasSubstr(".nc")));
  const generated distinct = compile("doubling", "--distinct");
  EXPECT_THAT(distinct.plain, HasSubstr("ld.global.nc"));
  EXPECT_THAT(distinct.report, HasSubstr("2 distinct arrays, 1 of them only read"));
}

TEST_F(passes, a_load_of_local_memory_stays_behind_a_store_that_no_barrier_parts_it_from) {
  const std::string ptx = compile("reading_neighbours").plain;
  EXPECT_THAT(ptx, AllOf(HasSubstr("st.volatile.shared"), Not(HasSubstr("st.shared"))));
  EXPECT_EQ(count_of("ld.volatile.shared", ptx), 1);
  EXPECT_EQ(count_of("ld.shared", ptx), 1);
}

TEST_F(passes, loads_are_wide_when_the_alignment_is_known_and_not_otherwise) {
  EXPECT_THAT(compile("summing_quads").plain, Not(HasSubstr(".v4")));
  EXPECT_THAT(compile("summing_quads", "--distinct").plain, HasSubstr("ld.global.nc.v4"));
}

TEST_F(passes, indices_have_32_bits_only_in_a_small_range) {
  EXPECT_THAT(compile("doubling").plain, Not(HasSubstr("setp.ge.u64")));
  EXPECT_THAT(compile("doubling", "").plain, HasSubstr("setp.ge.u64"));
}

TEST_F(passes, a_known_divisor_needs_no_division) {
  const generated generic = compile("dividing");
  EXPECT_THAT(generic.report, HasSubstr("useful values at offsets: 8"));
  EXPECT_THAT(generic.plain, HasSubstr("div.s32"));
  EXPECT_THAT(compile("dividing", "--values 8,4,7").plain, Not(HasSubstr("div.s32")));
}

TEST_F(passes, a_private_array_with_short_loops_lives_in_registers) {
  EXPECT_THAT(compile("private_array").plain, Not(HasSubstr(".local")));
}

TEST_F(passes, a_strided_loop_has_several_loads_in_each_iteration) {
  EXPECT_GE(count_of("ld.global", compile("striding").plain), 4);
}

TEST_F(passes, a_loop_with_an_early_exit_is_unrolled_but_not_coarsened) {
  const generated code = compile("searching");
  EXPECT_GE(count_of("ld.global", code.plain), 4);
  EXPECT_THAT(code.report, HasSubstr("not coarsened"));
}

TEST_F(passes, a_coarse_thread_loads_for_all_its_work_items_before_it_stores) {
  const std::string coarse = compile("doubling").coarse;
  EXPECT_EQ(count_of("ld.global", coarse.substr(0, coarse.find("st.global"))), 4);
}

TEST_F(passes, the_work_items_of_a_coarse_thread_share_their_barrier) {
  const std::string coarse = compile("reversing", "--small-range --local-size 256").coarse;
  // The code for the last, partial block has one more of each.
  EXPECT_EQ(count_of("st.shared", coarse), 4 + 1);
  EXPECT_EQ(count_of("bar.sync", coarse), 1 + 1);
}

TEST_F(passes, work_items_that_may_wait_for_each_other_keep_their_own_threads) {
  const generated code = compile("waiting", "--distinct");
  EXPECT_THAT(code.report, HasSubstr("not coarsened: it has ordered side effects"));
  EXPECT_THAT(code.plain, HasSubstr("ld.acquire.gpu"));
}

TEST_F(passes, an_atomic_keeps_its_order_and_its_scope) {
  EXPECT_THAT(compile("system_atomic").plain,
              testing::ContainsRegex("fence.sc.sys.*atom.sys.add.*fence.acq[a-z_]*.sys"));
}

TEST_F(passes, a_barrier_of_a_wider_scope_lies_between_fences) {
  EXPECT_THAT(compile("publishing_barrier").plain,
              testing::ContainsRegex("fence[a-z_.]*gpu.*bar.*fence[a-z_.]*gpu"));
}

TEST_F(passes, work_groups_share_their_tiles_if_whole_rectangles_of_them_fill_the_gpu) {
  const auto with_size = [&](const std::string& size) {
    return compile("tiled_product",
                   "--small-range --multiprocessors 132 --local-size 16,16,1 --global-size " + size);
  };
  const generated large = with_size("1024,1024,1");
  EXPECT_THAT(large.report, HasSubstr("a block can run 4 x 4 work-groups"));
  EXPECT_EQ(count_of("fma.rn", large.coarse), 16 * 16);
  EXPECT_EQ(count_of("ld.shared", large.coarse), 2 * 16);
  EXPECT_EQ(count_of("ld.global", large.coarse), 4 + 4);
  EXPECT_THAT(with_size("1008,1024,1").report, HasSubstr("3 x 4 work-groups"));
  for (const char* size : {"1072,1024,1", "256,256,1", "1024,0,1"})
    EXPECT_THAT(with_size(size).report, HasSubstr("work-items of one work-group"));
}

TEST_F(passes, a_shared_tile_may_have_an_index_that_grows_faster_than_its_loop) {
  EXPECT_THAT(
      compile("triangular_tiles", "--small-range --local-size 16,16,1 --global-size 1024,1024,1").report,
      HasSubstr("4 x 4 work-groups"));
}

TEST_F(passes, a_kernel_that_reads_a_volatile_is_not_coarsened) {
  EXPECT_THAT(compile("polling").report, HasSubstr("not coarsened: work-items may wait"));
}

TEST_F(passes, what_another_launch_may_publish_is_not_read_only) {
  EXPECT_THAT(compile("waiting", "--distinct").plain, Not(HasSubstr(".nc")));
  EXPECT_THAT(compile("consuming", "--distinct").plain, Not(HasSubstr(".nc")));
  EXPECT_THAT(compile("totalling", "--distinct").plain, HasSubstr("ld.global.nc"));
}

TEST_F(passes, a_fence_against_signals_needs_no_instruction) {
  EXPECT_THAT(compile("fenced_for_signals").plain, Not(HasSubstr("fence.")));
}

TEST_F(passes, integers_of_128_bits_and_floats_convert_without_a_library) {
  EXPECT_THAT(compile("wide_conversion").plain, Not(HasSubstr("call")));
}

TEST_F(passes, division_and_square_roots_are_correctly_rounded) {
  EXPECT_THAT(compile("precise_maths").plain, AllOf(HasSubstr("sqrt.rn.f32"), HasSubstr("div.rn.f32")));
}

TEST_F(passes, the_low_bits_of_a_float_are_cut_off_before_they_are_stored) {
  EXPECT_THAT(compile("low_byte").plain, HasSubstr("cvt.u8.u32 %low"));
}

TEST_F(passes, other_instructions_that_ptxas_translates_wrongly_are_replaced) {
  EXPECT_THAT(
      compile("assembler_faults").plain,
      AllOf(HasSubstr("selp.b32"), Not(HasSubstr("selp.b64")), HasSubstr("max.u32"),
            Not(HasSubstr("max.u16")), HasSubstr("cvt.rn.f32.u32"), Not(HasSubstr("cvt.rn.f32.u64"))));
}

TEST_F(passes, a_kernel_waits_for_the_one_before_it_unless_its_loads_could_pass_the_wait) {
  const auto generic = compile("doubling");
  EXPECT_THAT(generic.plain, HasSubstr("\n{\n\tgriddepcontrol.wait;"));
  EXPECT_THAT(generic.coarse, HasSubstr("\n{\n\tgriddepcontrol.wait;"));
  EXPECT_THAT(compile("doubling", "--distinct").plain,
              AllOf(HasSubstr("ld.global.nc"), Not(HasSubstr("griddep"))));
  EXPECT_THAT(compile("doubling", "--processor sm_89").plain, Not(HasSubstr("griddep")));
}

TEST_F(passes, a_narrow_index_that_may_wrap_is_not_derived_from_another) {
  EXPECT_THAT(compile("wrapping", "").plain, Not(HasSubstr("+352]")));
}

TEST_F(passes, printf_and_assert_call_the_driver_and_keep_their_source_lines) {
  EXPECT_THAT(compile("talking").plain,
              AllOf(HasSubstr("vprintf"), HasSubstr("__assertfail"), HasSubstr(".loc")));
}

TEST_F(passes, a_gpu_newer_than_llvm_gets_the_newest_code_that_llvm_has) {
  EXPECT_THAT(compile("doubling", "--processor sm_95").plain, HasSubstr(".target sm_90"));
}

TEST_F(passes, a_gpu_that_is_too_old_is_refused_by_name) {
  const spoke::test::outcome result = run("doubling", "--processor sm_52");
  EXPECT_FALSE(result.succeeded);
  EXPECT_THAT(result.output, AllOf(HasSubstr("sm_52"), HasSubstr("from sm_60 onwards")));
}

TEST(offline, spirv_is_written_for_one_kernel_at_a_time) {
  const spoke::test::outcome result =
      spoke::test::workspace().run("'" SPOKE_CODEGEN "' '" SPOKE_SAMPLES "' --target spirv -o kernel");
  EXPECT_FALSE(result.succeeded);
  EXPECT_THAT(result.output, HasSubstr("choose it with --kernel"));
}

}  // namespace
