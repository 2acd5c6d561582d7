; --target cpu --processor x86-64-v3 --steps floating-point
; What may be fused is fused explicitly, so that no later pass decides.

; CHECK: call float @llvm.fma.f32(float %x, float %x, float %x)
define void @kernel(ptr %closure) {
  %data = load ptr, ptr %closure
  %x = load float, ptr %data
  %y = call float @llvm.fmuladd.f32(float %x, float %x, float %x)
  store float %y, ptr %data
  ret void
}
