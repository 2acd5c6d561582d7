; --target ptx --small-range --steps retarget,kernel-function,ptx-atomics,combine-atomics
; A warp adds up its values first, but not if their addresses differ or a result is used.

; CHECK: match.all.sync
; CHECK-COUNT-5: shfl.sync.bfly
; CHECK-NOT: match.all.sync{{.*}}(i32 %
define void @kernel(ptr %closure) {
  %data = load ptr, ptr %closure
  atomicrmw fadd ptr %data, float 1.0 syncscope("device") monotonic
  %id = call i64 @__spoke_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  atomicrmw fadd ptr %own, float 1.0 syncscope("device") monotonic
  %before = atomicrmw fadd ptr %data, float 1.0 syncscope("device") monotonic
  store float %before, ptr %own
  ret void
}

declare i64 @__spoke_global_id(i32)
