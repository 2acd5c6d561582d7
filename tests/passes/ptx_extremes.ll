; --target ptx --small-range --steps retarget,kernel-function,ptx-atomics
; A relaxed maximum swaps only if it changes the value. One that releases must always write.

; CHECK: load atomic i32
; CHECK: [[SEEN:%[0-9]+]] = phi i32
; CHECK: call float @llvm.maxnum
; CHECK: [[SAME:%[0-9]+]] = icmp eq i32 {{.*}}, [[SEEN]]
; CHECK-NEXT: br i1 [[SAME]]
; CHECK: cmpxchg ptr {{.*}}, i32 [[SEEN]], {{.*}} syncscope("device") monotonic
; CHECK: fence syncscope("device") release
; CHECK-NEXT: atomicrmw fmax
define void @kernel(ptr %closure) {
  %data = load ptr, ptr %closure
  atomicrmw fmax ptr %data, float 1.0 syncscope("device") monotonic
  atomicrmw fmax ptr %data, float 2.0 syncscope("device") release
  ret void
}
