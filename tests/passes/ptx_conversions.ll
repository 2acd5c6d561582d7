; --target ptx --steps conversions
; A wide integer reaches a float by way of 32 bits. Other conversions stay.

; CHECK-NOT: itofp i64 {{.*}} to float
; CHECK: uitofp i32 {{.*}} to float
; CHECK-NOT: itofp i64 {{.*}} to float
; CHECK: sitofp i64 %n to double
define void @kernel(ptr %closure) {
  %n = load i64, ptr %closure
  %narrow = sitofp i64 %n to float
  store float %narrow, ptr %closure
  %wide = sitofp i64 %n to double
  store double %wide, ptr %closure
  ret void
}
