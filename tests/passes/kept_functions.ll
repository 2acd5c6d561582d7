; --target cpu --steps inline,context
; A noinline function stays, and gets its position as a parameter. Any other small function is inlined.

; CHECK-LABEL: define void @kernel
; CHECK: [[ID:%.*]] = call i64 @__spoke_global_id(i32 0)
; CHECK-NEXT: call i64 @kept(i64 [[ID]])
; CHECK-NOT: @small
; CHECK: define internal i64 @kept(i64 [[GIVEN:%.*]])
; CHECK-NEXT: ret i64 [[GIVEN]]
define void @kernel(ptr %closure) {
  %id = call i64 @small()
  %out = load ptr, ptr %closure
  store i64 %id, ptr %out
  ret void
}

define internal i64 @small() {
  %id = call i64 @kept()
  ret i64 %id
}

define internal i64 @kept() noinline {
  %id = call i64 @__spoke_global_id(i32 0)
  ret i64 %id
}

declare i64 @__spoke_global_id(i32)
