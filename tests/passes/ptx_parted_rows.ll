; --target ptx --kind nd_range --local-size 4,16 --steps collectives,parted-rows
; Rows that skip a sub-group barrier wait at the next meeting, and the barrier is for those that came.

; CHECK: @llvm.nvvm.redux.sync.umin(i32 0, i32 -1)
; CHECK: @llvm.nvvm.bar.warp.sync(i32 %lanes)
; CHECK: @llvm.nvvm.redux.sync.umin(i32 1, i32 -1)
; CHECK: @llvm.nvvm.barrier.cta.sync.aligned.all
define void @kernel(ptr %closure) {
  %row = call i64 @__spoke_local_id(i32 1)
  %is_early = icmp ult i64 %row, 3
  br i1 %is_early, label %early, label %all
early:
  call void @__spoke_sub_group_barrier(i32 1)
  br label %all
all:
  call void @__spoke_group_barrier(i32 2)
  ret void
}

declare i64 @__spoke_local_id(i32)
declare void @__spoke_sub_group_barrier(i32)
declare void @__spoke_group_barrier(i32)
