; --target ptx --kind nd_range --steps collectives
; A shuffle from `lane ^ constant` is a butterfly, and any other names its lane.

; CHECK: @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 1, i32 4, i32 31)
; CHECK: @llvm.nvvm.shfl.sync.idx.i32(i32 -1, i32 2, i32 %next, i32 31)
define void @kernel(ptr %closure) {
  %lane = call i32 @__spoke_sub_group_lane()
  %partner = xor i32 %lane, 4
  %a = call i32 @__spoke_shuffle32(i32 1, i32 %partner)
  %next = add i32 %lane, 4
  %b = call i32 @__spoke_shuffle32(i32 2, i32 %next)
  ret void
}

declare i32 @__spoke_sub_group_lane()
declare i32 @__spoke_shuffle32(i32, i32)
