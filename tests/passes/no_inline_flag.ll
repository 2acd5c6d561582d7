; --target cpu --steps entry,inline
; -fno-inline marks every function, the entry among them, and does not reach kernels.

; CHECK-NOT: @helper
; CHECK: store i32 1
; CHECK-NOT: @helper
define void @kernel(ptr %closure) noinline {
  %out = load ptr, ptr %closure
  call void @helper(ptr %out)
  ret void
}

define internal void @helper(ptr %out) noinline {
  store i32 1, ptr %out
  ret void
}
