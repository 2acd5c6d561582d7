; --target ptx --global-size 1000000 --steps retarget,kernel-function,quick-division
; Two divisions share a reciprocal, and one branch to the slow way.

; CHECK: @llvm.nvvm.rcp.approx.ftz.d(double %b)
; CHECK-NOT: call {{.*}}rcp.approx
; CHECK: br i1
; CHECK: "div.rn.f64 $0, $1, $2;", "=d,d,d"(double %a, double %b)
; CHECK-NEXT: "div.rn.f64 $0, $1, $2;", "=d,d,d"(double 3.000000e+00, double %b)
; CHECK-NOT: fdiv
define void @kernel(ptr %closure) {
  %data = load ptr, ptr %closure
  %a = load volatile double, ptr %data
  %b = load volatile double, ptr %data
  %first = fdiv double %a, %b
  %second = fdiv double 3.0, %b
  store volatile double %first, ptr %data
  store volatile double %second, ptr %data
  ret void
}
