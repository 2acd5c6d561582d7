; --target cpu --processor x86-64-v3 --steps declarations,lower-builtins,regions,vectorise,tidy
; Neighbouring work-items become the lanes of one vector, with a mask only at the end of a row.

; CHECK-DAG: load <8 x float>
; CHECK-DAG: fmul <8 x float>
; CHECK-DAG: store <8 x float>
; CHECK-DAG: call void @llvm.masked.store.v8f32
; CHECK: vectorised 8 work-items wide along axis 0, 1 contiguous load, 1 contiguous store
define void @kernel(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = call i64 @__spoke_global_id(i32 0)
  %own = getelementptr inbounds float, ptr %data, i64 %id
  %x = load float, ptr %own
  %y = fmul float %x, %x
  store float %y, ptr %own
  ret void
}

declare i64 @__spoke_global_id(i32)
