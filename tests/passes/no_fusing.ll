; --target cpu --processor x86-64 --steps floating-point
; A processor that cannot fuse gets two operations that no later pass may join.

; CHECK: [[PRODUCT:%.*]] = fmul float %x, %x
; CHECK: fadd float [[PRODUCT]], %x
define void @kernel(ptr %closure) {
  %data = load ptr, ptr %closure
  %x = load float, ptr %data
  %y = call float @llvm.fmuladd.f32(float %x, float %x, float %x)
  store float %y, ptr %data
  ret void
}
