; --target cpu --steps axes
; A position along a computed axis becomes a choice among the three.

; CHECK: [[Z:%.*]] = call i64 @__spoke_global_id(i32 2)
; CHECK: [[IS_Y:%.*]] = icmp eq i32 %axis, 1
; CHECK: [[Y:%.*]] = call i64 @__spoke_global_id(i32 1)
; CHECK: select i1 [[IS_Y]], i64 [[Y]], i64 [[Z]]
; CHECK-NOT: @__spoke_global_id(i32 %
define void @kernel(ptr %closure) {
  %axis = load i32, ptr %closure
  %id = call i64 @__spoke_global_id(i32 %axis)
  store i64 %id, ptr %closure
  ret void
}

declare i64 @__spoke_global_id(i32)
