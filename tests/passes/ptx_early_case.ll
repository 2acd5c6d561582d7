; --target ptx --steps retarget,switches
; The case that skips the common end is tested first, so the others meet ahead of that end.

; CHECK: [[EARLY:%.*]] = icmp eq i32 %kind, 0
; CHECK-NEXT: br i1 [[EARLY]], label %done, label
; CHECK: switch i32 %kind, label %common [
; CHECK-NOT: i32 0, label
; CHECK: phi i32 [ 7, %entry ]
define void @kernel(ptr %closure) {
entry:
  %data = load ptr, ptr %closure
  %kind = load i32, ptr %data
  switch i32 %kind, label %common [
    i32 0, label %done
    i32 1, label %one
    i32 2, label %two
  ], !prof !{!"branch_weights", i32 1, i32 2, i32 3, i32 4}
one:
  store volatile i32 1, ptr %data
  br label %common
two:
  store volatile i16 2, ptr %data
  br label %common
common:
  %last = load volatile i32, ptr %data
  br label %done
done:
  %result = phi i32 [ 7, %entry ], [ %last, %common ]
  store i32 %result, ptr %data
  ret void
}
