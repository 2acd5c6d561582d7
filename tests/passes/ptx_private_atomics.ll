; --target ptx --steps private-atomics
; PTX has no atomics on a thread's own memory, and needs none.

; CHECK-NOT: atomicrmw {{.*}} %own
; CHECK: atomicrmw add ptr %shared
define void @kernel(ptr %closure) {
  %own = alloca i32
  %a = atomicrmw add ptr %own, i32 1 monotonic
  %shared = load ptr, ptr %closure
  %b = atomicrmw add ptr %shared, i32 %a monotonic
  ret void
}
