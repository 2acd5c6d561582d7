; --target cpu --steps inline
; A kept function has plain parameters, so its caller makes the copy that the host's convention made.

; CHECK: [[COPY:%.*]] = alloca [9 x i32]
; CHECK: call void @llvm.memcpy{{.*}}(ptr align 4 [[COPY]], ptr %closure, i64 36,
; CHECK: call void @kept(ptr [[COPY]])
define void @kernel(ptr %closure) {
  call void @kept(ptr byval([9 x i32]) %closure)
  ret void
}

define internal void @kept(ptr byval([9 x i32]) %row) noinline {
  store i32 1, ptr %row
  ret void
}
