; --target cpu --processor x86-64-v3 --kind nd_range --local-size 64 --steps declarations,lower-builtins,regions
; A barrier ends a region. A loaded value crosses it in the context, and an index is computed again.

; CHECK-LABEL: define {{.*}} @region
; CHECK: [[KEPT:%.*]] = load float
; CHECK: store float [[KEPT]]
; CHECK-NOT: store i64
; CHECK-LABEL: define {{.*}} @region
; CHECK: [[FOUND:%.*]] = load float
; CHECK: fneg float [[FOUND]]
; CHECK-NOT: call {{.*}}barrier
define void @kernel(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__spoke_global_id(i32 0)
  %own = getelementptr float, ptr %data, i64 %id
  %x = load float, ptr %own
  call void @__spoke_group_barrier(i32 2)
  %y = fneg float %x
  %next = getelementptr float, ptr %own, i64 1
  store float %y, ptr %next
  ret void
}

declare i64 @__spoke_global_id(i32)
declare void @__spoke_group_barrier(i32)
