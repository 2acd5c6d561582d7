; --target ptx --steps retarget,narrow-sums
; A sum that cannot wrap comes down from the upper half. One that can stays there.

; CHECK: [[LOWERED:%.*]] = lshr exact i64 %raised, 30
; CHECK-NEXT: add nuw i64 [[LOWERED]], 12
; CHECK: ashr exact i64 %wrapping, 32
define void @kernel(ptr %closure) {
  %data = load ptr, ptr %closure
  %id = load i64, ptr %data
  %raised = shl i64 %id, 32
  %plain = add nuw i64 %raised, 12884901888
  %first = lshr exact i64 %plain, 30
  store volatile i64 %first, ptr %data
  %wrapping = add i64 %raised, 12884901888
  %second = ashr exact i64 %wrapping, 32
  store volatile i64 %second, ptr %data
  ret void
}
